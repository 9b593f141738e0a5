#include <math.h>
#include <string.h>

#include "core/count/distinct.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

static int compare_rows(const View *a, size_t i, const View *b, size_t j) {
    for (Node node = 0; node < a->names.count; node++) {
        const Variable *x = &a->variables[node], *y = &b->variables[node];
        int order =
            2 * (x->cells[i] - y->cells[j]) + variable_intervened(x, i) - variable_intervened(y, j);
        if (order)
            return order;
    }
    return 0;
}

static uint64_t weight_of(const View *view, const View *other, size_t row) {
    uint64_t weight = 0;
    for (size_t i = 0; i < view->rows; i++)
        weight += compare_rows(view, i, other, row) ? 0 : view_weight(view, i);
    return weight;
}

/* Long runs of rows that tie on their first words, and differ in a cell or two after that. */
static View nearly_equal_rows(uint32_t count, size_t rows, Random *random) {
    View view = awkward_view(count, rows, random);
    Variable *variables = TEST_ARRAY(Variable, count);
    for (Node node = 0; node < count; node++) {
        uint8_t *cells = TEST_ARRAY(uint8_t, rows);
        variables[node] = view.variables[node];
        variables[node].cells = cells;
        for (size_t row = 0; row < rows; row++) {
            cells[row] = view.variables[node].cells[random_below(random, count) < 2 ? row : 0];
            if (node % 3 == 0 && !random_below(random, 4 * (uint64_t)count))
                cells[row] = VIEW_MISSING;
            variables[node].missing += cells[row] == VIEW_MISSING;
        }
    }
    view.variables = variables;
    return view;
}

START_TEST(distinct_rows_rise_and_keep_their_weights) {
    Random random = random_new(1, (uint64_t)_i);
    View view = nearly_equal_rows(_i & 1 ? 70 : 3, 500, &random), distinct;
    if (_i & 2)
        view = view_with_weights(&view, 4, &random);
    if (_i & 4)
        view = view_with_interventions(&view, &random);
    Task threaded = task_with_threads(2);
    MUST(view_distinct(&threaded, &view, &distinct));
    ck_assert_uint_eq(distinct.total, view.total);
    size_t missing = 0;
    for (size_t row = 0; row < distinct.rows; row++) {
        ck_assert(row == 0 || compare_rows(&distinct, row - 1, &distinct, row) < 0);
        ck_assert(distinct.weights[row] > 0);
        ck_assert_uint_eq(distinct.weights[row], weight_of(&view, &distinct, row));
        missing += distinct.variables[0].cells[row] == VIEW_MISSING;
    }
    ck_assert_uint_eq(distinct.variables[0].missing, missing);
}

START_TEST(a_thin_sample_rounds_each_row_s_share) {
    Random random = random_new(2, 0);
    View view = awkward_view(4, 5000, &random), distinct, thin;
    MUST(view_distinct(task, &view, &distinct));
    MUST(view_thin(task, &distinct, 500, &thin));
    ck_assert(!thin.weights && thin.total == thin.rows);
    for (size_t row = 0; row < distinct.rows; row++)
        ck_assert(fabs((double)weight_of(&thin, &distinct, row) -
                       (double)weight_of(&view, &distinct, row) / 10) < 1);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, distinct_rows_rise_and_keep_their_weights, 0, 8);
    tcase_add_test(tests, a_thin_sample_rounds_each_row_s_share);
}
