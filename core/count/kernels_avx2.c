#include "core/count/avx2.h"

#if defined(__x86_64__)

/* A byte gains up to 8 from each vector of 4 words, and must stay below 256. */
enum {
    WORDS_PER_SUM = 4 * 31
};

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
        for (size_t end = MIN(words, w + WORDS_PER_SUM); w < end; w += 4) {
            __m256i bits = load(a + w) & load(b + w);
            store(both + w, bits);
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
        for (size_t end = MIN(words, w + WORDS_PER_SUM); w < end; w += 4) {
            __m256i low = load(mask + w) & nibble;
            __m256i high = _mm256_srli_epi16(load(mask + w), 4) & nibble;
            UNROLL for (unsigned i = 0; i < ways; i++) sums[i] =
                add_bits(sums[i], load(vectors[i] + first + w), low, high);
        }
        UNROLL for (unsigned i = 0; i < ways; i++) totals[i] += sum_bytes(sums[i]);
    }
    UNROLL for (unsigned i = 0; i < ways; i++) counts[i] += sum_lanes(totals[i]) << shift;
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

KERNEL void avx2_locate(const Digit *digits, size_t count, size_t first, size_t rows,
                        uint32_t *places) {
    size_t row = 0;
    for (; row + 64 <= rows; row += 64) {
        __m256i sums[8] = {0};
        for (const Digit *digit = digits; digit < digits + count; digit++) {
            __m256i base = _mm256_set1_epi32((int)digit->base);
            UNROLL for (size_t i = 0; i < 8; i++) sums[i] = _mm256_add_epi32(
                _mm256_mullo_epi32(sums[i], base), widen_bytes(digit->cells + first + row + 8 * i));
        }
        UNROLL for (size_t i = 0; i < 8; i++) store(places + row + 8 * i, sums[i]);
    }
    if (row < rows)
        kernels_for(CPU_PLAIN)->locate(digits, count, first + row, rows - row, places + row);
}

const Kernels kernels_avx2 = {avx2_mark,           avx2_meet,
                              avx2_cross,          avx2_list,
                              avx2_tally,          avx2_weigh,
                              avx2_locate,         .cross_word_cost = 0.6,
                              .tally_row_cost = 2, .weigh_row_cost = 0.7};
#endif
