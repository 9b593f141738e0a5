/* The kernels in plain C, which define what the vector ones must give. */
#include "core/base/lanes.h"
#include "core/count/plain.h"

enum {
    WORDS_PER_SUM = 31 * VECTOR_WORDS, /* a byte gains up to 8 from each, and must stay below 256 */
    LIST_WAYS = 4,
    LOCATE_ROWS = 64,
};

/* The set bits of each byte. Without a POPCNT instruction the builtin is a call. */
static inline Pair count_bytes(Pair pair) {
    pair -= pair >> 1 & 0x55 * EACH_BYTE;
    pair = (pair & 0x33 * EACH_BYTE) + (pair >> 2 & 0x33 * EACH_BYTE);
    return (pair + (pair >> 4)) & 0x0F * EACH_BYTE;
}

static inline uint64_t sum_bytes(Pair bytes) {
    const uint64_t low = 0x00FF00FF00FF00FF;
    Pair halves = (bytes & low) + (bytes >> 8 & low);
    return (halves[0] + halves[1]) * 0x0001000100010001 >> 48;
}

/* The bits that a and b share, which go to `both` unless it is NULL. Carry-save adders leave only
 * one pair of words in four to be counted. */
static inline __attribute__((always_inline)) uint64_t
count_shared(const uint64_t *a, const uint64_t *b, size_t words, uint64_t *both) {
    Pair ones = {0}, twos = {0};
    uint64_t fours = 0;
    for (size_t w = 0; w < words;) {
        Pair bytes = {0};
        for (size_t end = MIN(words, w + WORDS_PER_SUM); w < end; w += VECTOR_WORDS) {
            Pair shared[4];
            UNROLL for (size_t i = 0; i < 4; i++) {
                shared[i] = pair_at(a + w + 2 * i) & pair_at(b + w + 2 * i);
                if (both)
                    memcpy(both + w + 2 * i, &shared[i], sizeof *shared);
            }
            Pair carry = add_bits(&ones, shared[0], shared[1]);
            bytes += count_bytes(add_bits(&twos, carry, add_bits(&ones, shared[2], shared[3])));
        }
        fours += sum_bytes(bytes);
    }
    return 4 * fours + sum_bytes(2 * count_bytes(twos) + count_bytes(ones));
}

/* Exchanges the bits that `pattern` selects with those `distance` higher. */
static inline uint64_t exchange(uint64_t word, unsigned distance, uint64_t pattern) {
    uint64_t difference = (word >> distance ^ word) & pattern;
    return word ^ difference ^ difference << distance;
}

/* Comparisons put row 8 i + j in bit i of byte j. Transposing that square gives the word. */
static void plain_mark(const uint8_t *cells, uint8_t state, size_t words, uint64_t *bits) {
    for (size_t w = 0; w < words; w++, cells += 64) {
        Pair square = {0};
        UNROLL for (size_t i = 0; i < 8; i += 2) square |=
            (Pair)((Lanes)pair_at(cells + 8 * i) == state) & (Pair){EACH_BYTE, 2 * EACH_BYTE} << i;
        bits[w] = square[0] | square[1];
    }
    for (size_t w = 0; w < words; w++) {
        uint64_t word = exchange(bits[w], 7, 0x00AA00AA00AA00AA);
        bits[w] = exchange(exchange(word, 14, 0x0000CCCC0000CCCC), 28, 0x00000000F0F0F0F0);
    }
}

__attribute__((nonnull)) static size_t plain_meet(const uint64_t *a, const uint64_t *b,
                                                  size_t words, uint64_t *both) {
    return count_shared(a, b, words, both);
}

static void plain_cross(const uint64_t *mask, const uint64_t *const *vectors, size_t count,
                        size_t first, size_t words, unsigned shift, uint64_t *counts) {
    for (size_t i = 0; i < count; i++)
        counts[i] += count_shared(mask, vectors[i] + first, words, NULL) << shift;
}

/* The words of a mask that still have bits to list, and the row of each one's bit 0. */
typedef struct {
    uint64_t bits[LIST_BLOCK_WORDS + LIST_WAYS];
    uint32_t bases[LIST_BLOCK_WORDS + LIST_WAYS];
} Unlisted;

static inline size_t keep_occupied(Unlisted *unlisted, size_t count, uint64_t bits, uint32_t base) {
    unlisted->bits[count] = bits;
    unlisted->bases[count] = base;
    return count + (bits != 0);
}

/* Lists the lowest bit of each word, and returns how many words have more. */
static size_t list_lowest_bits(Unlisted *unlisted, size_t count, uint32_t *rows) {
    size_t kept = 0;
    for (size_t i = 0; i < LIST_WAYS; i++)
        keep_occupied(unlisted, count + i, 1, 0);
    for (size_t first = 0; first < count; first += LIST_WAYS) {
        uint64_t bits[LIST_WAYS];
        uint32_t bases[LIST_WAYS];
        UNROLL for (size_t i = 0; i < LIST_WAYS; i++) {
            bits[i] = unlisted->bits[first + i];
            bases[i] = unlisted->bases[first + i];
        }
        UNROLL for (size_t i = 0; i < LIST_WAYS; i++) {
            rows[first + i] = bases[i] + (uint32_t)__builtin_ctzll(bits[i]);
            kept = keep_occupied(unlisted, kept, bits[i] & (bits[i] - 1), bases[i]);
        }
    }
    return kept;
}

/* A loop over each word's bits would be mispredicted once a word. Here a pass takes one bit from
 * every word, and drops the spent ones without a branch. */
static size_t plain_list(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows) {
    Unlisted unlisted;
    size_t left = 0, count = 0;
    for (uint32_t w = 0; w < words; w += VECTOR_WORDS) {
        uint64_t bits[VECTOR_WORDS];
        UNROLL for (uint32_t i = 0; i < VECTOR_WORDS; i++) bits[i] = mask[w + i];
        UNROLL for (uint32_t i = 0; i < VECTOR_WORDS; i++) left =
            keep_occupied(&unlisted, left, bits[i], first_row + 64 * (w + i));
    }
    while (left) {
        size_t listed = left;
        left = list_lowest_bits(&unlisted, left, rows + count);
        count += listed;
    }
    return count;
}

/* Narrow lanes are quicker, so digits are joined in 16 bits for as long as those hold them. */
static inline __attribute__((always_inline)) void
locate_few(const Digit *digit, const Digit *end, size_t first, size_t rows, uint32_t *places) {
    for (bool leading = true; leading || digit < end; leading = false) {
        uint16_t low[LOCATE_ROWS] = {0};
        uint32_t base = 1;
        for (; digit < end && base * digit->base <= UINT16_MAX; base *= digit++->base)
            for (size_t row = 0; row < rows; row++)
                low[row] = (uint16_t)(low[row] * digit->base + digit->cells[first + row]);
        for (size_t row = 0; row < rows; row++)
            places[row] = leading ? low[row] : places[row] * base + low[row];
    }
}

static void plain_locate(const Digit *digits, size_t count, size_t first, size_t rows,
                         uint32_t *places) {
    size_t row = 0;
    for (; row + LOCATE_ROWS <= rows; row += LOCATE_ROWS)
        locate_few(digits, digits + count, first + row, LOCATE_ROWS, places + row);
    locate_few(digits, digits + count, first + row, rows - row, places + row);
}

const Kernels *kernels_for(CpuLevel level) {
    static const Kernels plain = {
        plain_mark,          plain_meet,           plain_cross,  plain_list,
        plain_tally,         plain_weigh,          plain_locate, .cross_word_cost = 1.2,
        .tally_row_cost = 6, .weigh_row_cost = 2.5};
    static const Kernels *const levels[] = {
        [CPU_PLAIN] = &plain,
#if defined(__x86_64__)
        [CPU_AVX2] = &kernels_avx2,
        [CPU_AVX512] = &kernels_avx512,
#endif
    };
    return levels[level];
}
