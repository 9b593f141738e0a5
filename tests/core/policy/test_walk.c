#include "core/policy/walk.h"
#include "tests/support/harness.h"

/* Three candidates whose edges hold 0.6, 0.9 and 1 of information. All join the pair of 0.6, the
 * last two that of 0.3, the last that of 0.1, and none that of 0.05. */
static const uint8_t LINKS[] = {0, 0, 1, 0, 1, 2};
static const double UNIFORM[] = {1 / 3.0, 1 / 3.0, 1 / 3.0};

static Walk walk_at(double cost, double unjoined, const double *start) {
    WalkPair pairs[] = {
        {0.1, cost, LINKS}, {unjoined, cost}, {0.6, cost, NULL, true}, {0.3, cost, LINKS + 3}};
    Walk walk;
    MUST(walk_run(task, &(WalkProblem){{3, 2, LINKS}, {0}, pairs, 4}, start, &walk));
    return walk;
}

/* By hand, the beliefs go as (1, 2/3, 3/5), (0, 2/9, 9/50) and (0, 0, 1). */
START_TEST(cheap_pairs_are_walked_to_the_end) {
    Walk walk = walk_at(0.01, 0.05, UNIFORM);
    ck_assert(walk.steps.count == 3 && walk.exhausted && walk.stop_cost == 0);
    WalkStep *steps = walk.steps.items;
    ck_assert(steps[0].pair == 2 && steps[1].pair == 3 && steps[2].pair == 0);
    ck_assert_double_eq_tol(steps[0].posterior[0], 15 / 34.0, 1e-12);
    ck_assert_double_eq_tol(steps[1].posterior[1], 100 / 181.0, 1e-12);
    ck_assert_double_eq_tol(steps[1].stop_cost, 19 / 34.0, 1e-12);
    ck_assert_double_eq_tol(steps[1].continue_cost, 0.01 + 181 / 1020.0 * 0.01, 1e-12);
    ck_assert_double_eq(walk.posterior[2], 1);
}

START_TEST(dear_pairs_end_it_early) {
    Walk walk = walk_at(0.7, 0.05, UNIFORM);
    ck_assert(walk.steps.count == 0 && !walk.exhausted && walk.posterior == UNIFORM);

    /* The last pair costs more than the loss of 81/181 that it would remove. */
    WalkPair pairs[] = {{0.1, 0.5, LINKS}, {0.6, 0.1, NULL, true}, {0.3, 0.1, LINKS + 3}};
    MUST(walk_run(task, &(WalkProblem){{3, 2, LINKS}, {0}, pairs, 3}, UNIFORM, &walk));
    ck_assert(walk.steps.count == 2 && !walk.exhausted);
    ck_assert_double_eq_tol(walk.stop_cost, 81 / 181.0, 1e-12);
}

START_TEST(a_pair_that_no_possible_candidate_joins_ends_it) {
    Walk walk = walk_at(0.01, 0.2, UNIFORM);
    ck_assert(walk.steps.count == 2 && walk.exhausted);
    ck_assert_uint_eq(walk_at(0.01, 0.7, UNIFORM).steps.count, 0);
    walk = walk_at(0.01, 0.05, (double[]){0.5, 0.5, 0});
    ck_assert(walk.steps.count == 2 && walk.posterior[1] == 1);
}

START_TEST(ties_in_the_ranking_go_by_number) {
    uint32_t order[4];
    walk_rank((double[]){0.1, 0.5, 0.1, 0.5}, 4, order);
    ck_assert_mem_eq(order, ((uint32_t[]){1, 3, 0, 2}), sizeof order);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, cheap_pairs_are_walked_to_the_end);
    tcase_add_test(tests, dear_pairs_end_it_early);
    tcase_add_test(tests, a_pair_that_no_possible_candidate_joins_ends_it);
    tcase_add_test(tests, ties_in_the_ranking_go_by_number);
}
