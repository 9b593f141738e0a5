#include <math.h>

#include "core/score/score.h"
#include "tests/support/harness.h"

/* The scores were computed with mpmath at 50 digits. */
static const struct {
    double prior;
    uint64_t n;
    int64_t whole;
    double fraction;
} cells[] = {
    {0, 1, 0, 0.0000000000000},
    {0, 65535, 726805, 0.4076555656870},
    {0, 65536, 726817, 0.4980028252128},
    {0, 3000000001, 65465634399, 0.6654406684527},
    {0, 6442450943, 145510323692, 0.2437902226220},
    {1e-200, 7, -454, 0.0622326132010},
    {0.125, 1, -3, 0.9205584583202},
    {0.125, 65535, 661265, 0.1482988171735},
    {0.125, 65536, 661276, 0.2386403546031},
    {1, 5000000000, 106663518758, 0.9878480617250},
    {1e-09, 9999999999, 220258509245, 0.0614647268581},
    {15.5, 100000, 1051439, 0.6235275666345},
    {16, 1, 2, 0.7725887222398},
    {1e+09, 3, 62, 0.1697975138392},
    {250, 4000000000, 84438245180, 0.9956519590125},
};

START_TEST(cells_score_to_a_billionth_at_counts_of_billions) {
    Score score = cell_score(cells[_i].prior, cells[_i].n);
    ck_assert_double_eq_tol(score_to_double(score - cells[_i].whole * SCORE_ONE),
                            cells[_i].fraction, 1e-9);
    CellTable table;
    MUST(cell_table_init(task, &table, cells[_i].prior, cells[_i].n));
    ck_assert(cell_table_get(&table, cells[_i].n) == score);
    ck_assert(cell_table_get(&table, cells[_i].n) == score && cell_table_get(&table, 0) == 0);
}

/* log C by its definition, one cell at a time: the sum over how many rows the new cell takes. */
static double naive_regret(unsigned rows, unsigned cell_count) {
    double *sums = TEST_ARRAY(double, rows + 1);
    double *shares = TEST_ARRAY(double, rows + 1); /* log (n^n / n!) */
    for (unsigned n = 0; n <= rows; n++) {
        sums[n] = 1;
        shares[n] = n * log(fmax(n, 1)) - lgamma(n + 1);
    }
    for (unsigned cell = 1; cell < cell_count; cell++)
        for (unsigned n = rows; n > 0; n--)
            for (unsigned taken = 1; taken <= n; taken++)
                sums[n] += exp(shares[taken] + shares[n - taken] - shares[n]) * sums[n - taken];
    return log(sums[rows]);
}

static double regret(uint64_t rows, double cell_count) {
    return score_qnml.form(&(TermShape){.cells = cell_count, .rows = rows}).penalty;
}

START_TEST(the_regret_is_exact_up_to_a_hundred_cells_and_close_after) {
    static const unsigned cases[][2] = {{1, 5}, {12, 1}, {12, 4}, {60, 100}, {999, 3}, {1000, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_double_eq_tol(regret(cases[i][0], cases[i][1]),
                                naive_regret(cases[i][0], cases[i][1]), 1e-9);
    ck_assert_double_eq_tol(regret(200, 101), naive_regret(200, 101), 2e-3);
    ck_assert_double_eq_tol(regret(5000, 500), 876.6374155814, 1e-9); /* bnlearn 5.1 */
    /* With far more cells than rows, nearly every way to fill them has likelihood rows^-rows. */
    ck_assert_double_eq_tol(regret(10, 1e30), 10 * log(1e29), 1e-9);
    ck_assert_double_eq_tol(regret(1000000000000, 101) - regret(1000000000000, 100),
                            regret(1000000000000, 100) - regret(1000000000000, 99), 0.01);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, cells_score_to_a_billionth_at_counts_of_billions, 0,
                        COUNT_OF(cells));
    tcase_add_test(tests, the_regret_is_exact_up_to_a_hundred_cells_and_close_after);
}
