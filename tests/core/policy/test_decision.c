#include "core/policy/finding.h"
#include "tests/support/harness.h"
#include "tests/support/questions.h"

START_TEST(findings_have_their_likelihoods) {
    static const double expected[FINDING_COUNT][ANSWER_COUNT] = {
        {0.8, 0.2, 0.2}, {0.1, 0.64, 0.16}, {0.1, 0.16, 0.64}, {0.2, 0.8, 0.8}, {1, 1, 1}};
    for (Finding finding = 0; finding <= FINDING_UNKNOWN; finding++)
        for (Link held = 0; held <= LINK_BACKWARD; held++) {
            Link mirrored = (Link)finding_reversed((Finding)held);
            ck_assert_double_eq_tol(finding_likelihood(finding, held, 0.8), expected[finding][held],
                                    1e-15);
            ck_assert_double_eq(finding_likelihood(finding, held, 0.8),
                                finding_likelihood(finding_reversed(finding), mirrored, 0.8));
        }
}

START_TEST(the_decision_has_the_least_loss) {
    Random random = random_new(1, (uint64_t)_i);
    for (int trial = 0; trial < 50; trial++) {
        Puzzle puzzle = puzzle_random(30, 6, (LossKind)_i, &random);
        const PolicyProblem *problem = &puzzle.problem;
        const double *belief = puzzle.situation.belief;
        Decision decision;
        MUST(decision_make(task, &problem->loss, &problem->holds, belief, 0, &decision));
        ck_assert_double_eq_tol(decision.expected_loss, naive_loss(problem, belief), 1e-12);
        double losses[30];
        loss_expected(&problem->loss, &problem->holds,
                      (Weighted){NULL, belief, problem->holds.candidates}, losses);
        ck_assert_double_eq_tol(losses[decision.candidate], decision.expected_loss, 2e-12);
    }
}

START_TEST(seeds_break_ties_evenly) {
    double belief[] = {0.3, 0.1, 0.3 + 1e-13, 0.3};
    Holds holds = {.candidates = 4};
    int wins[4] = {0};
    for (uint64_t seed = 0; seed < 3000; seed++) {
        Decision decision, again;
        MUST(decision_make(task, &(Loss){0}, &holds, belief, seed, &decision));
        MUST(decision_make(task, &(Loss){0}, &holds, belief, seed, &again));
        ck_assert(decision.tied_count == 3 && decision.tied[1] == 2);
        ck_assert_uint_eq(decision.candidate, again.candidate);
        wins[decision.candidate]++;
    }
    ck_assert(wins[0] > 900 && wins[1] == 0 && wins[2] > 900 && wins[3] > 900);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, findings_have_their_likelihoods);
    tcase_add_loop_test(tests, the_decision_has_the_least_loss, LOSS_ZERO_ONE, LOSS_MATRIX + 1);
    tcase_add_test(tests, seeds_break_ties_evenly);
}
