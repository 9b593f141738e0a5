/* Sums rows of bits, slot by slot, in plain C. */
#include "core/count/plain.h"

enum {
    NIBBLE_ROWS = 15
};

typedef uint16_t Shorts __attribute__((vector_size(STRIP_BYTES)));

/* Swaps the bits of `b` that `pattern` selects with the bits `distance` higher in `a`. */
static inline void swap_bits(Pair *a, Pair *b, unsigned distance, uint64_t pattern) {
    Pair difference = (*a >> distance ^ *b) & pattern * EACH_BYTE;
    *b ^= difference;
    *a ^= difference << distance;
}

static inline Pair add_two_rows(Pair *ones, const uint8_t *bytes, size_t stride,
                                const uint32_t *rows) {
    return add_bits(ones, pair_at(bytes + rows[0] * stride), pair_at(bytes + rows[1] * stride));
}

/* Carry-save adders sum the rows into four binary digits for each slot. Transposing those 4 x 4
 * blocks of bits makes each slot's sum a nibble. */
static inline void tally_fifteen(const uint8_t *bytes, size_t stride, const uint32_t *rows,
                                 Pair *lanes) {
    Pair digits[4], fours[3];
    digits[0] = pair_at(bytes + rows[0] * stride);
    digits[1] = add_two_rows(digits, bytes, stride, rows + 1);
    UNROLL for (size_t i = 0; i < 3; i++) {
        Pair carry = add_two_rows(digits, bytes, stride, rows + 3 + 4 * i);
        fours[i] =
            add_bits(&digits[1], carry, add_two_rows(digits, bytes, stride, rows + 5 + 4 * i));
    }
    digits[2] = fours[0];
    digits[3] = add_bits(&digits[2], fours[1], fours[2]);
    swap_bits(&digits[0], &digits[1], 1, 0x55);
    swap_bits(&digits[2], &digits[3], 1, 0x55);
    swap_bits(&digits[0], &digits[2], 2, 0x33);
    swap_bits(&digits[1], &digits[3], 2, 0x33);
    UNROLL for (unsigned bit = 0; bit < 8; bit++) lanes[bit] +=
        digits[bit % 4] >> bit / 4 * 4 & 0x0F * EACH_BYTE;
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
    UNROLL for (size_t bit = 0; bit < 8; bit++)
        memcpy(sums + bit * strip_width(stride), &lanes[bit], sizeof *lanes);
}

void plain_tally(const Band *band, const uint32_t *rows, size_t count, unsigned shift,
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

/* Eight bytes of each row, from its byte `first` on, twice over: the second time for their high
 * bits. A lane has two bytes. One sum is of the upper alone, and the other, of both, wraps around
 * and is put right at the end. */
static void weigh_word(const Band *band, size_t first, const uint32_t *rows, const uint8_t *weights,
                       size_t count, uint16_t *sums) {
    Shorts both[4] = {0}, upper[4] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, band->bytes + first + rows[i] * band->stride, sizeof word);
        UNROLL for (unsigned bit = 0; bit < 4; bit++) {
            Shorts weighed = ((Shorts)(Pair){word, word >> 4} >> bit & 0x0101) * weights[i];
            both[bit] += weighed;
            upper[bit] += weighed >> 8;
        }
    }
    size_t width = strip_width(band->stride);
    sums += first / STRIP_BYTES * STRIP_SLOTS + first % STRIP_BYTES;
    UNROLL for (size_t bit = 0; bit < 4; bit++) {
        Shorts lower = both[bit] - (upper[bit] << 8);
        Shorts low = __builtin_shufflevector(lower, upper[bit], 0, 8, 1, 9, 2, 10, 3, 11);
        upper[bit] = __builtin_shufflevector(lower, upper[bit], 4, 12, 5, 13, 6, 14, 7, 15);
        memcpy(sums + bit * width, &low, sizeof low);
    }
    UNROLL for (size_t bit = 0; bit < 4; bit++)
        memcpy(sums + (bit + 4) * width, &upper[bit], sizeof *upper);
}

void plain_weigh(const Band *band, const uint32_t *rows, const uint8_t *weights, size_t count,
                 unsigned shift, uint64_t *counts) {
    uint16_t sums[BAND_SLOTS] = {0};
    size_t slots = band->slots,
           bytes = slots > STRIP_SLOTS ? BAND_SLOTS / 8 : strip_width(band->stride);
    for (size_t first = 0; first < bytes; first += sizeof(uint64_t))
        weigh_word(band, first, rows, weights, count, sums);
    for (size_t slot = 0; slot < slots; slot++)
        counts[slot] += (uint64_t)sums[slot] << shift;
}
