/* Every level's kernels against their definitions, bit by bit. */
#include <string.h>

#include "core/base/random.h"
#include "core/count/bands.h"
#include "tests/support/harness.h"

#if defined(__x86_64__)
/* A second copy of the AVX-512 kernels, on SIMDe's portable intrinsics. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#pragma GCC diagnostic ignored "-Wpsabi"
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/and.h>
#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/popcnt.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/setzero.h>
#include <simde/x86/avx512/storeu.h>
#define KERNEL
#define kernels_avx512 kernels_emulated
#include "core/count/kernels_avx512.c" /* NOLINT(bugprone-suspicious-include) */
#endif

/* The loop's index is a level that this processor has, or 0 for emulated AVX-512. */
static Kernels kernels_at(int level) {
    Kernels kernels = *kernels_for(level ? (CpuLevel)level : CPU_PLAIN);
#if defined(__x86_64__)
    if (!level) {
        kernels.mark = kernels_emulated.mark;
        kernels.meet = kernels_emulated.meet;
        kernels.cross = kernels_emulated.cross;
    }
#endif
    return kernels;
}

/* Full masks are there to overflow any counter that is summed too late. */
static const double densities[] = {0, 0.002, 0.05, 0.5, 1};
static const size_t lengths[] = {8, 40, 128, 256};

static bool bit_at(const uint64_t *bits, size_t row) {
    return bits[row / 64] >> row % 64 & 1;
}

static uint64_t *random_bits(size_t words, double density, Random *random) {
    uint64_t *bits = TEST_ARRAY(uint64_t, words);
    for (size_t row = 0; row < 64 * words; row++)
        bits[row / 64] |= (uint64_t)(random_unit(random) < density) << row % 64;
    return bits;
}

static uint8_t *random_cells(size_t rows, Random *random) {
    uint8_t *cells = TEST_ARRAY(uint8_t, rows);
    for (size_t row = 0; row < rows; row++)
        cells[row] = (uint8_t)(random_below(random, 4) - 1);
    return cells;
}

static size_t shared_bits(const uint64_t *a, const uint64_t *b, size_t words) {
    size_t count = 0;
    for (size_t row = 0; row < 64 * words; row++)
        count += bit_at(a, row) && bit_at(b, row);
    return count;
}

START_TEST(mark_sets_the_bits_of_a_state) {
    const uint8_t *cells = random_cells(1 + 64 * 7, &(Random){1}) + 1;
    for (int state = -1; state < 4; state++) {
        uint64_t bits[7];
        kernels_at(_i).mark(cells, (uint8_t)state, 7, bits);
        bool same = true;
        for (size_t row = 0; row < 8 * sizeof bits; row++)
            same &= bit_at(bits, row) == (cells[row] == (uint8_t)state);
        ck_assert(same);
    }
}

static void expect_meet_and_cross(Kernels kernels, size_t words, double density, size_t count) {
    Random random = random_new(words, count);
    const uint64_t *mask = random_bits(words, density, &random);
    const uint64_t *vectors[8];
    uint64_t counts[9] = {7, 7, 7, 7, 7, 7, 7, 7, 7};
    for (size_t i = 0; i < count; i++)
        vectors[i] = random_bits(words + 8, i % 2 ? 0.4 : 1, &random);
    kernels.cross(mask, vectors, count, 8, words, 33, counts);
    ck_assert_uint_eq(counts[count], 7);
    for (size_t i = 0; i < count; i++) {
        uint64_t shared = shared_bits(mask, vectors[i] + 8, words);
        uint64_t *both = TEST_ARRAY(uint64_t, words);
        ck_assert_uint_eq(counts[i], 7 + (shared << 33));
        ck_assert_uint_eq(kernels.meet(mask, vectors[i] + 8, words, both), shared);
        ck_assert(both[words - 1] == (mask[words - 1] & vectors[i][words + 7]) &&
                  shared_bits(both, both, words) == shared);
    }
}

START_TEST(meet_and_cross_count_shared_bits) {
    for (size_t i = 0; i < 40; i++)
        expect_meet_and_cross(kernels_at(_i), lengths[i % 4], densities[i % 5], 1 + i % 7);
}

START_TEST(list_gives_each_set_bit_once) {
    for (size_t i = 0; i < 60; i++) {
        size_t words = lengths[i % 4];
        uint64_t *mask = random_bits(words, densities[i % 5], &(Random){i});
        size_t count = shared_bits(mask, mask, words);
        uint32_t *rows = TEST_ARRAY(uint32_t, count + LIST_SLACK);
        ck_assert_uint_eq(kernels_at(_i).list(mask, words, 1 << 30, rows), count);
        for (size_t r = 0; r < count; r++)
            mask[(rows[r] - (1 << 30)) / 64] ^= UINT64_C(1) << rows[r] % 64;
        ck_assert_uint_eq(shared_bits(mask, mask, words), 0);
    }
}

static void expect_tally(Kernels kernels, size_t slots, size_t count, Random *random) {
    enum {
        WORDS = 72
    };
    uint64_t **vectors = TEST_ARRAY(uint64_t *, slots);
    for (size_t slot = 0; slot < slots; slot++) {
        vectors[slot] = random_bits(WORDS, densities[2 + slot % 3], random);
        vectors[slot][WORDS - 1] &= UINT64_MAX >> 1;
    }
    uint32_t *rows = TEST_ARRAY(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)random_below(random, 64 * WORDS - 1);
    Bands bands;
    MUST(bands_new(task, (const uint64_t *const *)vectors, slots, WORDS, &bands));
    uint64_t *counts = TEST_ARRAY(uint64_t, round_up(slots, STRIP_BYTES));
    for (size_t i = 0; i < 2 * bands.count; i++)
        kernels.tally(&bands.items[i / 2], rows, count, i % 2 * 40, counts + i / 2 * BAND_SLOTS);
    uint8_t weights[WEIGH_ROWS];
    for (size_t i = 0; i < WEIGH_ROWS; i++)
        weights[i] = count == WEIGH_ROWS ? UINT8_MAX : (uint8_t)random_next(random);
    for (size_t i = 0; i < bands.count; i++)
        kernels.weigh(&bands.items[i], rows, weights, MIN(count, WEIGH_ROWS), 20,
                      counts + i * BAND_SLOTS);
    bool same = true;
    for (size_t slot = 0; slot < round_up(slots, STRIP_BYTES); slot++) {
        uint64_t set = 0, weight = 0;
        for (size_t i = 0; i < count && slot < slots; i++) {
            set += bit_at(vectors[slot], rows[i]);
            weight += i < WEIGH_ROWS && bit_at(vectors[slot], rows[i]) ? weights[i] : 0;
        }
        same &= counts[slot] == set + (weight << 20) + (set << 40);
    }
    ck_assert(same);
}

START_TEST(tally_and_weigh_sum_each_slot_of_the_bands) {
    static const size_t slots[] = {9, 32, 33, 64, 70, 128, 129, 300};
    static const size_t counts[] = {0, 1, 15, 29, 30, 256, 1100};
    Random random = random_new(2, 0);
    for (size_t i = 0; i < COUNT_OF(slots) * COUNT_OF(counts); i++)
        expect_tally(kernels_at(_i), slots[i % COUNT_OF(slots)], counts[i % COUNT_OF(counts)],
                     &random);
}

START_TEST(locate_reads_cells_as_digits) {
    Random random = random_new(3, 0);
    Digit digits[] = {{.base = 3}, {.base = 255}, {.base = 200}};
    for (size_t i = 0; i < COUNT_OF(digits); i++) {
        uint8_t *cells = TEST_ARRAY(uint8_t, 205);
        for (size_t row = 0; row < 205; row++)
            cells[row] = (uint8_t)random_below(&random, digits[i].base);
        digits[i].cells = cells;
    }
    uint32_t places[200];
    kernels_at(_i).locate(digits, 3, 5, 200, places);
    bool same = true;
    for (size_t row = 5; row < 205; row++)
        same &= places[row - 5] ==
                (digits[0].cells[row] * 255U + digits[1].cells[row]) * 200 + digits[2].cells[row];
    ck_assert(same);
}

void add_tests(TCase *tests) {
    int end = (int)cpu_best() + 1;
    tcase_add_loop_test(tests, mark_sets_the_bits_of_a_state, 0, end);
    tcase_add_loop_test(tests, meet_and_cross_count_shared_bits, 0, end);
    tcase_add_loop_test(tests, list_gives_each_set_bit_once, CPU_PLAIN, end);
    tcase_add_loop_test(tests, tally_and_weigh_sum_each_slot_of_the_bands, CPU_PLAIN, end);
    tcase_add_loop_test(tests, locate_reads_cells_as_digits, CPU_PLAIN, end);
}
