/* The kernels in plain C, which define what the vector ones must give. */
#include "core/count/kernels.h"

#include <string.h>

enum {
    NIBBLE_ROWS = 15
};

static const uint64_t EACH_BYTE = 0x0101010101010101;

/* The compiler gives this whatever every processor of the target has: SSE2, NEON, or two words. */
typedef uint64_t Pair __attribute__((vector_size(STRIP_BYTES)));

static Pair pair_at(const void *bytes) {
    Pair pair;
    memcpy(&pair, bytes, sizeof pair);
    return pair;
}

/* The set bits of each four. Without a POPCNT instruction the builtin is a call. */
static Pair count_nibbles(Pair pair) {
    pair -= pair >> 1 & 0x55 * EACH_BYTE;
    return (pair & 0x33 * EACH_BYTE) + (pair >> 2 & 0x33 * EACH_BYTE);
}

/* The bits that VECTOR_WORDS words share, in two sums. */
static inline Pair count_shared(const uint64_t *a, const uint64_t *b) {
    Pair bytes = {0};
    UNROLL for (size_t w = 0; w < VECTOR_WORDS; w += 4) {
        Pair nibbles = count_nibbles(pair_at(a + w) & pair_at(b + w)) +
                       count_nibbles(pair_at(a + w + 2) & pair_at(b + w + 2));
        bytes += (nibbles & 0x0F * EACH_BYTE) + (nibbles >> 4 & 0x0F * EACH_BYTE);
    }
    bytes += bytes >> 32;
    bytes += bytes >> 16;
    return (bytes & 0xFF) + (bytes >> 8 & 0xFF);
}

static void plain_mark(const uint8_t *cells, uint8_t state, size_t words, uint64_t *bits) {
    for (size_t w = 0; w < words; w++, cells += 64) {
        uint8_t flags[64];
        for (size_t i = 0; i < 64; i++)
            flags[i] = cells[i] == state;
        bits[w] = 0;
        for (size_t i = 0; i < 64; i += 8) {
            uint64_t eight;
            memcpy(&eight, flags + i, sizeof eight);
            bits[w] |= (eight * 0x0102040810204080 >> 56) << i; /* gathers bit 0 of each byte */
        }
    }
}

static size_t plain_meet(const uint64_t *a, const uint64_t *b, size_t words, uint64_t *both) {
    Pair count = {0};
    for (size_t w = 0; w < words; w += VECTOR_WORDS) {
        count += count_shared(a + w, b + w);
        UNROLL for (size_t at = w; at < w + VECTOR_WORDS; at += 2) {
            Pair shared = pair_at(a + at) & pair_at(b + at);
            memcpy(both + at, &shared, sizeof shared);
        }
    }
    return count[0] + count[1];
}

static void plain_cross(const uint64_t *mask, const uint64_t *const *vectors, size_t count,
                        size_t first, size_t words, unsigned shift, uint64_t *counts) {
    for (size_t i = 0; i < count; i++) {
        Pair shared = {0};
        for (size_t w = 0; w < words; w += VECTOR_WORDS)
            shared += count_shared(mask + w, vectors[i] + first + w);
        counts[i] += (shared[0] + shared[1]) << shift;
    }
}

static size_t plain_list(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows) {
    size_t count = 0;
    for (uint32_t w = 0; w < words; w++)
        for (uint64_t word = mask[w]; word; word &= word - 1)
            rows[count++] = first_row + 64 * w + (uint32_t)__builtin_ctzll(word);
    return count;
}

/* Three rows fit in counters of two bits, and five such sums in counters of four. */
static void tally_fifteen(const uint8_t *bytes, size_t stride, const uint32_t *rows, Pair *lanes) {
    Pair nibbles[4] = {0};
    UNROLL for (size_t first = 0; first < NIBBLE_ROWS; first += 3) {
        Pair twos[2] = {0};
        UNROLL for (size_t i = first; i < first + 3; i++) {
            Pair row = pair_at(bytes + rows[i] * stride);
            twos[0] += row & 0x55 * EACH_BYTE;
            twos[1] += row >> 1 & 0x55 * EACH_BYTE;
        }
        UNROLL for (unsigned bit = 0; bit < 4; bit++) nibbles[bit] +=
            twos[bit % 2] >> bit / 2 * 2 & 0x33 * EACH_BYTE;
    }
    UNROLL for (unsigned bit = 0; bit < 8; bit++) lanes[bit] +=
        nibbles[bit % 4] >> bit / 4 * 4 & 0x0F * EACH_BYTE;
}

/* Each counter has one byte, so at most 255 rows fit. */
static void tally_strip(const uint8_t *bytes, size_t stride, const uint32_t *rows, size_t count,
                        uint8_t *sums) {
    Pair lanes[8] = {0};
    size_t i = 0;
    for (; i + NIBBLE_ROWS <= count; i += NIBBLE_ROWS)
        tally_fifteen(bytes, stride, rows + i, lanes);
    for (; i < count; i++) {
        Pair row = pair_at(bytes + rows[i] * stride);
        UNROLL for (unsigned bit = 0; bit < 8; bit++) lanes[bit] += row >> bit & EACH_BYTE;
    }
    memcpy(sums, lanes, sizeof lanes);
}

static void plain_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                        uint64_t *counts) {
    for (size_t done = 0; done < count; done += UINT8_MAX) {
        uint8_t sums[BAND_SLOTS];
        for (size_t slot = 0; slot < band->slots; slot += STRIP_SLOTS)
            tally_strip(band->bytes + slot / 8, band->stride, rows + done,
                        MIN(count - done, UINT8_MAX), sums + slot);
        for (uint32_t slot = 0; slot < band->slots; slot++)
            counts[slot] += (uint64_t)sums[slot] << shift;
    }
}

static void plain_locate(const Digit *digits, size_t count, size_t first, size_t rows,
                         uint32_t *restrict places) {
    memset(places, 0, rows * sizeof *places);
    for (const Digit *digit = digits; digit < digits + count; digit++)
        for (size_t row = 0; row < rows; row++)
            places[row] = places[row] * digit->base + digit->cells[first + row];
}

const Kernels *kernels_for(CpuLevel level) {
    static const Kernels plain = {plain_mark,
                                  plain_meet,
                                  plain_cross,
                                  plain_list,
                                  plain_tally,
                                  plain_locate,
                                  .cross_word_cost = 1.2,
                                  .tally_row_cost = 7};
    static const Kernels *const levels[] = {
        [CPU_PLAIN] = &plain,
#if defined(__x86_64__)
        [CPU_AVX2] = &kernels_avx2,
        [CPU_AVX512] = &kernels_avx512,
#endif
    };
    return levels[level];
}
