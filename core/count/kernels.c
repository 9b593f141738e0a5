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
    for (size_t w = 0; w < words; w++) {
        uint64_t word = 0;
        for (unsigned bit = 0; bit < 64; bit++)
            word |= (uint64_t)(cells[64 * w + bit] == state) << bit;
        bits[w] = word;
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
static void tally_bytes(const Band *band, const uint32_t *rows, size_t count,
                        uint8_t sums[BAND_SLOTS]) {
    uint64_t lanes[8][2] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t row[2];
        memcpy(row, band->bytes + (size_t)rows[i] * BAND_BYTES, sizeof row);
        for (unsigned bit = 0; bit < 8; bit++) {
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
        tally_bytes(band, rows + done, count - done < UINT8_MAX ? count - done : UINT8_MAX, sums);
        for (uint32_t slot = 0; slot < band->slots; slot++)
            counts[slot] += (uint64_t)sums[slot] << shift;
    }
}

const Kernels *kernels_for(CpuLevel level) {
    static const Kernels plain = {plain_mark,         plain_meet,  plain_cross,
                                  plain_list,         plain_tally, .cross_word_cost = 2.5,
                                  .tally_row_cost = 8};
    static const Kernels *const levels[] = {
        [CPU_PLAIN] = &plain,
#if defined(__x86_64__)
        [CPU_AVX2] = &kernels_avx2,
        [CPU_AVX512] = &kernels_avx512,
#endif
    };
    return levels[level];
}
