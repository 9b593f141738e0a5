/* What holds for every row of the table of algorithms. */
#include <string.h>

#include "core/graph/order.h"
#include "core/graph/pog.h"
#include "core/score/scorer.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/tables.h"

static const ScoreRule *const rules[] = {&score_bic, &score_bdeu, &score_k2,
                                         &score_aic, &score_qnml, &score_adaptive};

/* A and B depend on each other, and C is exactly independent of both. */
static View pair_and_stranger(void) {
    static const uint64_t weights[] = {90, 10, 10, 90, 90, 10, 10, 90};
    View view = FIXTURE_VIEW("00110011", "01010101", "00001111");
    view.weights = weights;
    view.total = 400;
    return view;
}

static void expect_graph(const Graph *graph, const char *edges) {
    Graph expected = fixture_graph(graph->names.count, edges);
    ck_assert_msg(graph_equal(graph, &expected), "the graph is not \"%s\"", edges);
}

static void expect_pog(const Algorithm *algorithm, const char *required, const char *forbidden,
                       const char *pog) {
    View view = pair_and_stranger();
    LearnResult result = learned(algorithm, &view, knowledge_from(view.names, required, forbidden));
    expect_graph(&result.pog, pog);
}

START_TEST(an_independent_column_has_no_edge) {
    expect_pog(&learn_algorithms[_i], "", "", "A-B");
}

START_TEST(a_required_edge_between_independent_variables_is_there_and_directed) {
    View view = pair_and_stranger();
    LearnResult result =
        learned(&learn_algorithms[_i], &view, knowledge_from(view.names, "B>C", ""));
    ck_assert_int_eq(graph_link(&result.pog, 1, 2), LINK_FORWARD);
    ck_assert(graph_adjacent(&result.pog, 0, 1) && !graph_adjacent(&result.pog, 0, 2));
}

START_TEST(a_forbidden_direction_leaves_the_other) {
    expect_pog(&learn_algorithms[_i], "", "A>B", "B>A");
    expect_pog(&learn_algorithms[_i], "", "B>A", "A>B");
}

START_TEST(without_a_legal_move_the_required_edges_stand_alone) {
    expect_pog(&learn_algorithms[_i], "C>A", "A>B B>A B>C C>B", "C>A");
}

/* With further states that are declared and never seen, and without. */
START_TEST(a_constant_column_has_no_edge_under_any_score) {
    const Algorithm *algorithm = &learn_algorithms[_i];
    Random random = random_new(1, 0);
    Graph truth = fixture_graph(5, "A>B B>C");
    View view = fixture_sample(&truth, 3, 60, &random);
    Variable variables[5];
    memcpy(variables, view.variables, sizeof variables);
    variables[3].cells = variables[4].cells = TEST_ARRAY(uint8_t, view.rows);
    variables[4].state_count = 1;
    view.variables = variables;
    LearnProblem problem = learn_problem(algorithm, &view, knowledge_from(view.names, "", ""));
    for (size_t i = 0; i <= COUNT_OF(rules); i++) {
        LearnResult result;
        MUST(learn_run(task, algorithm, &problem, &result));
        for (Node node = 3; node < 5; node++)
            ck_assert_uint_eq(result.dag.parents[node].count + result.dag.children[node].count, 0);
        problem.score = (ScoreSpec){rules[i % COUNT_OF(rules)], 50};
    }
}

static Bits admitted_consensus(const Knowledge *knowledge, const Graph *dag) {
    Graph class;
    MUST(pog_of_dag(task, dag, &class));
    BitsList dags = brute_extensions(bits_of_graph(&class));
    size_t kept = 0;
    for (size_t i = 0; i < dags.count; i++) {
        Graph member = graph_of_bits(dags.items[i], dag->names.count);
        if (knowledge_admits(knowledge, &member))
            dags.items[kept++] = dags.items[i];
    }
    dags.count = kept;
    return brute_consensus(dags);
}

START_TEST(knowledge_that_the_rows_contradict_is_obeyed_and_shown) {
    const Algorithm *algorithm = &learn_algorithms[_i];
    for (uint32_t seed = 0; seed < 30; seed++) {
        Random random = random_new(seed, 1);
        Graph truth = fixture_random_dag(7, 10, &random), other = fixture_random_dag(7, 5, &random);
        View view = fixture_sample(&truth, 3, 400, &random);
        LearnProblem problem = learn_problem(algorithm, &view, knowledge_true_of(&other, &random));
        problem.score.rule = rules[seed % COUNT_OF(rules)];
        LearnResult result;
        MUST(learn_run(task, algorithm, &problem, &result));
        MUST(graph_require_dag(task, &result.dag));
        ck_assert(knowledge_admits(problem.knowledge, &result.dag));
        ck_assert(bits_of_graph(&result.pog) == admitted_consensus(problem.knowledge, &result.dag));
        Score score;
        MUST(score_dag(task, &view, problem.score, &result.dag, &score));
        ck_assert(result.score == score);
    }
}

START_TEST(neither_threads_nor_the_order_of_rows_change_the_result) {
    const Algorithm *algorithm = &learn_algorithms[_i];
    Task threaded = task_with_threads(8);
    for (uint32_t seed = 0; seed < 3; seed++) {
        Random random = random_new(seed, 2);
        Graph truth = fixture_random_dag(11, 18, &random);
        View view = fixture_sample(&truth, 3, 700, &random);
        view = seed == 1 ? view_with_weights(&view, 5, &random) : view;
        view = seed == 2 ? fixture_blank(&view, 0.1, &random) : view;
        View shuffled = view_shuffled(&view, &random);
        LearnResult first = learned(algorithm, &view, NULL), second;
        LearnProblem problem =
            learn_problem(algorithm, &shuffled, knowledge_from(view.names, "", ""));
        MUST(learn_run(&threaded, algorithm, &problem, &second));
        ck_assert(graph_equal(&first.dag, &second.dag) && graph_equal(&first.pog, &second.pog));
        ck_assert(first.score == second.score && first.used.rows == second.used.rows);
        ck_assert_int_eq(strcmp(first.used.method, "complete") != 0, seed == 2);
    }
}

START_TEST(awkward_tables_give_a_dag) {
    for (uint32_t seed = 0; seed < 12; seed++) {
        Random random = random_new(seed, 3);
        View view = awkward_view(1 + seed % 6, seed < 3 ? 1 + seed : 150, &random);
        view = seed % 4 == 3 ? fixture_blank(&view, 0.4, &random) : view;
        LearnResult result = learned(&learn_algorithms[_i], &view, NULL);
        MUST(graph_require_dag(task, &result.dag));
    }
}

/* In the last four rows A was set by intervention and B followed it, so A is the cause. */
START_TEST(experiments_direct_an_edge_or_are_refused_by_name) {
    const Algorithm *algorithm = &learn_algorithms[_i];
    View view = pair_and_stranger();
    Variable variables[3];
    memcpy(variables, view.variables, sizeof variables);
    variables[0].intervened = &(uint64_t){0xF0};
    variables[2].cells = TEST_ARRAY(uint8_t, view.rows);
    view.variables = variables;
    LearnProblem problem = learn_problem(algorithm, &view, knowledge_from(view.names, "", ""));
    LearnResult result;
    if (algorithm->searches_dags) {
        MUST(learn_run(task, algorithm, &problem, &result));
        expect_graph(&result.pog, "A>B");
        return;
    }
    MUST_FAIL(learn_run(task, algorithm, &problem, &result), INVALID, "set \"A\" by intervention");
    ck_assert(strstr(task->error->message, algorithm->name) == task->error->message);
}

START_TEST(a_search_can_be_stopped) {
    const Algorithm *algorithm = &learn_algorithms[_i];
    View view = pair_and_stranger();
    LearnProblem problem = learn_problem(algorithm, &view, knowledge_from(view.names, "", ""));
    Task stopped = *task;
    stopped.control = &(Control){STATUS_CANCELLED};
    MUST_FAIL(learn_run(&stopped, algorithm, &problem, &(LearnResult){0}), CANCELLED, "cancelled");
}

START_TEST(a_start_graph_is_fitted_to_the_knowledge_or_refused) {
    View view = pair_and_stranger();
    LearnProblem problem = {.view = &view, .knowledge = knowledge_from(view.names, "B>C", "B>A")};
    Graph open = fixture_graph(3, "A-B"), banned = fixture_graph(3, "B>A");
    Graph cyclic = fixture_graph(3, "A>B C>A");
    MUST(learn_set_start(task, &problem, &open));
    expect_graph(problem.start, "A>B B>C");
    MUST_FAIL(learn_set_start(task, &problem, &banned), INVALID, "\"B\" -> \"A\"");
    MUST_FAIL(learn_set_start(task, &problem, &cyclic), INVALID, "cycle");
}

void add_tests(TCase *tests) {
    int count = 0;
    while (learn_algorithms[count].name)
        count++;
    tcase_add_loop_test(tests, an_independent_column_has_no_edge, 0, count);
    tcase_add_loop_test(tests, a_required_edge_between_independent_variables_is_there_and_directed,
                        0, count);
    tcase_add_loop_test(tests, a_forbidden_direction_leaves_the_other, 0, count);
    tcase_add_loop_test(tests, without_a_legal_move_the_required_edges_stand_alone, 0, count);
    tcase_add_loop_test(tests, a_constant_column_has_no_edge_under_any_score, 0, count);
    tcase_add_loop_test(tests, knowledge_that_the_rows_contradict_is_obeyed_and_shown, 0, count);
    tcase_add_loop_test(tests, neither_threads_nor_the_order_of_rows_change_the_result, 0, count);
    tcase_add_loop_test(tests, awkward_tables_give_a_dag, 0, count);
    tcase_add_loop_test(tests, experiments_direct_an_edge_or_are_refused_by_name, 0, count);
    tcase_add_loop_test(tests, a_search_can_be_stopped, 0, count);
    tcase_add_test(tests, a_start_graph_is_fitted_to_the_knowledge_or_refused);
}
