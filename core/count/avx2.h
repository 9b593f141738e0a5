/* What the files of AVX2 kernels share. */
#pragma once

#include "core/count/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define KERNEL __attribute__((target("avx2,bmi,popcnt")))
#define INLINE KERNEL __attribute__((always_inline)) static inline

INLINE __m256i load(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE void store(void *to, __m256i vector) {
    _mm256_storeu_si256(to, vector);
}

INLINE __m256i widen_bytes(const void *eight) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64(eight));
}
#endif
