/* What the files of plain kernels share. */
#pragma once

#include <string.h>

#include "core/count/kernels.h"

static const uint64_t EACH_BYTE = 0x0101010101010101;

/* The compiler gives this whatever every processor of the target has: SSE2, NEON, or two words. */
typedef uint64_t Pair __attribute__((vector_size(STRIP_BYTES)));

static inline Pair pair_at(const void *bytes) {
    Pair pair;
    memcpy(&pair, bytes, sizeof pair);
    return pair;
}

/* Adds two bits to each of `digit`'s, and returns the carries. */
static inline Pair add_bits(Pair *digit, Pair a, Pair b) {
    Pair either = a ^ b, carry = (a & b) | (either & *digit);
    *digit ^= either;
    return carry;
}

void plain_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                 uint64_t *counts);
void plain_weigh(const Band *band, const uint32_t *rows, const uint8_t *weights, size_t count,
                 unsigned shift, uint64_t *counts);
