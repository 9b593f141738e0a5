/* Seeded random numbers (SplitMix64), the same on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* A bijection that spreads each input bit over the whole word. */
static inline uint64_t random_mix(uint64_t word) {
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
    return word ^ (word >> 31);
}

static inline uint64_t random_next(Random *random) {
    return random_mix(random->state += 0x9E3779B97F4A7C15);
}

/* Parallel work takes its own number as the stream, never its thread's. */
static inline Random random_new(uint64_t seed, uint64_t stream) {
    Random root = {seed};
    return (Random){random_mix(random_next(&root) + stream)};
}

/* Uniform in [0, bound), to within bound / 2^64. */
static inline uint64_t random_below(Random *random, uint64_t bound) {
    return (uint64_t)(((__uint128_t)random_next(random) * bound) >> 64);
}

/* Uniform in [0, 1). */
static inline double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline void random_shuffle(Random *random, uint32_t *items, uint32_t count) {
    for (; count > 1; count--) {
        uint64_t other = random_below(random, count);
        uint32_t item = items[other];
        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}
