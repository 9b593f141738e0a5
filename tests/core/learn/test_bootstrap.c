#include <math.h>
#include <string.h>

#include "core/base/distributions.h"
#include "core/graph/order.h"
#include "core/learn/bootstrap.h"
#include "core/learn/resample.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

enum {
    DRAWS = 20000
};

/* The mean and the variance of DRAWS standardised values, each within five standard errors. */
static void expect_standard(double sum, double squares) {
    ck_assert_double_eq_tol(sum / DRAWS, 0, 5 / sqrt(DRAWS));
    ck_assert_double_eq_tol(squares / DRAWS, 1, 5 * sqrt(3.0 / DRAWS));
}

START_TEST(binomials_have_their_mean_and_variance) {
    static const struct {
        uint64_t trials;
        double chance;
    } cases[] = {{10, 0.3}, {60, 0.5}, {1000, 0.97}, {3000000000000, 1e-12}, {3000000000000, 0.2}};
    double mean = (double)cases[_i].trials * cases[_i].chance;
    double deviation = sqrt(mean * (1 - cases[_i].chance));
    Random random = random_new(1, 0);
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        double value =
            ((double)random_binomial(&random, cases[_i].trials, cases[_i].chance) - mean) /
            deviation;
        sum += value;
        squares += value * value;
    }
    expect_standard(sum, squares);
}

/* Small, middling and large weights take three different ways to the same distribution. */
START_TEST(a_resample_draws_each_row_by_its_weight) {
    uint64_t scale = (uint64_t[]){1, 4, 1000000000}[_i];
    View view = FIXTURE_VIEW("01?20");
    view.weights = (uint64_t[]){scale, 3 * scale, 4 * scale, 0, 2 * scale};
    view.total = 10 * scale;
    RowPool pool;
    MUST(row_pool_init(task, &pool, &view));
    Random random = random_new(2, 0);
    double sum = 0;
    double squares = 0;
    bool whole = true;
    for (int i = 0; i < DRAWS; i++) {
        View resample;
        whole &= row_pool_draw(task, &pool, &random, &resample) == STATUS_OK;
        uint64_t drawn[256] = {0};
        size_t missing = 0;
        for (size_t row = 0; row < resample.rows; row++) {
            drawn[resample.variables[0].cells[row]] += view_weight(&resample, row);
            missing += resample.variables[0].cells[row] == VIEW_MISSING;
        }
        whole &= drawn[0] + drawn[1] + drawn[VIEW_MISSING] == view.total &&
                 resample.total == view.total && missing == resample.variables[0].missing;
        double value = ((double)drawn[1] - 3.0 * (double)scale) / sqrt(2.1 * (double)scale);
        sum += value;
        squares += value * value;
    }
    ck_assert(whole);
    expect_standard(sum, squares);
}

START_TEST(rows_that_differ_only_by_intervention_stay_apart) {
    View view = FIXTURE_VIEW("1111");
    Variable variable = view.variables[0];
    variable.intervened = (uint64_t[]){2};
    view.variables = &variable;
    RowPool pool;
    MUST(row_pool_init(task, &pool, &view));
    ck_assert_uint_eq(pool.distinct.rows, 2);
    ck_assert_uint_eq(pool.distinct.weights[0], 3);
    ck_assert_uint_eq(pool.distinct.variables[0].intervened[0], 2);
}

static Status run(Task *with, const char *name, const View *view, uint64_t seed, uint32_t resamples,
                  Bootstrap *bootstrap) {
    const Algorithm *algorithm;
    Knowledge knowledge;
    MUST(learn_find(task, name, &algorithm));
    MUST(knowledge_init(task, &knowledge, view->names, NULL));
    LearnProblem problem = learn_problem(algorithm, view, &knowledge);
    problem.seed = seed;
    return bootstrap_run(with, algorithm, &problem, resamples, bootstrap);
}

static bool same_votes(const Bootstrap *a, const Bootstrap *b) {
    return a->edges.count == b->edges.count &&
           memcmp(a->edges.items, b->edges.items, a->edges.count * sizeof(EdgeVotes)) == 0;
}

START_TEST(only_the_seed_changes_the_votes) {
    const char *name = learn_algorithms[_i].name;
    Random random = random_new(3, 0);
    Graph truth = fixture_random_dag(7, 9, &random);
    View view = fixture_sample(&truth, 3, 150, &random);
    view = fixture_blank(&view, _i % 2 ? 0.03 : 0, &random);
    View shuffled = view_shuffled(&view, &random);
    Task threaded = task_with_threads(3);
    Bootstrap results[3];
    MUST(run(task, name, &view, 1, 12, &results[0]));
    MUST(run(&threaded, name, &shuffled, 1, 12, &results[1]));
    MUST(run(task, name, &view, 2, 12, &results[2]));
    ck_assert(same_votes(&results[0], &results[1]) && !same_votes(&results[0], &results[2]));
    ck_assert(graph_equal(&results[0].consensus, &results[1].consensus));
    MUST(graph_require_dag(task, &results[0].consensus));
}

START_TEST(weights_equal_repeats) {
    View repeated = FIXTURE_VIEW("000001111011", "000001111100");
    View weighted = FIXTURE_VIEW("1001", "1010");
    weighted.weights = (uint64_t[]){4, 5, 1, 2};
    weighted.total = 12;
    Bootstrap results[2];
    MUST(run(task, "hc", &repeated, 0, 200, &results[0]));
    MUST(run(task, "hc", &weighted, 0, 200, &results[1]));
    ck_assert(same_votes(&results[0], &results[1]));
    EdgeShares shares = bootstrap_shares(&results[0], &results[0].edges.items[0]);
    ck_assert(shares.absent > 0.1 && shares.absent < 0.9 && shares.forward == shares.backward);
    ck_assert_double_eq_tol(shares.absent + shares.forward + shares.backward, 1, 1e-15);
}

START_TEST(a_clear_collider_wins_every_vote) {
    View view = FIXTURE_VIEW("00110011", "01010101", "01110000");
    view.weights = (uint64_t[]){900, 700, 700, 950, 10, 300, 300, 50};
    view.total = 3910;
    Bootstrap bootstrap;
    MUST(run(task, "exact", &view, 0, 30, &bootstrap));
    Graph expected = fixture_graph(3, "A>C B>C");
    ck_assert(graph_equal(&bootstrap.consensus, &expected));
    const EdgeVotes *last = &bootstrap.edges.items[bootstrap.edges.count - 1];
    ck_assert_double_gt(bootstrap_shares(&bootstrap, last).forward, 0.9);
    MUST_FAIL(run(task, "hc", &view, 0, 10001, &bootstrap), LIMIT, "10000");
}

static Graph agree(EdgeVotes *votes, size_t count, const Constraints *constraints) {
    Knowledge knowledge;
    MUST(knowledge_init(task, &knowledge, fixture_names(4), constraints));
    Bootstrap bootstrap = {10, {votes, count}};
    MUST(bootstrap_agree(task, &knowledge, &bootstrap));
    return bootstrap.consensus;
}

START_TEST(the_consensus_turns_the_weakest_edge_of_a_cycle) {
    EdgeVotes votes[] = {{{0, 1}, 10}, {{0, 2}, 1, 6}, {{1, 2}, 9}, {{2, 3}, 5}};
    Graph consensus = agree(votes, 4, NULL);
    Graph expected = fixture_graph(4, "A>B B>C A>C");
    ck_assert(graph_equal(&consensus, &expected));
    consensus = agree(votes, 4, &(Constraints){.limits_parents = true, .max_parents = 1});
    expected = fixture_graph(4, "A>B B>C");
    ck_assert(graph_equal(&consensus, &expected));
}

START_TEST(the_consensus_invents_no_collider) {
    EdgeVotes votes[] = {{{0, 3}, 1, 0, 9}, {{1, 3}, 0, 0, 10}, {{2, 3}, 1, 0, 8}};
    Graph consensus = agree(votes, 3, NULL);
    ck_assert_uint_le(consensus.parents[3].count, 1);
    ck_assert_uint_eq(consensus.parents[3].count + consensus.children[3].count, 3);
}

void add_tests(TCase *tests) {
    int algorithms = 0;
    while (learn_algorithms[algorithms].name)
        algorithms++;
    tcase_add_loop_test(tests, binomials_have_their_mean_and_variance, 0, 5);
    tcase_add_loop_test(tests, a_resample_draws_each_row_by_its_weight, 0, 3);
    tcase_add_test(tests, rows_that_differ_only_by_intervention_stay_apart);
    tcase_add_loop_test(tests, only_the_seed_changes_the_votes, 0, algorithms);
    tcase_add_test(tests, weights_equal_repeats);
    tcase_add_test(tests, a_clear_collider_wins_every_vote);
    tcase_add_test(tests, the_consensus_turns_the_weakest_edge_of_a_cycle);
    tcase_add_test(tests, the_consensus_invents_no_collider);
}
