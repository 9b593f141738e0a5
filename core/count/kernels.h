/* The inner loops of counting, in one table for each CPU level. They never allocate. A bit vector
 * has one bit for each row, and its length in words is a multiple of VECTOR_WORDS.
 *
 * Many servers forbid a load to pass a store whose address is not yet known (a defence against
 * Spectre). So loops that store to computed addresses, here and in the callers, load a batch of
 * their inputs before they store any result. */
#pragma once

#include <sys/param.h>

#include "core/count/cpu.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte has its first rows");

#define UNROLL _Pragma("GCC unroll 16")

static inline size_t round_up(size_t number, size_t unit) {
    return (number + unit - 1) / unit * unit;
}

enum {
    BATCH_ROWS = 8,
    VECTOR_WORDS = 8,
    STRIP_BYTES = 16,
    STRIP_SLOTS = 8 * STRIP_BYTES,
    BAND_SLOTS = 2 * STRIP_SLOTS,
    LIST_BLOCK_WORDS = 256,
    LIST_SLACK = 8,
    WEIGH_ROWS = 256, /* so that sums of bytes fit in 16 bits */
};

/* Up to 256 bit vectors turned on their side: each row has one or two strips of `width` bytes, and
 * slot s of a strip is bit s / width of its byte s % width. Kernels wait mostly for these bytes,
 * so few slots get a narrow strip. It may be read as a whole one, whose other bytes are ignored. */
typedef struct {
    const uint8_t *bytes;
    size_t stride;  /* from one row to the next */
    uint32_t blank; /* a row that has no bit set */
    uint32_t slots; /* those in use, rounded up to a multiple of STRIP_BYTES */
} Band;

/* 4, 8 or STRIP_BYTES. */
static inline size_t strip_width(size_t stride) {
    return MIN(stride, STRIP_BYTES);
}

/* A variable as one digit of a row's place in a table. */
typedef struct {
    const uint8_t *cells;
    uint32_t base;
} Digit;

typedef struct {
    /* Sets the bits of the 64 * words cells that hold `state`. Here `words` may be any number. */
    void (*mark)(const uint8_t *cells, uint8_t state, size_t words, uint64_t *bits);

    /* both = a & b. Returns how many bits that has. */
    size_t (*meet)(const uint64_t *a, const uint64_t *b, size_t words, uint64_t *both);

    /* counts[i] += (the bits that `mask` shares with vectors[i] + first) << shift. */
    void (*cross)(const uint64_t *mask, const uint64_t *const *vectors, size_t count, size_t first,
                  size_t words, unsigned shift, uint64_t *counts);

    /* Writes first_row + the place of each set bit of at most LIST_BLOCK_WORDS words, in any order.
     * Returns how many, and may overwrite LIST_SLACK more. */
    size_t (*list)(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows);

    /* counts[s] += (how many of the rows have slot s set) << shift. */
    void (*tally)(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                  uint64_t *counts);

    /* The same, with row i counted weights[i] times, for at most WEIGH_ROWS rows. */
    void (*weigh)(const Band *band, const uint32_t *rows, const uint8_t *weights, size_t count,
                  unsigned shift, uint64_t *counts);

    /* The number that the digits spell in each of `rows` rows from `first`. It is unspecified
     * where a cell is not below its base. The bases' product is below 2^32. */
    void (*locate)(const Digit *digits, size_t count, size_t first, size_t rows, uint32_t *places);

    /* Rough cycles, by which callers choose between kernels. `weigh` takes its cost for each
     * row and each STRIP_BYTES slots. */
    double cross_word_cost, tally_row_cost, weigh_row_cost;
} Kernels;

const Kernels *kernels_for(CpuLevel level);

#if defined(__x86_64__)
extern const Kernels kernels_avx2, kernels_avx512;

/* These gain nothing from VPOPCNTDQ, so AVX-512 uses them as they are. */
size_t avx2_list(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows);
void avx2_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                uint64_t *counts);
void avx2_weigh(const Band *band, const uint32_t *rows, const uint8_t *weights, size_t count,
                unsigned shift, uint64_t *counts);
void avx2_locate(const Digit *digits, size_t count, size_t first, size_t rows, uint32_t *places);
#endif
