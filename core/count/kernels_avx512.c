#include "core/count/kernels.h"

#if defined(__x86_64__)

/* A test defines KERNEL and emulates the intrinsics, so that this logic runs on any processor. */
#ifndef KERNEL
#include <immintrin.h>
#define KERNEL __attribute__((target("avx512f,avx512bw,avx512vpopcntdq")))
#endif
#define INLINE KERNEL __attribute__((always_inline)) static inline

INLINE __m512i add_bits(__m512i sums, __m512i bits) {
    return _mm512_add_epi64(sums, _mm512_popcnt_epi64(bits));
}

INLINE uint64_t sum_lanes(__m512i sums) {
    uint64_t lanes[VECTOR_WORDS];
    _mm512_storeu_si512(lanes, sums);
    uint64_t total = 0;
    for (unsigned i = 0; i < VECTOR_WORDS; i++)
        total += lanes[i];
    return total;
}

KERNEL static void avx512_mark(const uint8_t *cells, uint8_t state, size_t words, uint64_t *bits) {
    __m512i wanted = _mm512_set1_epi8((char)state);
    for (size_t w = 0; w < words; w++)
        bits[w] = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(cells + 64 * w), wanted);
}

KERNEL static size_t avx512_meet(const uint64_t *a, const uint64_t *b, size_t words,
                                 uint64_t *both) {
    __m512i sums = _mm512_setzero_si512();
    for (size_t w = 0; w < words; w += VECTOR_WORDS) {
        __m512i bits = _mm512_and_si512(_mm512_loadu_si512(a + w), _mm512_loadu_si512(b + w));
        _mm512_storeu_si512(both + w, bits);
        sums = add_bits(sums, bits);
    }
    return sum_lanes(sums);
}

/* `ways` vectors, a constant up to 4, share each load of the mask. */
INLINE void cross_ways(const uint64_t *mask, const uint64_t *const *vectors, unsigned ways,
                       size_t first, size_t words, unsigned shift, uint64_t *counts) {
    __m512i sums[4];
    for (unsigned i = 0; i < ways; i++)
        sums[i] = _mm512_setzero_si512();
    for (size_t w = 0; w < words; w += VECTOR_WORDS) {
        __m512i kept = _mm512_loadu_si512(mask + w);
        for (unsigned i = 0; i < ways; i++)
            sums[i] = add_bits(sums[i],
                               _mm512_and_si512(kept, _mm512_loadu_si512(vectors[i] + first + w)));
    }
    for (unsigned i = 0; i < ways; i++)
        counts[i] += sum_lanes(sums[i]) << shift;
}

KERNEL static void avx512_cross(const uint64_t *mask, const uint64_t *const *vectors, size_t count,
                                size_t first, size_t words, unsigned shift, uint64_t *counts) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        cross_ways(mask, vectors + i, 4, first, words, shift, counts + i);
    for (; i < count; i++)
        cross_ways(mask, vectors + i, 1, first, words, shift, counts + i);
}

const Kernels kernels_avx512 = {
    avx512_mark, avx512_meet, avx512_cross,           avx2_list,           avx2_tally,
    avx2_weigh,  avx2_locate, .cross_word_cost = 0.2, .tally_row_cost = 2, .weigh_row_cost = 0.7};
#endif
