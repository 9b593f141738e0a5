/* The inner loops of counting, in one table for each CPU level. They never allocate. A bit vector
 * has one bit for each row, and its length in words is a multiple of VECTOR_WORDS. */
#pragma once

#include "core/count/cpu.h"

enum {
    VECTOR_WORDS = 8,
    BAND_BYTES = 16,
    BAND_SLOTS = 8 * BAND_BYTES,
    LIST_BLOCK_WORDS = 256,
};

/* Up to 128 bit vectors turned on their side: slot s of a row is bit s / 16 of its byte s % 16. */
typedef struct {
    const uint8_t *bytes; /* BAND_BYTES for each row */
    uint32_t blank;       /* a row that has no bit set */
    uint32_t slots;       /* those in use, rounded up to a multiple of BAND_BYTES */
} Band;

typedef struct {
    /* Sets the bits of the 64 * words cells that hold `state`. Here `words` may be any number. */
    void (*mark)(const uint8_t *cells, uint8_t state, size_t words, uint64_t *bits);

    /* both = a & b. Returns how many bits that has. */
    size_t (*meet)(const uint64_t *a, const uint64_t *b, size_t words, uint64_t *both);

    /* counts[i] += (the bits that `mask` shares with vectors[i] + first) << shift. */
    void (*cross)(const uint64_t *mask, const uint64_t *const *vectors, size_t count, size_t first,
                  size_t words, unsigned shift, uint64_t *counts);

    /* Writes first_row + the place of each set bit of at most LIST_BLOCK_WORDS words, in any order.
     * Returns how many. */
    size_t (*list)(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows);

    /* counts[s] += (how many of the rows have slot s set) << shift. */
    void (*tally)(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                  uint64_t *counts);

    /* Rough cycles, by which callers choose between `cross` and `tally`. */
    double cross_word_cost, tally_row_cost;
} Kernels;

const Kernels *kernels_for(CpuLevel level);

#if defined(__x86_64__)
extern const Kernels kernels_avx2, kernels_avx512;

/* These two wait on loads and not on arithmetic, so AVX-512 uses them as they are. */
size_t avx2_list(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows);
void avx2_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                uint64_t *counts);
#endif
