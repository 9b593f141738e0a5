#include "core/count/distinct.h"
#include "core/graph/pog.h"
#include "core/learn/exact.h"
#include "core/learn/order_search.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/objectives.h"
#include "tests/support/tables.h"

static Optima searched(Task *owner, const Objective *objective, OrderSearch settings) {
    Optima optima;
    MUST(order_search(owner, objective, settings, &optima));
    return optima;
}

static bool equivalent(const Graph *a, const Graph *b) {
    Graph first, second;
    MUST(pog_of_dag(task, a, &first));
    MUST(pog_of_dag(task, b, &second));
    return graph_equal(&first, &second);
}

START_TEST(small_problems_nearly_always_end_at_the_proven_optimum) {
    unsigned misses = 0;
    for (uint64_t seed = 0; seed < 90; seed++) {
        Objective objective = random_objective(8, seed);
        ScoredDag best, found = searched(task, &objective, (OrderSearch){seed, 1, 1}).items[0];
        MUST(exact_search(task, &objective, &best));
        expect_sound(&objective, &found);
        ck_assert(found.score <= best.score);
        misses += found.score < best.score;
        scorer_free(objective.scorer);
    }

    ck_assert_uint_le(misses, 4);
}

START_TEST(the_optima_are_sound_distinct_and_best_first) {
    size_t total = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        Objective objective = random_objective(12, seed);
        Optima optima = searched(task, &objective, (OrderSearch){seed, 0.5, .keep = 6});
        ck_assert_uint_le(optima.count, 6);
        for (const ScoredDag *a = optima.items; a < optima.items + optima.count; a++, total++) {
            expect_sound(&objective, a);
            for (const ScoredDag *b = optima.items; b < a; b++)
                ck_assert(b->score > a->score ||
                          (b->score == a->score && !equivalent(&a->dag, &b->dag)));
        }
        scorer_free(objective.scorer);
    }
    ck_assert_uint_gt(total, 24);
}

/* So little memory makes the search forget its families between rounds. */
START_TEST(neither_threads_nor_memory_change_the_optima) {
    Task other = task_with_threads(4);
    other.memory_limit = 1 << 20;
    for (uint64_t seed = 0; seed < 6; seed++) {
        Objective objective = random_objective(12, seed);
        OrderSearch settings = {seed, 1, 1, .keep = 3};
        Optima alone = searched(task, &objective, settings);
        Optima together = searched(&other, &objective, settings);
        ck_assert_uint_eq(alone.count, together.count);
        for (size_t i = 0; i < alone.count; i++)
            ck_assert(graph_equal(&alone.items[i].dag, &together.items[i].dag));
        scorer_free(objective.scorer);
    }
}

START_TEST(a_start_is_never_worsened_and_yields_to_the_knowledge) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        Objective objective = random_objective(7, seed);
        ScoredDag best;
        MUST(exact_search(task, &objective, &best));
        ck_assert(searched(task, &objective, (OrderSearch){.start = &best.dag}).items[0].score ==
                  best.score);
        Random random = random_new(seed, 1);
        Graph stranger = fixture_random_dag(7, 12, &random);
        expect_sound(&objective,
                     searched(task, &objective, (OrderSearch){.start = &stranger}).items);
        scorer_free(objective.scorer);
    }
}

/* Independent coins, but `child` is the XOR of `a` and `b`, nine times in ten. */
static View xor_view(uint32_t variables, Node a, Node b, Node child) {
    const size_t rows = 600;
    Random random = random_new(3, 0);
    char **columns = TEST_ARRAY(char *, variables + 1);
    for (Node node = 0; node < variables; node++) {
        columns[node] = TEST_ARRAY(char, rows + 1);
        for (size_t row = 0; row < rows; row++)
            columns[node][row] = "01"[row >> (node == a ? 0 : 1) & 1];
        for (size_t row = 0; row < rows && node != a && node != b; row++)
            columns[node][row] = "01"[node == child ? (row ^ row >> 1 ^ (row / 4 % 10 == 0)) & 1
                                                    : random_below(&random, 2)];
    }
    return fixture_view((const char *const *)columns);
}

static bool has_both(const Graph *dag, Node child, Node a, Node b) {
    return node_set_has(&dag->parents[child], a) && node_set_has(&dag->parents[child], b);
}

/* The three are symmetric, so any may be the child. */
START_TEST(an_xor_is_found_where_hill_climbing_sees_nothing) {
    View view = xor_view(40, 39, 17, 38);
    Graph dag = learned(algorithm_named("auto"), &view, NULL).dag;
    ck_assert(has_both(&dag, 38, 17, 39) || has_both(&dag, 17, 38, 39) ||
              has_both(&dag, 39, 17, 38));
    Graph climbed = learned(algorithm_named("hc"), &view, NULL).dag;
    ck_assert(!graph_adjacent(&climbed, 38, 17) && !graph_adjacent(&climbed, 38, 39));
}

START_TEST(knowledge_chooses_the_child_of_an_xor) {
    View view = xor_view(3, 0, 1, 2);
    const char *const forbidden[] = {"A>B A>C", "B>A B>C", "C>A C>B"};
    for (Node child = 0; child < 3; child++) {
        Graph dag = learned(algorithm_named("auto"), &view,
                            knowledge_from(view.names, "", forbidden[child]))
                        .dag;
        ck_assert(has_both(&dag, child, (child + 1) % 3, (child + 2) % 3));
    }
}

START_TEST(a_thinned_view_keeps_the_shares_of_its_rows) {
    static const uint64_t weights[] = {5000000000, 3000000000, 0, 2000000000};
    View view = FIXTURE_VIEW("0120", "0011"), distinct, thin;
    view.weights = weights;
    view.total = 10000000000;
    MUST(view_distinct(task, &view, &distinct));
    MUST(view_thin(task, &distinct, 1000, &thin));
    const uint64_t expected[] = {500, 200, 300, 0, 0, 0};
    ck_assert_ptr_null(thin.weights);
    ck_assert_mem_eq(naive_table(&thin, (Node[]){0, 1}, 2, NULL), expected, sizeof expected);
}

START_TEST(condensed_rows_score_as_their_copies) {
    Random random = random_new(5, 0);
    Graph dag = fixture_random_dag(6, 8, &random);
    View view = fixture_sample(&dag, 3, 50, &random), condensed;
    view = view_with_interventions(&view, &random);
    view = view_repeated(&view, 20);
    MUST(view_distinct(task, &view, &condensed));
    Score before, after;
    MUST(score_dag(task, &view, (ScoreSpec){&score_adaptive}, &dag, &before));
    MUST(score_dag(task, &condensed, (ScoreSpec){&score_adaptive}, &dag, &after));
    ck_assert(condensed.rows <= 50 && before == after);
}

/* Enough rows for the stages on a sample. */
START_TEST(a_long_table_gives_the_true_class) {
    Random random = random_new(2, 0);
    Graph truth = fixture_graph(8, "A>C B>C C>D D>E F>E E>G");
    View view = fixture_sample(&truth, 3, 70000, &random);
    const Algorithm *algorithm = algorithm_named("auto");
    LearnProblem problem = learn_problem(algorithm, &view, knowledge_from(view.names, "", ""));
    for (int by_bic = 0; by_bic < 2; by_bic++, problem.score.rule = &score_bic) {
        LearnResult result;
        MUST(learn_run(task, algorithm, &problem, &result));
        ck_assert(equivalent(&result.dag, &truth));
    }
}

/* Each cell of a large family is then pure, so under BDeu every parent pays. */
START_TEST(a_search_that_spends_its_allowance_is_still_sound) {
    Random random = random_new(4, 0);
    Graph truth = fixture_random_dag(20, 20, &random);
    View view = fixture_sample(&truth, 3, 100, &random);
    view = view_repeated(&view, 50);
    Objective objective = {.knowledge = knowledge_from(view.names, "", "")};
    MUST(scorer_new(task, &view, (ScoreSpec){&score_bdeu, 1}, &objective.scorer));
    expect_sound(&objective, searched(task, &objective, (OrderSearch){0}).items);
    scorer_free(objective.scorer);
}

static size_t edge_count(const Graph *dag) {
    size_t edges = 0;
    for (Node node = 0; node < dag->names.count; node++)
        edges += dag->parents[node].count;
    return edges;
}

/* With such weights every parent pays, and the search would go on to a nearly complete graph. */
START_TEST(growth_bounds_a_search_on_heavy_weights) {
    Random random = random_new(6, 0);
    Graph truth = fixture_random_dag(14, 14, &random);
    View view = fixture_sample(&truth, 3, 300, &random);
    view = view_with_weights(&view, 1000, &random);
    Objective objective = {.knowledge = knowledge_from(view.names, "", "")};
    MUST(scorer_new(task, &view, (ScoreSpec){&score_bic}, &objective.scorer));
    OrderSearch settings = {.start = &truth, .alone = true};
    ScoredDag unbounded = searched(task, &objective, settings).items[0];
    settings.growth = 1;
    ScoredDag bounded = searched(task, &objective, settings).items[0];
    expect_sound(&objective, &bounded);
    ck_assert(bounded.score < unbounded.score);
    ck_assert_uint_le(edge_count(&bounded.dag), 14 + 2 * 14); /* one pass adds two parents each */
    scorer_free(objective.scorer);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_search_that_spends_its_allowance_is_still_sound);
    tcase_add_test(tests, growth_bounds_a_search_on_heavy_weights);
    tcase_add_test(tests, small_problems_nearly_always_end_at_the_proven_optimum);
    tcase_add_test(tests, the_optima_are_sound_distinct_and_best_first);
    tcase_add_test(tests, neither_threads_nor_memory_change_the_optima);
    tcase_add_test(tests, a_start_is_never_worsened_and_yields_to_the_knowledge);
    tcase_add_test(tests, an_xor_is_found_where_hill_climbing_sees_nothing);
    tcase_add_test(tests, knowledge_chooses_the_child_of_an_xor);
    tcase_add_test(tests, a_thinned_view_keeps_the_shares_of_its_rows);
    tcase_add_test(tests, condensed_rows_score_as_their_copies);
    tcase_add_test(tests, a_long_table_gives_the_true_class);
}
