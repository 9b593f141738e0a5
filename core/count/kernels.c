/* The kernels in plain C, which define what the vector ones must give. */
#include "core/count/kernels.h"

#include <string.h>

static const uint64_t EACH_BYTE = 0x0101010101010101;

/* Without a POPCNT instruction the builtin is a call, and this vectorises. */
static uint64_t count_bits(uint64_t word) {
    word -= word >> 1 & 0x55 * EACH_BYTE;
    word = (word & 0x33 * EACH_BYTE) + (word >> 2 & 0x33 * EACH_BYTE);
    word = (word + (word >> 4)) & 0x0F * EACH_BYTE;
    word += word >> 8;
    word += word >> 16;
    return (word + (word >> 32)) & 0x7F;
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
    size_t count = 0;
    for (size_t w = 0; w < words; w++) {
        both[w] = a[w] & b[w];
        count += count_bits(both[w]);
    }
    return count;
}

static void plain_cross(const uint64_t *mask, const uint64_t *const *vectors, size_t count,
                        size_t first, size_t words, unsigned shift, uint64_t *counts) {
    for (size_t i = 0; i < count; i++) {
        uint64_t shared = 0;
        for (size_t w = 0; w < words; w++)
            shared += count_bits(mask[w] & vectors[i][first + w]);
        counts[i] += shared << shift;
    }
}

static size_t plain_list(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows) {
    size_t count = 0;
    for (uint32_t w = 0; w < words; w++)
        for (uint64_t word = mask[w]; word; word &= word - 1)
            rows[count++] = first_row + 64 * w + (uint32_t)__builtin_ctzll(word);
    return count;
}

/* Eight one-byte counters share a word, so at most 255 rows fit. */
static void tally_strip(const uint8_t *bytes, size_t stride, const uint32_t *rows, size_t count,
                        uint8_t *sums) {
    uint64_t lanes[8][2] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t row[2];
        memcpy(row, bytes + rows[i] * stride, sizeof row);
        UNROLL for (unsigned bit = 0; bit < 8; bit++) {
            lanes[bit][0] += row[0] >> bit & EACH_BYTE;
            lanes[bit][1] += row[1] >> bit & EACH_BYTE;
        }
    }
    memcpy(sums, lanes, sizeof lanes);
}

static void plain_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
                        uint64_t *counts) {
    for (size_t done = 0; done < count; done += UINT8_MAX) {
        uint8_t sums[BAND_SLOTS];
        for (size_t slot = 0; slot < band->slots; slot += STRIP_SLOTS)
            tally_strip(band->bytes + slot / 8, band->stride, rows + done,
                        smaller(count - done, UINT8_MAX), sums + slot);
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
                                  .cross_word_cost = 3.3,
                                  .tally_row_cost = 20};
    static const Kernels *const levels[] = {
        [CPU_PLAIN] = &plain,
#if defined(__x86_64__)
        [CPU_AVX2] = &kernels_avx2,
        [CPU_AVX512] = &kernels_avx512,
#endif
    };
    return levels[level];
}
