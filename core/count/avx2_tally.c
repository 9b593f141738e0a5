/* Sums rows of bits, slot by slot. A vector holds one row of two strips, or two rows of one. */
#include "core/count/avx2.h"

#if defined(__x86_64__)

/* 15 vectors sum to at most a nibble, and 17 nibbles to at most a byte. */
enum {
    GROUP_VECTORS = 15,
    GROUPS_PER_SUM = 17
};

/* The rows of one group. `paired` is a constant wherever this is used. */
typedef struct {
    const uint8_t *bytes;
    size_t stride;
    const uint32_t *rows;
    bool paired;
} Group;

INLINE __m256i load_vector(Group group, size_t i) {
    if (!group.paired)
        return load(group.bytes + group.rows[i] * group.stride);
    return _mm256_loadu2_m128i((const void *)(group.bytes + group.rows[2 * i + 1] * group.stride),
                               (const void *)(group.bytes + group.rows[2 * i] * group.stride));
}

/* Adds two bits to each of `digit`'s, and returns the carries. */
INLINE __m256i add_bits(__m256i *digit, __m256i a, __m256i b) {
    __m256i either = a ^ b;
    __m256i carry = (a & b) | (either & *digit);
    *digit ^= either;
    return carry;
}

INLINE __m256i add_two(__m256i digits[1], Group group, size_t first) {
    return add_bits(&digits[0], load_vector(group, first), load_vector(group, first + 1));
}

INLINE __m256i add_four(__m256i digits[2], Group group, size_t first) {
    __m256i carry = add_two(digits, group, first);
    return add_bits(&digits[1], carry, add_two(digits, group, first + 2));
}

/* Exchanges the bits of `b` that `pattern` selects with the bits `distance` higher in `a`. */
INLINE void exchange(__m256i *a, __m256i *b, int distance, char pattern) {
    __m256i difference = (_mm256_srli_epi16(*a, distance) ^ *b) & _mm256_set1_epi8(pattern);
    *b ^= difference;
    *a ^= _mm256_slli_epi16(difference, distance);
}

/* Carry-save adders sum the group into four binary digits for each slot, one vector a digit.
 * Transposing those 4 x 4 blocks of bits makes each slot's sum a nibble. */
INLINE void add_group(__m256i sums[8], Group group) {
    __m256i digits[4];
    digits[0] = load_vector(group, 0);
    digits[1] = add_two(digits, group, 1);
    digits[2] = add_four(digits, group, 3);
    __m256i carry = add_four(digits, group, 7);
    digits[3] = add_bits(&digits[2], carry, add_four(digits, group, 11));
    exchange(&digits[0], &digits[1], 1, 0x55);
    exchange(&digits[2], &digits[3], 1, 0x55);
    exchange(&digits[0], &digits[2], 2, 0x33);
    exchange(&digits[1], &digits[3], 2, 0x33);
    __m256i nibble = _mm256_set1_epi8(0x0F);
    UNROLL for (unsigned bit = 0; bit < 4; bit++) {
        sums[bit] = _mm256_add_epi8(sums[bit], digits[bit] & nibble);
        sums[bit + 4] = _mm256_add_epi8(sums[bit + 4], _mm256_srli_epi16(digits[bit], 4) & nibble);
    }
}

INLINE __m256i widen_four(const uint8_t *bytes) {
    return _mm256_cvtepu8_epi64(_mm_loadu_si32(bytes));
}

INLINE void add_to_counts(const __m256i sums[8], bool paired, const Band *band, unsigned shift,
                          uint64_t *counts) {
    size_t slots = band->slots, width = strip_width(band->stride);
    uint8_t bytes[BAND_SLOTS];
    UNROLL for (size_t bit = 0; bit < 8; bit++) _mm256_storeu2_m128i(
        (void *)(bytes + STRIP_SLOTS + bit * width), (void *)(bytes + bit * width), sums[bit]);
    for (size_t first = 0; first < slots; first += STRIP_BYTES)
        UNROLL for (size_t i = 0; i < STRIP_BYTES; i += 4) {
            size_t slot = first + i;
            __m256i sum = widen_four(bytes + slot);
            if (paired)
                sum += widen_four(bytes + STRIP_SLOTS + slot);
            store(counts + slot,
                  load(counts + slot) + _mm256_sllv_epi64(sum, _mm256_set1_epi64x(shift)));
        }
}

INLINE void tally_groups(const Band *band, bool paired, const uint32_t *rows, size_t count,
                         unsigned shift, uint64_t *counts) {
    size_t step = paired ? 2 * GROUP_VECTORS : GROUP_VECTORS;
    size_t whole = count - count % step;
    uint32_t last[32]; /* the rows after the whole groups, then blanks */
    UNROLL for (size_t i = 0; i < step; i += 8) {
        __m256i wanted = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(count - whole) - (int)i),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        __m256i taken = _mm256_maskload_epi32((const int *)rows + MIN(whole + i, count), wanted);
        store(last + i, _mm256_blendv_epi8(_mm256_set1_epi32((int)band->blank), taken, wanted));
    }
    for (size_t i = 0; i < count;) {
        __m256i sums[8];
        UNROLL for (size_t bit = 0; bit < 8; bit++) sums[bit] = _mm256_setzero_si256();
        for (size_t end = MIN(count, i + GROUPS_PER_SUM * step); i < end; i += step)
            add_group(sums,
                      (Group){band->bytes, band->stride, i < whole ? rows + i : last, paired});
        add_to_counts(sums, paired, band, shift, counts);
    }
}

KERNEL void avx2_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                       uint64_t *counts) {
    if (band->slots <= STRIP_SLOTS)
        tally_groups(band, true, rows, count, shift, counts);
    else
        tally_groups(band, false, rows, count, shift, counts);
}

/* Each lane of 16 bits gets the same byte of two rows. Narrow strips are repeated to fill all. */
INLINE __m256i load_pair(const uint8_t *first, const uint8_t *second, size_t width) {
    if (width == 4)
        return _mm256_broadcastq_epi64(
            _mm_unpacklo_epi8(_mm_loadu_si32(first), _mm_loadu_si32(second)));
    if (width == 8)
        return _mm256_broadcastsi128_si256(
            _mm_unpacklo_epi8(_mm_loadu_si64(first), _mm_loadu_si64(second)));
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)first)) |
           _mm256_slli_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)second)), 8);
}

/* Each of the sums takes the next 16 slots: a copy of a narrow strip is shifted by one more bit. */
INLINE void weigh_pair(__m256i *sums, size_t width, __m256i pair, __m256i weights) {
    __m256i copies = {0, width == 4, width == 4 ? 2 : width == 8, width == 4 ? 3 : width == 8};
    UNROLL for (size_t i = 0; i < width / 2; i++) {
        __m256i bits = _mm256_srlv_epi64(pair, copies + (long long)(i * STRIP_BYTES / width));
        sums[i] =
            _mm256_add_epi16(sums[i], _mm256_maddubs_epi16(weights, bits & _mm256_set1_epi8(1)));
    }
}

INLINE void weigh_strip(Group group, const uint8_t *weights, size_t count, size_t width,
                        uint16_t *sums) {
    __m256i lanes[8] = {0};
    size_t i = 0;
    for (; i + 2 <= count; i += 2)
        weigh_pair(lanes, width,
                   load_pair(group.bytes + group.rows[i] * group.stride,
                             group.bytes + group.rows[i + 1] * group.stride, width),
                   _mm256_broadcastw_epi16(_mm_loadu_si16(weights + i)));
    if (i < count)
        weigh_pair(lanes, width,
                   load_pair(group.bytes + group.rows[i] * group.stride, group.bytes, width),
                   _mm256_set1_epi16(weights[i]));
    UNROLL for (size_t j = 0; j < width / 2; j++) store(sums + j * STRIP_BYTES, lanes[j]);
}

KERNEL void avx2_weigh(const Band *band, const uint32_t *rows, const uint8_t *weights, size_t count,
                       unsigned shift, uint64_t *counts) {
    uint16_t sums[BAND_SLOTS];
    size_t slots = band->slots;
    if (band->stride == 4)
        weigh_strip((Group){band->bytes, 4, rows}, weights, count, 4, sums);
    else if (band->stride == 8)
        weigh_strip((Group){band->bytes, 8, rows}, weights, count, 8, sums);
    else
        for (size_t slot = 0; slot < slots; slot += STRIP_SLOTS)
            weigh_strip((Group){band->bytes + slot / 8, band->stride, rows}, weights, count,
                        STRIP_BYTES, sums + slot);
    for (size_t slot = 0; slot < slots; slot += 4) {
        __m256i four = _mm256_cvtepu16_epi64(_mm_loadu_si64(sums + slot));
        store(counts + slot,
              load(counts + slot) + _mm256_sllv_epi64(four, _mm256_set1_epi64x(shift)));
    }
}
#endif
