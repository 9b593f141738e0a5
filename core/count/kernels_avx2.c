#include "core/count/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#include <string.h>

#define KERNEL __attribute__((target("avx2,bmi,popcnt")))
#define INLINE KERNEL __attribute__((always_inline)) static inline

enum {
    /* A byte gains up to 8 from each vector of 4 words, and must stay below 256. */
    WORDS_PER_SUM = 4 * 31,
    /* 15 vectors of two rows sum to at most a nibble, and 17 nibbles to at most a byte. */
    GROUP_ROWS = 2 * 15,
    ROWS_PER_SUM = 17 * GROUP_ROWS,
};

INLINE __m256i load(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

KERNEL static void avx2_mark(const uint8_t *cells, uint8_t state, size_t words, uint64_t *bits) {
    __m256i wanted = _mm256_set1_epi8((char)state);
    for (size_t w = 0; w < words; w++, cells += 64) {
        uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(cells), wanted));
        uint32_t high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(cells + 32), wanted));
        bits[w] = (uint64_t)high << 32 | low;
    }
}

/* Adds to each byte of `sums` the bits of that byte of `bits` that `low` and `high` select: the
 * two nibbles of a mask, both moved to the low one. */
INLINE __m256i add_bits(__m256i sums, __m256i bits, __m256i low, __m256i high) {
    __m256i bits_in =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    sums = _mm256_add_epi8(sums, _mm256_shuffle_epi8(bits_in, bits & low));
    return _mm256_add_epi8(sums, _mm256_shuffle_epi8(bits_in, _mm256_srli_epi16(bits, 4) & high));
}

INLINE __m256i sum_bytes(__m256i bytes) {
    return _mm256_sad_epu8(bytes, _mm256_setzero_si256());
}

INLINE uint64_t sum_lanes(__m256i lanes) {
    __m128i half = _mm256_castsi256_si128(lanes) + _mm256_extracti128_si256(lanes, 1);
    return (uint64_t)(half[0] + half[1]);
}

KERNEL static size_t avx2_meet(const uint64_t *a, const uint64_t *b, size_t words, uint64_t *both) {
    __m256i nibble = _mm256_set1_epi8(0x0F);
    __m256i total = _mm256_setzero_si256();
    for (size_t w = 0; w < words;) {
        __m256i sums = _mm256_setzero_si256();
        for (size_t end = smaller(words, w + WORDS_PER_SUM); w < end; w += 4) {
            __m256i bits = load(a + w) & load(b + w);
            _mm256_storeu_si256((void *)(both + w), bits);
            sums = add_bits(sums, bits, nibble, nibble);
        }
        total += sum_bytes(sums);
    }
    return sum_lanes(total);
}

/* `ways` vectors, a constant up to 4, share each load of the mask and its split into nibbles. */
INLINE void cross_ways(const uint64_t *mask, const uint64_t *const *vectors, unsigned ways,
                       size_t first, size_t words, unsigned shift, uint64_t *counts) {
    __m256i nibble = _mm256_set1_epi8(0x0F);
    __m256i totals[4] = {0};
    for (size_t w = 0; w < words;) {
        __m256i sums[4] = {0};
        for (size_t end = smaller(words, w + WORDS_PER_SUM); w < end; w += 4) {
            __m256i low = load(mask + w) & nibble;
            __m256i high = _mm256_srli_epi16(load(mask + w), 4) & nibble;
            for (unsigned i = 0; i < ways; i++)
                sums[i] = add_bits(sums[i], load(vectors[i] + first + w), low, high);
        }
        for (unsigned i = 0; i < ways; i++)
            totals[i] += sum_bytes(sums[i]);
    }
    for (unsigned i = 0; i < ways; i++)
        counts[i] += sum_lanes(totals[i]) << shift;
}

KERNEL static void avx2_cross(const uint64_t *mask, const uint64_t *const *vectors, size_t count,
                              size_t first, size_t words, unsigned shift, uint64_t *counts) {
    for (; count >= 4; count -= 4, vectors += 4, counts += 4)
        cross_ways(mask, vectors, 4, first, words, shift, counts);
    if (count == 3)
        cross_ways(mask, vectors, 3, first, words, shift, counts);
    else if (count == 2)
        cross_ways(mask, vectors, 2, first, words, shift, counts);
    else if (count == 1)
        cross_ways(mask, vectors, 1, first, words, shift, counts);
}

/* Bit w is set where word w, of at most 64, is not 0. */
INLINE uint64_t occupied_words(const uint64_t *mask, size_t words) {
    uint64_t occupied = 0;
    for (size_t w = 0; w < words; w += 4) {
        __m256i empty = _mm256_cmpeq_epi64(load(mask + w), _mm256_setzero_si256());
        occupied |= (uint64_t)(_mm256_movemask_pd(_mm256_castsi256_pd(empty)) ^ 15) << w;
    }
    return occupied;
}

/* A loop over each word's bits would be mispredicted once a word. Each pass here takes one bit
 * from every word that has any left, and drops the others without a branch. */
KERNEL size_t avx2_list(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows) {
    uint64_t bits[LIST_BLOCK_WORDS];
    uint32_t bases[LIST_BLOCK_WORDS];
    size_t left = 0;
    for (size_t start = 0; start < words; start += 64)
        for (uint64_t occupied = occupied_words(mask + start, smaller(64, words - start)); occupied;
             occupied &= occupied - 1) {
            size_t w = start + _tzcnt_u64(occupied);
            bits[left] = mask[w];
            bases[left++] = first_row + 64 * (uint32_t)w;
        }
    size_t count = 0;
    while (left) {
        size_t kept = 0;
        for (size_t i = 0; i < left; i++) {
            uint64_t word = bits[i];
            uint32_t base = bases[i];
            rows[count + i] = base + (uint32_t)_tzcnt_u64(word);
            word &= word - 1;
            bits[kept] = word;
            bases[kept] = base;
            kept += word != 0;
        }
        count += left;
        left = kept;
    }
    return count;
}

/* The sum of three bits in each of 256 places. */
typedef struct {
    __m256i sum, carry;
} Added;

INLINE Added add_three(__m256i a, __m256i b, __m256i c) {
    return (Added){a ^ b ^ c, (a & b) | ((a ^ b) & c)};
}

INLINE __m256i load_two_rows(const uint8_t *bytes, const uint32_t *rows) {
    return _mm256_loadu2_m128i((const void *)(bytes + (size_t)rows[1] * BAND_BYTES),
                               (const void *)(bytes + (size_t)rows[0] * BAND_BYTES));
}

/* Adds four rows to `ones`, and returns what carries over. */
INLINE __m256i add_four_rows(__m256i *ones, const uint8_t *bytes, const uint32_t *rows) {
    Added added = add_three(*ones, load_two_rows(bytes, rows), load_two_rows(bytes, rows + 2));
    *ones = added.sum;
    return added.carry;
}

INLINE __m256i add_eight_rows(__m256i digits[2], const uint8_t *bytes, const uint32_t *rows) {
    __m256i first = add_four_rows(&digits[0], bytes, rows);
    Added added = add_three(digits[1], first, add_four_rows(&digits[0], bytes, rows + 4));
    digits[1] = added.sum;
    return added.carry;
}

/* Exchanges the bits of `b` that `pattern` selects with the bits `distance` higher in `a`. */
INLINE void exchange(__m256i *a, __m256i *b, int distance, char pattern) {
    __m256i difference = (_mm256_srli_epi16(*a, distance) ^ *b) & _mm256_set1_epi8(pattern);
    *b ^= difference;
    *a ^= _mm256_slli_epi16(difference, distance);
}

/* Carry-save adders sum GROUP_ROWS rows into four binary digits for each slot, one vector a digit.
 * Transposing those 4 x 4 blocks of bits makes each slot's sum a nibble. */
INLINE void add_group(__m256i sums[8], const uint8_t *bytes, const uint32_t *rows) {
    __m256i digits[4];
    digits[0] = load_two_rows(bytes, rows);
    digits[1] = add_four_rows(&digits[0], bytes, rows + 2);
    __m256i first = add_eight_rows(digits, bytes, rows + 6);
    __m256i second = add_eight_rows(digits, bytes, rows + 14);
    Added added = add_three(first, second, add_eight_rows(digits, bytes, rows + 22));
    digits[2] = added.sum;
    digits[3] = added.carry;
    exchange(&digits[0], &digits[1], 1, 0x55);
    exchange(&digits[2], &digits[3], 1, 0x55);
    exchange(&digits[0], &digits[2], 2, 0x33);
    exchange(&digits[1], &digits[3], 2, 0x33);
    __m256i nibble = _mm256_set1_epi8(0x0F);
    for (unsigned bit = 0; bit < 4; bit++) {
        sums[bit] = _mm256_add_epi8(sums[bit], digits[bit] & nibble);
        sums[bit + 4] = _mm256_add_epi8(sums[bit + 4], _mm256_srli_epi16(digits[bit], 4) & nibble);
    }
}

/* Adds both halves of `bytes` to 16 counts. */
INLINE void add_to_counts(__m256i bytes, unsigned shift, uint64_t *counts) {
    uint16_t sums[BAND_BYTES];
    _mm256_storeu_si256((void *)sums,
                        _mm256_add_epi16(_mm256_cvtepu8_epi16(_mm256_castsi256_si128(bytes)),
                                         _mm256_cvtepu8_epi16(_mm256_extracti128_si256(bytes, 1))));
    for (unsigned i = 0; i < BAND_BYTES; i += 4) {
        __m256i wide = _mm256_cvtepu16_epi64(_mm_loadl_epi64((const void *)(sums + i)));
        wide = _mm256_sllv_epi64(wide, _mm256_set1_epi64x(shift));
        _mm256_storeu_si256((void *)(counts + i), load(counts + i) + wide);
    }
}

KERNEL void avx2_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                       uint64_t *counts) {
    size_t whole = count - count % GROUP_ROWS;
    uint32_t last[GROUP_ROWS];
    for (unsigned i = 0; i < GROUP_ROWS; i++)
        last[i] = band->blank;
    memcpy(last, rows + whole, (count - whole) * sizeof *rows);
    for (size_t i = 0; i < count;) {
        __m256i sums[8] = {0};
        for (size_t end = smaller(count, i + ROWS_PER_SUM); i < end; i += GROUP_ROWS)
            add_group(sums, band->bytes, i < whole ? rows + i : last);
        for (size_t bit = 0; bit < band->slots / BAND_BYTES; bit++)
            add_to_counts(sums[bit], shift, counts + bit * BAND_BYTES);
    }
}

const Kernels kernels_avx2 = {avx2_mark,
                              avx2_meet,
                              avx2_cross,
                              avx2_list,
                              avx2_tally,
                              .cross_word_cost = 0.55,
                              .tally_row_cost = 1.5};
#endif
