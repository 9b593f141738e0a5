#include <math.h>

#include "core/count/cpu.h"
#include "core/score/scorer.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

static const ScoreSpec specs[] = {{&score_bic}, {&score_bdeu, 1},   {&score_k2},
                                  {&score_aic}, {&score_bdeu, 300}, {&score_qnml}};

static double dag_score(const View *view, ScoreSpec spec, const Graph *dag) {
    Score score;
    MUST(score_dag(task, view, spec, dag, &score));
    return score_to_double(score);
}

/* The expected values are bnlearn 5.1's. */
START_TEST(a_small_table_scores_as_in_bnlearn) {
    View view = FIXTURE_VIEW("010111011011", "101000100001");
    Graph dag = fixture_graph(2, "A>B");
    ck_assert_double_eq_tol(dag_score(&view, specs[0], &dag), -16.629031862746, 1e-10);
    ck_assert_double_eq_tol(dag_score(&view, specs[1], &dag), -17.347860885451, 1e-10);
    ck_assert_double_eq_tol(dag_score(&view, specs[2], &dag), -16.041905512600, 1e-10);
    ck_assert_double_eq_tol(dag_score(&view, specs[3], &dag), -15.901671888064, 1e-10);
    ck_assert_double_eq_tol(dag_score(&view, specs[5], &dag), -16.757177783459, 1e-10);
}

START_TEST(a_state_that_is_never_seen_still_counts) {
    View view = FIXTURE_VIEW("010111011011", "101000100001");
    Variable variables[] = {view.variables[0], view.variables[1]};
    variables[1].state_count = 3;
    view.variables = variables;
    Graph dag = fixture_graph(2, "A>B");
    ck_assert_double_eq_tol(dag_score(&view, specs[0], &dag), -16.629031862746 - log(12), 1e-10);
}

/* Column c holds bit c % 6 of the row's number, so each of the 64 rows is a cell of its own. */
static View wide_view(uint32_t variables, Graph *dag) {
    const char **columns = TEST_ARRAY(const char *, variables + 1);
    for (Node node = 0; node < variables; node++) {
        char *digits = TEST_ARRAY(char, 65);
        for (int row = 0; row < 64; row++)
            digits[row] = (char)('0' + (row >> node % 6 & 1));
        columns[node] = digits;
    }
    View view = fixture_view(columns);
    MUST(graph_init(task, dag, view.names));
    for (Node parent = 2; parent < variables; parent++)
        MUST(graph_set_link(task, dag, parent, 0, LINK_FORWARD));
    return view;
}

START_TEST(seventy_binary_parents_are_scored_from_the_cells_that_occur) {
    Graph dag;
    View view = wide_view(72, &dag);
    const double expected[] = {-0x1p70 * log(64) / 2, 64 * log(0.5), 64 * log(0.5), -0x1p70};
    Scorer *scorer;
    MUST(scorer_new(task, &view, specs[_i], &scorer));
    Score score;
    Score additions[72];
    MUST(scorer_family(task, scorer, 0, &dag.parents[0], &score));
    MUST(scorer_additions(task, scorer, 0, &dag.parents[0], additions));
    scorer_free(scorer);
    ck_assert_double_eq_tol(score_to_double(score) / expected[_i], 1, 1e-12);
    ck_assert(additions[0] == score);
}

START_TEST(what_cannot_be_scored_is_refused) {
    Graph dag;
    View view = wide_view(90, &dag);
    Score score;
    MUST_FAIL(score_dag(task, &view, specs[0], &dag, &score), LIMIT, "fewer parents");
    MUST_FAIL(score_dag(task, &view, (ScoreSpec){&score_bdeu, 0}, &dag, &score), INVALID, "ess");
    Scorer *scorer;
    view = FIXTURE_VIEW("010", "0?1");
    MUST_FAIL(scorer_new(task, &view, specs[0], &scorer), INVALID, "\"B\" is missing in 1");
    const ScoreRule *rule;
    MUST_FAIL(score_rule_find(task, "bde", &rule), INVALID, "bic, bdeu, k2, aic, qnml");
}

static View varied_view(int index, uint32_t variables, Random *random) {
    static const size_t row_counts[] = {0, 1, 90, 1000, 20000};
    View view = awkward_view(variables, row_counts[index % 5], random);
    if (index % 7 < 2)
        view = view_with_weights(&view, index % 7 ? 3 : index % 2 ? 1000 : 4000000000, random);
    return index % 11 < 3 ? view_with_interventions(&view, random) : view;
}

START_TEST(families_match_the_textbook_formulas) {
    Random random = random_new(1, (uint64_t)_i);
    View view = varied_view(_i, 8, &random);
    ScoreSpec spec = specs[_i / 5 % 5];
    Scorer *scorer;
    MUST(scorer_new(task, &view, spec, &scorer));
    for (Node child = 0; child < 8; child++) {
        NodeSet parents = random_nodes(8, 3, child, &random);
        Score score;
        MUST(scorer_family(task, scorer, child, &parents, &score));
        double expected = naive_family_score(&view, spec, child, &parents);
        ck_assert_double_eq_tol(score_to_double(score), expected,
                                1e-8 + 1e-13 * ((double)view.total + fabs(expected)));
    }
    scorer_free(scorer);
}

static void expect_batches(Scorer *scorer, Scorer *single, uint32_t variables, Node child,
                           NodeSet *parents) {
    Score *additions = TEST_ARRAY(Score, variables);
    Score *removals = TEST_ARRAY(Score, parents->count);
    MUST(scorer_additions(task, scorer, child, parents, additions));
    MUST(scorer_removals(task, scorer, child, parents, removals));
    for (Node x = 0, position = 0; x < variables; x++) {
        NodeSet changed;
        Score score;
        MUST(node_set_copy(task, parents, &changed));
        if (x != child)
            MUST(node_set_add(task, &changed, x));
        MUST(scorer_family(task, single, child, &changed, &score));
        ck_assert(additions[x] == score);
        if (!node_set_has(parents, x))
            continue;
        node_set_remove(&changed, x);
        MUST(scorer_family(task, single, child, &changed, &score));
        ck_assert(removals[position++] == score);
    }
}

/* Parent sets grow as in a search, so that cached counts are subtracted from. The two scorers
 * differ in their rows' order and their kernels, and one may have next to no cache. */
START_TEST(batches_equal_single_families_to_the_bit) {
    Random random = random_new(2, (uint64_t)_i);
    uint32_t variables = _i % 5 == 3 ? 90 : _i % 4 ? 14 : 4;
    View view = varied_view(_i, variables, &random);
    View shuffled = view_shuffled(&view, &random);
    Scorer *scorer;
    Scorer *single;
    MUST(scorer_new(task, &shuffled, specs[_i % 6], &single));
    Task limited = *task;
    limited.cpu_level = _i % 13 < 4 ? CPU_PLAIN : 0;
    limited.memory_limit = _i % 3 == 1 ? 1 << 20 : 0;
    MUST(scorer_new(&limited, &view, specs[_i % 6], &scorer));
    for (int trial = 0; trial < 2; trial++) {
        Node child = (Node)random_below(&random, variables);
        NodeSet parents = random_nodes(variables, trial ? 3 : 0, child, &random);
        for (int step = 0; step < 4; step++) {
            expect_batches(scorer, single, variables, child, &parents);
            Node next = (Node)random_below(&random, variables);
            if (next != child)
                MUST(node_set_add(task, &parents, next));
        }
    }
    scorer_free(scorer);
    scorer_free(single);
}

/* The second scorer's short table has the same counts, as weights. */
START_TEST(long_tables_are_counted_in_stretches) {
    enum {
        ROWS = 1024,
        VARIABLES = 12
    };
    size_t repeats = _i % 3 ? 70 : 127;
    Random random = random_new(4, (uint64_t)_i);
    View brief = awkward_view(VARIABLES, ROWS, &random);
    brief = view_with_interventions(&brief, &random);
    brief = _i % 2 ? view_with_weights(&brief, 5, &random) : brief;
    View lengthy = view_repeated(&brief, repeats);
    lengthy = view_shuffled(&lengthy, &random);
    uint64_t *weights = TEST_ARRAY(uint64_t, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        weights[row] = view_weight(&brief, row) * repeats;
    brief = (View){brief.names, brief.variables, ROWS, weights, lengthy.total};
    Scorer *scorer;
    Scorer *single;
    *task = task_with_threads(3);
    MUST(scorer_new(task, &lengthy, specs[_i], &scorer));
    MUST(scorer_new(task, &brief, specs[_i], &single));
    ck_assert(scorer_uses_threads(scorer) && !scorer_uses_threads(single));
    for (Node child = 0; child < 3; child++) {
        NodeSet parents = {0};
        for (Node next = 3 + child; next < VARIABLES; next += 2) {
            expect_batches(scorer, single, VARIABLES, child, &parents);
            MUST(node_set_add(task, &parents, next));
        }
    }
    scorer_free(scorer);
    scorer_free(single);
}

START_TEST(equivalent_dags_tie_to_the_bit) {
    Random random = random_new(3, (uint64_t)_i);
    Graph dag = fixture_graph(5, "A>B A>C B>C C>D B>D D>E");
    Graph same = fixture_graph(5, "E>D D>C D>B C>B C>A B>A");
    View view = fixture_sample(&dag, 4, 3000, &random);
    view = view_with_weights(&view, 4000000000, &random);
    Score scores[2];
    MUST(score_dag(task, &view, specs[_i], &dag, &scores[0]));
    MUST(score_dag(task, &view, specs[_i], &same, &scores[1]));
    ck_assert((scores[0] == scores[1]) == specs[_i].rule->equivalent);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_small_table_scores_as_in_bnlearn);
    tcase_add_test(tests, a_state_that_is_never_seen_still_counts);
    tcase_add_loop_test(tests, seventy_binary_parents_are_scored_from_the_cells_that_occur, 0, 4);
    tcase_add_test(tests, what_cannot_be_scored_is_refused);
    tcase_add_loop_test(tests, families_match_the_textbook_formulas, 0, 75);
    tcase_add_loop_test(tests, batches_equal_single_families_to_the_bit, 0, 90);
    tcase_add_loop_test(tests, long_tables_are_counted_in_stretches, 0, COUNT_OF(specs));
    tcase_add_loop_test(tests, equivalent_dags_tie_to_the_bit, 0, COUNT_OF(specs));
}
