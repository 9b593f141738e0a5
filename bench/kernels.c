/* The rate of each counting kernel, at each CPU level that this processor has, on data that fits
 * the first two caches. Prints Markdown.
 *
 * The bound beside a rate is the kernel's count of arithmetic instructions, run at the best rate
 * that this processor was measured to reach on independent ANDs and additions of that width. */
#include <stdio.h>
#include <time.h>

#include "core/base/random.h"
#include "core/count/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum {
    WORDS = LIST_BLOCK_WORDS,
    ROWS = 64 * WORDS,
    VECTORS = 12,
    NEAR_ROWS = 1020,
    MASKS = 64, /* too many for the branch predictor to learn */
    PEAK_ROUNDS = 1000,
    PEAK_CHAINS = 12,
};

typedef struct {
    _Alignas(64) uint64_t bits[VECTORS][WORDS];
    uint64_t sparse[MASKS][WORDS], both[WORDS], counts[BAND_SLOTS];
    uint8_t cells[ROWS], band[ROWS * 2 * STRIP_BYTES];
    uint32_t rows[ROWS + LIST_SLACK], near[NEAR_ROWS];
    size_t listed, turn;
    const uint64_t *vectors[VECTORS];
    const Kernels *kernels;
} Data;

/* Does some work, and returns how many units. */
typedef size_t Work(Data *data);

static size_t run_mark(Data *data) {
    data->kernels->mark(data->cells, 1, WORDS, data->both);
    return ROWS;
}

static size_t run_meet(Data *data) {
    data->kernels->meet(data->bits[0], data->bits[1], WORDS, data->both);
    return ROWS;
}

static size_t run_cross(Data *data) {
    data->kernels->cross(data->sparse[0], data->vectors, VECTORS, 0, WORDS, 0, data->counts);
    return (size_t)ROWS * VECTORS;
}

static size_t run_list(Data *data) {
    return data->listed =
               data->kernels->list(data->sparse[data->turn++ % MASKS], WORDS, 0, data->rows);
}

/* Any row will do as the blank one, since the sums are not read. */
static size_t tally_slots(Data *data, uint32_t slots) {
    data->kernels->tally(&(Band){data->band, slots / 8, 0, slots}, data->rows, data->listed, 0,
                         data->counts);
    return data->listed;
}

static size_t run_narrow_tally(Data *data) {
    return tally_slots(data, STRIP_SLOTS);
}

static size_t run_wide_tally(Data *data) {
    return tally_slots(data, BAND_SLOTS);
}

/* So few rows stay in the first cache, which leaves only the arithmetic. */
static size_t run_near_tally(Data *data) {
    data->kernels->tally(&(Band){data->band, STRIP_BYTES, 0, STRIP_SLOTS}, data->near, NEAR_ROWS, 0,
                         data->counts);
    return NEAR_ROWS;
}

static size_t run_weigh(Data *data) {
    data->kernels->weigh(&(Band){data->band, STRIP_BYTES, 0, STRIP_SLOTS}, data->rows, data->cells,
                         WEIGH_ROWS, 0, data->counts);
    return WEIGH_ROWS;
}

static size_t run_locate(Data *data) {
    Digit digits[] = {{data->cells, 3}, {data->band, 3}, {data->cells, 3}, {data->band, 3}};
    data->kernels->locate(digits, COUNT_OF(digits), 0, ROWS / 8, data->rows);
    return ROWS / 8 * COUNT_OF(digits);
}

#if defined(__x86_64__)
/* The empty asm keeps the compiler from folding the chains. */
#define DEFINE_PEAK(name, features, Vector)                                                        \
    __attribute__((target(features))) static size_t name(Data *data) {                             \
        Vector step = *(const Vector *)data->bits;                                                 \
        Vector chains[PEAK_CHAINS] = {0};                                                          \
        for (int round = 0; round < PEAK_ROUNDS; round++) {                                        \
            _Pragma("GCC unroll 12") for (int i = 0; i < PEAK_CHAINS; i++) {                       \
                chains[i] = i % 2 ? chains[i] + step : chains[i] & step;                           \
                __asm__ volatile("" : "+x"(chains[i]));                                            \
            }                                                                                      \
        }                                                                                          \
        return (size_t)PEAK_ROUNDS * PEAK_CHAINS;                                                  \
    }
DEFINE_PEAK(peak_avx2, "avx2", __m256i)
DEFINE_PEAK(peak_avx512, "avx512f", __m512i)
static Work *const peaks[CPU_AVX512 + 1] = {[CPU_AVX2] = peak_avx2, [CPU_AVX512] = peak_avx512};
#else
static Work *const peaks[CPU_AVX512 + 1] = {0};
#endif

static const struct {
    const char *name;
    Work *work;
    double instructions[CPU_AVX512 + 1]; /* for one row; 0 where arithmetic is not the limit */
} cases[] = {
    {"`mark`: a row of one state's bit vector", run_mark, {0}},
    {"`meet`: a row of an AND that is stored and counted",
     run_meet,
     {[CPU_AVX2] = 8.0 / 256, [CPU_AVX512] = 3.0 / 512}},
    {"`cross`: a row of one cell of a table",
     run_cross,
     {[CPU_AVX2] = 7.75 / 256, [CPU_AVX512] = 3.0 / 512}},
    {"`list`: a row of a mask that holds one in 16", run_list, {0}},
    {"`tally`: a listed row, for 128 states", run_narrow_tally, {[CPU_AVX2] = 114.0 / 30}},
    {"`tally`: a listed row, for 256 states", run_wide_tally, {[CPU_AVX2] = 99.0 / 15}},
    {"`tally`: the same for 128 states, from the first cache",
     run_near_tally,
     {[CPU_AVX2] = 114.0 / 30}},
    {"`weigh`: a listed row with a weight, for 128 states", run_weigh, {[CPU_AVX2] = 36.0 / 2}},
    {"`locate`: a cell of a histogram's row", run_locate, {[CPU_AVX2] = 3.0 / 8}},
};

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Units a nanosecond, in the best of several short runs. */
static double measure(Work *work, Data *data) {
    double best = 0;
    for (int run = 0; run < 40; run++) {
        size_t units = 0;
        double start = cpu_seconds();
        for (int i = 0; i < 500; i++)
            units += work(data);
        double rate = (double)units / (cpu_seconds() - start) * 1e-9;
        best = rate > best ? rate : best;
    }
    return best;
}

static void fill(Data *data) {
    Random random = random_new(1, 0);
    for (size_t i = 0; i < VECTORS; i++) {
        data->vectors[i] = data->bits[i];
        for (size_t w = 0; w < WORDS; w++)
            data->bits[i][w] = random_next(&random);
    }
    for (size_t row = 0; row < ROWS; row++) {
        data->cells[row] = (uint8_t)random_below(&random, 3);
        for (size_t i = 0; i < MASKS; i++)
            data->sparse[i][row / 64] |= (uint64_t)!random_below(&random, 16) << (row % 64);
    }
    for (size_t i = 0; i < NEAR_ROWS; i++)
        data->near[i] = (uint32_t)random_below(&random, NEAR_ROWS);
    for (size_t i = 0; i < sizeof data->band; i++)
        data->band[i] = (uint8_t)random_next(&random);
}

int main(void) {
    static Data data;
    fill(&data);
    puts("| level | kernel and its unit | billions a second | bound | share of the bound |");
    puts("| --- | --- | --- | --- | --- |");
    for (CpuLevel level = CPU_PLAIN; level <= cpu_best(); level++) {
        data.kernels = kernels_for(level);
        double peak = peaks[level] ? measure(peaks[level], &data) : 0;
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            double rate = measure(cases[i].work, &data);
            printf("| %s | %s | %.3g |", cpu_level_name(level), cases[i].name, rate);
            if (cases[i].instructions[level] > 0) {
                double bound = peak / cases[i].instructions[level];
                printf(" %.3g | %.0f%% |\n", bound, 100 * rate / bound);
            } else {
                puts(" | |");
            }
        }
    }
    return 0;
}
