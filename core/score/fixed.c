#include "core/score/fixed.h"

#include <math.h>

enum {
    CELL_TABLE_SIZE = 1 << 13,
    /* From here a double's last bit in n log n is worth more than 1e-10. */
    LARGE_COUNT = 1 << 16,
    /* From here four terms of Stirling's series are good to 1e-14. */
    STIRLING_FROM = 16,
    LOG_BITS = 66,
};

double score_to_double(Score score) {
    return (double)score / (double)SCORE_ONE;
}

Score score_from_double(double value) {
    double units = value * (double)SCORE_ONE;
    return fabs(units) < 0x1p62 ? llrint(units) : (Score)units;
}

static uint64_t high_product(uint64_t a, uint64_t b) {
    return (uint64_t)((__uint128_t)a * b >> 64);
}

/* atanh s, for s up to 1/5, both in units of 2^-LOG_BITS. The series' first two terms need whole
 * numbers, and a double holds the rest. */
static uint64_t precise_atanh(uint64_t s) {
    static const double inverses[] = {1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13, 1.0 / 15,
                                      1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27};
    uint64_t square = high_product(s, s), cube = high_product(s, square); /* 2^-68 and 2^-70 */
    double v = (double)(int64_t)(square / 2) * 0x1p-67, rest = 0;
    for (size_t i = COUNT_OF(inverses); i > 0; i -= 2)
        rest = rest * (v * v) + (inverses[i - 2] + inverses[i - 1] * v);
    return s + (cube + 24) / 48 +
           (uint64_t)(int64_t)((double)(int64_t)(cube / 16) * v * rest + 0.5);
}

/* log n in units of 2^-LOG_BITS. With p a power of two near n, it is
 * log p + 2 atanh((n - p) / (n + p)). */
static Score precise_log(uint64_t n) {
    const Score log_two = (Score)0x2C5 << 64 | 0xC85FDF473DE6AF28; /* with 8 more bits */
    int exponent = 63 - __builtin_clzll(n + n / 3);
    uint64_t power = UINT64_C(1) << exponent, distance = n < power ? power - n : n - power;
    __uint128_t scaled = ((__uint128_t)distance << LOG_BITS) + (n + power) / 2;
    Score rest = 2 * (Score)precise_atanh((uint64_t)(scaled / (n + power)));
    return ((exponent * log_two + 128) >> 8) + (n < power ? -rest : rest);
}

static Score n_log_n(uint64_t n) {
    if (n < LARGE_COUNT)
        return n ? score_from_double((double)n * log((double)n)) : 0;
    return (Score)n * precise_log(n) >> (LOG_BITS - SCORE_BITS);
}

/* The plain lgamma writes a global. */
static double log_gamma(double x) {
    int sign;
    return lgamma_r(x, &sign);
}

/* log Gamma(x) - ((x - 1/2) log x - x + log(2 pi) / 2) */
static double stirling_rest(double x) {
    double square = 1 / (x * x);
    return (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260 - square / 1680))) / x;
}

Score cell_score(double prior, uint64_t n) {
    if (prior == 0 || n == 0)
        return n_log_n(n);
    double count = (double)n;
    if (prior < STIRLING_FROM && n < LARGE_COUNT)
        return score_from_double(log_gamma(prior + count) - log_gamma(prior));
    /* Stirling's series with n log n - n taken out, so that what is left is small. */
    double rest = count * log1p(prior / count) + stirling_rest(prior + count);
    if (prior < STIRLING_FROM)
        rest += (prior - 0.5) * log(prior + count) - prior + log(2 * M_PI) / 2 - log_gamma(prior);
    else
        rest += (prior - 0.5) * log1p(count / prior) - stirling_rest(prior);
    return n_log_n(n) - (Score)n * SCORE_ONE + score_from_double(rest);
}

Status cell_table_init(Task *task, CellTable *table, double prior, uint64_t total) {
    *table = (CellTable){prior, total < CELL_TABLE_SIZE ? total + 1 : CELL_TABLE_SIZE};
    ALLOC(task, table->known, table->size);
    return STATUS_OK;
}

Score cell_table_fill(const CellTable *table, uint64_t n) {
    Score score = cell_score(table->prior, n);
    if (n < table->size)
        atomic_store_explicit(&table->known[n], (int64_t)score + 1, memory_order_relaxed);
    return score;
}
