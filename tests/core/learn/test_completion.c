#include <math.h>

#include "core/count/distinct.h"
#include "core/graph/compare.h"
#include "core/learn/completion.h"
#include "core/network/fit.h"
#include "core/network/imputation.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/tables.h"

static View completed(Task *owner, const View *view, uint64_t seed) {
    View result;
    MUST(view_complete(owner, view, seed, &result));
    return result;
}

/* Row for row, leaving weights aside. */
static bool same_rows(const View *a, const View *b) {
    size_t i = 0, j = 0;
    for (uint64_t used_a = 0, used_b = 0; i < a->rows && j < b->rows;) {
        for (Node node = 0; node < a->names.count; node++)
            if (a->variables[node].cells[i] != b->variables[node].cells[j] ||
                variable_intervened(&a->variables[node], i) !=
                    variable_intervened(&b->variables[node], j))
                return false;
        used_a = (used_a + 1) % view_weight(a, i);
        used_b = (used_b + 1) % view_weight(b, j);
        i += !used_a;
        j += !used_b;
    }
    return i == a->rows && j == b->rows;
}

static View blanked_sample(uint32_t variables, size_t rows, double share, Random *random) {
    Graph truth = fixture_random_dag(variables, 3 * variables / 2, random);
    View whole = fixture_sample(&truth, 4, rows, random);
    return fixture_blank(&whole, share, random);
}

START_TEST(only_the_seed_changes_the_rows) {
    Random random = random_new(1, 0);
    View view = blanked_sample(10, 600, 0.3, &random);
    view = view_with_interventions(&view, &random);
    View shuffled = view_shuffled(&view, &random);
    Task parallel = task_with_threads(3);
    View first = completed(task, &view, 1), second = completed(&parallel, &shuffled, 1);
    View third = completed(task, &view, 2);
    ck_assert(same_rows(&first, &second));
    ck_assert(!same_rows(&first, &third));
}

START_TEST(weights_equal_repeats) {
    Random random = random_new(2, 0);
    View view = blanked_sample(9, 300, 0.3, &random), repeated = view_repeated(&view, 3);
    uint64_t *weights = TEST_ARRAY(uint64_t, view.rows);
    for (size_t row = 0; row < view.rows; row++)
        weights[row] = 3;
    view.weights = weights;
    view.total *= 3;
    View first = completed(task, &view, 0), second = completed(task, &repeated, 0);
    ck_assert(same_rows(&first, &second));
}

START_TEST(filled_cells_stay_and_empty_rows_and_columns_say_nothing) {
    View view = FIXTURE_VIEW("012?3", "1?0?1", "?????"), result = completed(task, &view, 0);
    ck_assert_uint_eq(result.total, 4);
    ck_assert(!view_has_missing(&result));
    ck_assert_uint_eq(result.variables[2].state_count, 1);
    const uint64_t *counts = naive_table(&result, (Node[]){0, 1, 2}, 3, NULL);
    ck_assert(counts[1] == 1 && counts[2] + counts[3] == 1 && counts[4] == 1 && counts[7] == 1);
    View blank = FIXTURE_VIEW("??", "??");
    ck_assert_uint_eq(completed(task, &blank, 0).total, 0);
}

/* B is missing far more often where A is 1, so the complete rows misstate how common B is. */
START_TEST(heavy_rows_are_shared_out_by_what_the_rest_of_them_says) {
    static const uint64_t weights[] = {810000000, 90000000,  100000000,
                                       80000000,  320000000, 600000000};
    View view = FIXTURE_VIEW("000111", "01?01?");
    view.weights = weights;
    view.total = 2000000000;
    View result = completed(task, &view, 0);
    const uint64_t *counts = naive_table(&result, (Node[]){0, 1}, 2, NULL);
    const double expected[] = {0.9e9, 0.1e9, 0.2e9, 0.8e9};
    ck_assert_uint_eq(result.total, view.total);
    ck_assert_uint_le(result.rows, 8);
    for (size_t i = 0; i < 4; i++)
        ck_assert_double_eq_tol((double)counts[i], expected[i], 5e6);
}

/* Each row could be filled in thousands of ways. The sample that stands for them keeps their
 * shares.
 */
START_TEST(huge_weights_do_not_multiply_the_rows) {
    View view = FIXTURE_VIEW("0011", "012?", "012?", "012?", "012?", "012?", "012?", "012?", "012?",
                             "012?", "012?", "012?");
    view.weights = (uint64_t[]){1000000000000, 2000000000000, 3000000000000, 4000000000000};
    view.total = 10000000000000;
    View result = completed(task, &view, 0);
    ck_assert_uint_le(result.rows, 20000);
    ck_assert(result.total > 20000 && result.total < 50000);
    double ones = (double)naive_table(&result, (Node[]){0}, 1, NULL)[1];
    ck_assert_double_eq_tol(ones / (double)result.total, 0.7, 1e-4);
}

/* Rows drawn from a network, blanked, and filled from that network are again drawn from it. */
START_TEST(drawn_cells_keep_the_networks_tables) {
    Random random = random_new(3, 0);
    Graph truth = fixture_random_dag(12, 18, &random);
    View whole = fixture_sample(&truth, 4, 8000, &random), filled;
    View view = fixture_blank(&whole, 0.5, &random);
    Network network;
    MUST(network_fit(task, &whole, &truth, (FitSpec){1}, &network, &(FitReport){0}));
    MUST(view_distinct(task, &view, &view));
    MUST(network_impute(task, &network, &view, 0, &filled));
    for (Node u = 0; u < 12; u++)
        for (Node v = 0; v < u; v++) {
            const Node pair[] = {u, v};
            const uint64_t *before = naive_table(&whole, pair, 2, NULL);
            const uint64_t *after = naive_table(&filled, pair, 2, NULL);
            for (size_t i = 0; i < (size_t)table_size(&whole, pair, 2); i++)
                ck_assert_double_eq_tol((double)after[i], (double)before[i],
                                        5 * sqrt((double)before[i]) + 10);
        }
}

static size_t errors(const LearnResult *result, const Graph *truth) {
    EdgeList difference;
    MUST(graph_class_difference(task, &result->dag, truth, &difference));
    return difference.count;
}

/* One row in forty is complete. */
START_TEST(a_tenth_of_35_columns_blank_still_gives_a_good_graph) {
    Random random = random_new(4, 0);
    Graph truth = fixture_random_dag(35, 45, &random);
    View whole = fixture_sample(&truth, 3, 2000, &random),
         view = fixture_blank(&whole, 0.1, &random);
    LearnResult with_all = learned(algorithm_named("auto"), &whole, NULL);
    LearnResult result = learned(algorithm_named("auto"), &view, NULL);
    ck_assert_str_eq(result.used.method, "structural_em");
    ck_assert_uint_eq(result.used.rows, 2000);
    ck_assert_uint_le(errors(&result, &truth), errors(&with_all, &truth) + 8);
    ck_assert_uint_le(errors(&result, &truth), 15);
}

/* Cells that were filled carelessly would leave A and C dependent given B. */
START_TEST(a_half_blank_link_of_a_chain_brings_no_false_edge) {
    Random random = random_new(5, 0);
    Graph truth = fixture_graph(3, "A>B B>C");
    View view = fixture_sample(&truth, 3, 20000, &random),
         blanked = fixture_blank(&view, 0.5, &random);
    view.variables = (Variable[]){view.variables[0], blanked.variables[1], view.variables[2]};
    const char *const searches[] = {"auto", "exact", "hc", "tabu", "ges", "framework", "chow_liu"};
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        LearnResult result = learned(algorithm_named(searches[i]), &view, NULL);
        ck_assert_msg(errors(&result, &truth) == 0, "%s", searches[i]);
    }
}

/* Cells drawn without edges would drown the 1,000 that are there. */
START_TEST(a_nearly_empty_hub_keeps_its_edges) {
    Random random = random_new(6, 0);
    Graph truth = fixture_graph(6, "A>B A>C A>D A>E A>F");
    View view = fixture_sample(&truth, 3, 20000, &random),
         blanked = fixture_blank(&view, 0.95, &random);
    Variable variables[6];
    view.variables = memcpy(variables, view.variables, sizeof variables);
    variables[0] = blanked.variables[0];
    LearnResult result = learned(algorithm_named("auto"), &view, NULL);
    ck_assert_uint_eq(errors(&result, &truth), 0);
}

/* A is mostly blank where B is 1. Its share of 1s is a half, and 0.28 in the rows that hold it. */
START_TEST(rounds_go_on_until_the_tables_settle) {
    static const uint64_t weights[] = {450000, 50000, 15000, 135000, 350000};
    View view = FIXTURE_VIEW("0101?", "00111");
    view.weights = weights;
    view.total = 1000000;
    View result = completed(task, &view, 0);
    ck_assert_double_eq_tol((double)naive_table(&result, (Node[]){0}, 1, NULL)[1], 500000, 2000);
}

/* The second column is a copy of the first, with blanks. Past the tenth they are constant,
 * which is quicker. */
static View table_with_a_copy(uint32_t columns) {
    Random random = random_new(7, 0);
    Graph apart = fixture_random_dag(columns, 0, &random);
    View view = fixture_sample(&apart, 2, 300, &random);
    Variable *variables = arena_take(task->arena, columns, sizeof *variables);
    ck_assert_ptr_nonnull(variables);
    view.variables = memcpy(variables, view.variables, columns * sizeof *variables);
    variables[1] = fixture_blank(&view, 0.1, &random).variables[0];
    static const uint8_t constant[300];
    for (uint32_t v = 10; v < columns; v++)
        variables[v] = (Variable){1, variables[v].states, .cells = constant};
    return view;
}

/* Tables of all pairs would take 16 bytes for each. */
START_TEST(a_table_too_wide_for_pc_is_filled_all_the_same) {
    View view = table_with_a_copy(2049);
    Task small = *task;
    small.memory_limit = (size_t)15 * 2049 * 2049;
    View result = completed(&small, &view, 0);
    const uint64_t *counts = naive_table(&result, (Node[]){0, 1}, 2, NULL);
    ck_assert_uint_ge(counts[0] + counts[3], 297);
}

START_TEST(a_memory_limit_refuses_a_filling_rather_than_change_it) {
    View view = table_with_a_copy(200);
    Task small = *task;
    small.memory_limit = (size_t)15 * 200 * 200;
    ck_assert_int_eq(view_complete(&small, &view, 0, &(View){0}), STATUS_LIMIT);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_table_too_wide_for_pc_is_filled_all_the_same);
    tcase_add_test(tests, a_memory_limit_refuses_a_filling_rather_than_change_it);
    tcase_add_test(tests, huge_weights_do_not_multiply_the_rows);
    tcase_add_test(tests, a_nearly_empty_hub_keeps_its_edges);
    tcase_add_test(tests, rounds_go_on_until_the_tables_settle);
    tcase_add_test(tests, only_the_seed_changes_the_rows);
    tcase_add_test(tests, weights_equal_repeats);
    tcase_add_test(tests, filled_cells_stay_and_empty_rows_and_columns_say_nothing);
    tcase_add_test(tests, heavy_rows_are_shared_out_by_what_the_rest_of_them_says);
    tcase_add_test(tests, drawn_cells_keep_the_networks_tables);
    tcase_add_test(tests, a_tenth_of_35_columns_blank_still_gives_a_good_graph);
    tcase_add_test(tests, a_half_blank_link_of_a_chain_brings_no_false_edge);
}
