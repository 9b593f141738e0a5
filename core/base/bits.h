/* Sets of small numbers, as arrays of 64-bit words. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The words in a set of numbers below `count`. */
static inline size_t bit_words(size_t count) {
    return (count + 63) / 64;
}

static inline bool bit_get(const uint64_t *set, size_t bit) {
    return set[bit / 64] >> bit % 64 & 1;
}

static inline void bit_set(uint64_t *set, size_t bit) {
    set[bit / 64] |= UINT64_C(1) << bit % 64;
}

static inline void bit_put(uint64_t *set, size_t bit, bool value) {
    set[bit / 64] = (set[bit / 64] & ~(UINT64_C(1) << bit % 64)) | (uint64_t)value << bit % 64;
}
