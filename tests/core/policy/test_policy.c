#include <math.h>

#include "core/policy/bound.h"
#include "core/policy/finding.h"
#include "core/policy/rollout.h"
#include "tests/support/harness.h"
#include "tests/support/questions.h"

static Advice advise(const Puzzle *puzzle) {
    Policy *policy;
    Advice advice;
    MUST(policy_new(task, &puzzle->problem, &policy));
    MUST(policy_advise(task, policy, &puzzle->situation, &advice));
    policy_free(policy);
    return advice;
}

/* Spreads `count` open answers over the pairs, from up to three sources. */
static void open_at_random(Puzzle *puzzle, uint32_t count, Random *random) {
    uint32_t pairs = puzzle->problem.holds.pairs;
    uint8_t *open = TEST_ARRAY(uint8_t, pairs);
    puzzle->problem.sources = 1 + (uint32_t)random_below(random, 3);
    while (count) {
        uint8_t *some = &open[random_below(random, pairs)];
        if (*some < puzzle->problem.sources) {
            count--;
            ++*some;
        }
    }
    puzzle->situation.open = open;
}

static void check_optimal(const Puzzle *puzzle) {
    Advice advice = advise(puzzle);
    double best = naive_cost(puzzle, -1);
    double stop = naive_loss(&puzzle->problem, puzzle->situation.belief);
    ck_assert_double_eq_tol(advice.expected_cost, best, 1e-9);
    ck_assert_double_eq_tol(advice.lower_bound, best, 1e-9);
    ck_assert(advice.exact && advice.cost_margin == 0);
    ck_assert_int_eq(advice.action == ACTION_ASK, best < stop - 1e-10);
    if (advice.action == ACTION_ASK)
        ck_assert_double_eq_tol(naive_cost(puzzle, (int)advice.pair), best, 1e-9);
}

START_TEST(seven_questions_are_solved_exactly) {
    Random random = random_new(2, (uint64_t)_i);
    for (uint32_t trial = 0; trial < 48; trial++) {
        Puzzle puzzle = puzzle_random(2 + trial % 11, 7 + trial % 3, (LossKind)(_i % 3), &random);
        puzzle.problem.order = (QuestionOrder)(_i / 3);
        open_at_random(&puzzle, trial % 8, &random);
        check_optimal(&puzzle);
    }
}

START_TEST(independent_parts_are_solved_exactly) {
    Random random = random_new(3, (uint64_t)_i);
    for (int trial = 0; trial < 20; trial++) {
        Puzzle first = puzzle_random(4, 3, (LossKind)_i, &random);
        Puzzle second = puzzle_random(4, 2, (LossKind)_i, &random);
        Puzzle both = puzzle_product(&first, &second);
        check_optimal(&both);
    }
}

/* Where all questions cost the same, the cost's slope in their price is their expected number. */
START_TEST(expected_questions_are_the_slope_of_the_cost) {
    Random random = random_new(4, 0);
    for (int trial = 0; trial < 40; trial++) {
        Puzzle puzzle = puzzle_random(10, 6, (LossKind)(trial % 3), &random);
        open_at_random(&puzzle, 5, &random);
        double costs[6], price = 0.001 + 0.03 * random_unit(&random), step = 1e-7;
        puzzle.problem.costs = costs;
        for (int pair = 0; pair < 6; pair++)
            costs[pair] = price + step;
        double dearer = naive_cost(&puzzle, -1);
        for (int pair = 0; pair < 6; pair++)
            costs[pair] = price;
        ck_assert_double_eq_tol(advise(&puzzle).expected_questions,
                                (dearer - naive_cost(&puzzle, -1)) / step, 1e-3);
    }
}

/* The sampler and the bound serve large problems, but only small ones have a known optimum. */
START_TEST(sampled_plans_and_bounds_enclose_the_optimum) {
    Random random = random_new(5, (uint64_t)_i);
    double sampled = 0, optimal = 0;
    for (int trial = 0; trial < 40; trial++) {
        LossKind loss = (LossKind)(_i % 3);
        Puzzle puzzle = puzzle_random(14, 6, loss, &random);
        if (trial % 4 == 0 && loss != LOSS_MATRIX) {
            Puzzle first = puzzle_random(5, 3, loss, &random);
            Puzzle second = puzzle_random(4, 3, loss, &random);
            puzzle = puzzle_product(&first, &second);
        }
        puzzle.problem.order = (QuestionOrder)(_i / 3);
        open_at_random(&puzzle, 5 + (uint32_t)trial % 2, &random);
        Focus focus;
        Parts parts;
        Plan plan;
        double bound, best = naive_cost(&puzzle, -1);
        MUST(focus_make(task, &puzzle.problem, &puzzle.situation, &focus));
        MUST(parts_find(task, &focus, &parts));
        MUST(rollout_plan(task, &focus, &parts, focus.stop, 1000000, &plan));
        MUST(bound_below(task, &focus, &bound));
        ck_assert_double_le(bound, best + 1e-12);
        ck_assert_double_ge(plan.cost + plan.margin, best * 0.995 - 1e-6);
        sampled += fmin(plan.cost, focus.stop);
        optimal += best;
    }
    ck_assert_double_le(sampled, optimal * 1.04);
}

START_TEST(a_sampled_plan_starts_with_any_question_on_any_threads) {
    Random random = random_new(9, (uint64_t)_i);
    Task threaded = task_with_threads(3);
    double sampled = 0, optimal = 0;
    for (int trial = 0; trial < 6; trial++) {
        Puzzle puzzle = puzzle_random(14, 5, (LossKind)_i, &random);
        Focus focus;
        Parts parts;
        Plan plans[2][5];
        MUST(focus_make(task, &puzzle.problem, &puzzle.situation, &focus));
        for (uint32_t pair = 0; pair < 5; pair++)
            plans[0][pair] = plans[1][pair] =
                (Plan){.pair = pair, .cost = focus.stop + puzzle.problem.costs[pair]};
        MUST(parts_find(task, &focus, &parts));
        MUST(rollout_plans_from(task, &focus, &parts, 200000, plans[0], 5));
        MUST(rollout_plans_from(&threaded, &focus, &parts, 200000, plans[1], 5));
        for (uint32_t q = 0; q < focus.question_count; q++) {
            uint32_t pair = focus.questions[q].pair;
            const Plan *plan = &plans[0][pair];
            double best = naive_cost(&puzzle, (int)pair);
            ck_assert(plan->pair == pair && plan->cost == plans[1][pair].cost);
            ck_assert_double_ge(plan->cost + plan->margin, best * 0.995 - 1e-6);
            sampled += plan->cost;
            optimal += best;
        }
    }
    ck_assert_double_le(sampled, optimal * 1.04);
}

START_TEST(products_split_and_other_beliefs_do_not) {
    Random random = random_new(6, 0);
    uint8_t links[] = {1, 1, 2, 2, 1, 2, 0, 1}, open[] = {1, 1};
    double belief[] = {0.1, 0.2, 0.3, 0.4}, costs[] = {0.01, 0.01};
    Puzzle one = {{{4, 2, links}, {0}, costs, 0.9, 1}, {belief, open}};
    Puzzle two = puzzle_product(&one, &one), three = puzzle_product(&two, &one);
    Focus focus;
    Parts parts;
    MUST(focus_make(task, &three.problem, &three.situation, &focus));
    MUST(parts_find(task, &focus, &parts));
    ck_assert(parts.count == 3 && parts.items[2].holds.candidates == 4);
    ck_assert_double_eq_tol(parts.items[2].weights[3], 0.4, 1e-12);

    double *shaken = TEST_ARRAY(double, 64);
    for (int i = 0; i < 64; i++)
        shaken[i] = three.situation.belief[i] * (1 + 1e-4 * (random_unit(&random) - 0.5));
    three.situation.belief = shaken;
    MUST(focus_make(task, &three.problem, &three.situation, &focus));
    MUST(parts_find(task, &focus, &parts));
    ck_assert(parts.count == 1 && parts.items[0].holds.candidates == 64);
}

/* Follows the advice for a drawn truth, and returns the price plus the expected loss at the end. */
static double play(Policy *policy, const Puzzle *puzzle, Random *random) {
    const Holds *holds = &puzzle->problem.holds;
    double *belief = TEST_ARRAY(double, holds->candidates), paid = 0;
    uint8_t *open = TEST_ARRAY(uint8_t, holds->pairs);
    memcpy(belief, puzzle->situation.belief, holds->candidates * sizeof *belief);
    memcpy(open, puzzle->situation.open, holds->pairs);
    for (;;) {
        Advice advice;
        MUST(policy_advise(task, policy, &(Situation){belief, open}, &advice));
        if (advice.action != ACTION_ASK)
            return paid + advice.expected_cost;
        ck_assert(open[advice.pair]--);
        paid += puzzle->problem.costs[advice.pair];
        const uint8_t *links = holds_of_pair(holds, advice.pair);
        double drawn = random_unit(random), chance = 0, reliability = puzzle->problem.reliability;
        Finding answer = 0;
        for (;; answer++, drawn -= chance) {
            chance = 0;
            for (uint32_t i = 0; i < holds->candidates; i++)
                chance += belief[i] * finding_likelihood(answer, links[i], reliability);
            if (drawn < chance || answer == FINDING_BACKWARD)
                break;
        }
        for (uint32_t i = 0; i < holds->candidates; i++)
            belief[i] *= finding_likelihood(answer, links[i], reliability) / chance;
    }
}

START_TEST(following_the_advice_costs_what_it_promises) {
    Random random = random_new(7, 0);
    Puzzle puzzle = puzzle_random(150, 14, LOSS_ZERO_ONE, &random);
    puzzle.problem.reliability = 0.95;
    Policy *policy;
    Advice advice;
    MUST(policy_new(task, &puzzle.problem, &policy));
    MUST(policy_advise(task, policy, &puzzle.situation, &advice));
    ck_assert(advice.action == ACTION_ASK && !advice.exact && advice.cost_margin > 0);
    double runs = 200, sum = 0, squares = 0;
    for (int run = 0; run < runs; run++) {
        double paid = play(policy, &puzzle, &random);
        sum += paid;
        squares += paid * paid;
    }
    policy_free(policy);
    double mean = sum / runs, noise = 3 * sqrt((squares / runs - mean * mean) / runs);
    ck_assert_double_le(mean, advice.expected_cost + noise);
    ck_assert_double_ge(mean, fmax(0.9 * advice.expected_cost, advice.lower_bound) - noise);
}

START_TEST(worths_are_the_costs_of_asking_first) {
    Random random = random_new(8, 0);
    Task threaded = task_with_threads(3);
    for (int trial = 0; trial < 24; trial++) {
        Puzzle puzzle = puzzle_random(9, 6, (LossKind)(trial % 3), &random);
        puzzle.problem.order = (QuestionOrder)(trial % 2);
        open_at_random(&puzzle, 5, &random);
        Policy *policy;
        QuestionWorths worths, again;
        MUST(policy_new(task, &puzzle.problem, &policy));
        MUST(policy_worths(&threaded, policy, &puzzle.situation, &worths));
        MUST(policy_worths(task, policy, &puzzle.situation, &again));
        policy_free(policy);
        ck_assert_uint_eq(again.count, worths.count);
        double stop = naive_loss(&puzzle.problem, puzzle.situation.belief), open = 0;
        for (size_t i = 0; i < worths.count; i++) {
            QuestionWorth *worth = &worths.items[i];
            ck_assert_double_eq_tol(worth->worth, stop - naive_cost(&puzzle, (int)worth->pair),
                                    1e-9);
            ck_assert(i == 0 || worth->worth <= worth[-1].worth);
            ck_assert(again.items[i].pair == worth->pair && again.items[i].worth == worth->worth);
            open += puzzle.situation.open[worth->pair];
        }
        ck_assert_double_eq(open, 5);
    }
}

START_TEST(each_stop_has_its_reason) {
    uint8_t links[] = {LINK_FORWARD, LINK_BACKWARD}, open = 1;
    double belief[] = {0.5, 0.5}, cost = 0.1;
    Puzzle puzzle = {{{2, 1, links}, {0}, &cost, 1, 1}, {belief, &open}};
    ck_assert_int_eq(advise(&puzzle).action, ACTION_ASK);
    cost = 0.5; /* a tie */
    ck_assert_int_eq(advise(&puzzle).action, ACTION_NOT_WORTH_THE_COST);
    open = 0;
    ck_assert_int_eq(advise(&puzzle).action, ACTION_NO_QUESTIONS_LEFT);
    puzzle.situation.belief = (double[]){1, 0};
    ck_assert_int_eq(advise(&puzzle).action, ACTION_SETTLED);
    puzzle.problem.holds = (Holds){.candidates = 1};
    ck_assert_int_eq(advise(&puzzle).action, ACTION_SETTLED);
}

typedef struct {
    Policy *policy;
    Situation situations[6];
    Advice advice[24];
} Consultation;

static Status consult(Task *worker, void *context, size_t index) {
    Consultation *all = context;
    return policy_advise(worker, all->policy, &all->situations[index % 6], &all->advice[index]);
}

START_TEST(memory_and_threads_change_nothing) {
    Random random = random_new(9, 0);
    Puzzle puzzle = puzzle_random(60, 16, LOSS_ZERO_ONE, &random);
    puzzle.problem.reliability = 0.9;
    Consultation all;
    for (uint32_t s = 0; s < 6; s++) {
        open_at_random(&puzzle, 16 - s, &random);
        all.situations[s] = puzzle.situation;
    }
    puzzle.problem.sources = 3;
    Policy *first;
    Text packed = {0};
    MUST(policy_new(task, &puzzle.problem, &first));
    for (int s = 0; s < 3; s++)
        MUST(policy_prepare(task, first, &all.situations[s], 5));
    MUST(policy_pack(task, first, &packed));
    policy_free(first);
    MUST(policy_new(task, &puzzle.problem, &all.policy));
    policy_unpack(all.policy, text_bytes(&packed));
    ck_assert_uint_eq(policy_prepared(all.policy), 15);
    Task threaded = task_with_threads(4);
    MUST(task_parallel(&threaded, COUNT_OF(all.advice), consult, &all));
    policy_free(all.policy);
    for (size_t index = 0; index < COUNT_OF(all.advice); index++) {
        puzzle.situation = all.situations[index % 6];
        Advice a = advise(&puzzle), b = all.advice[index];
        ck_assert(a.action == b.action && a.pair == b.pair && a.exact == b.exact);
        ck_assert(a.expected_cost == b.expected_cost && a.cost_margin == b.cost_margin);
        ck_assert(a.lower_bound == b.lower_bound && a.expected_questions == b.expected_questions);
    }
}

START_TEST(the_largest_problem_is_answered_and_a_larger_refused) {
    Random random = random_new(10, 0);
    Puzzle half = puzzle_random(64, POLICY_MAX_PAIRS / 2, LOSS_ZERO_ONE, &random);
    Puzzle puzzle = puzzle_product(&half, &half);
    PolicyProblem *problem = &puzzle.problem;
    ck_assert_uint_eq(problem->holds.candidates, POLICY_MAX_CANDIDATES);
    problem->reliability = 0.9;
    for (LossKind loss = LOSS_ZERO_ONE; loss <= LOSS_SHD; loss++) {
        problem->loss.kind = loss;
        Advice advice = advise(&puzzle);
        ck_assert(advice.action == ACTION_ASK && advice.expected_cost < 0.5);
    }
    problem->loss.kind = LOSS_MATRIX;
    MUST_FAIL(policy_check(task, problem), LIMIT, "at most 256");
    problem->sources = POLICY_MAX_SOURCES + 1;
    MUST_FAIL(policy_check(task, problem), LIMIT, "17 sources");
    problem->holds.pairs++;
    MUST_FAIL(policy_check(task, problem), LIMIT, "at most 200");
    problem->holds.candidates++;
    MUST_FAIL(policy_check(task, problem), LIMIT, "at most 4096");
}

START_TEST(extreme_settings_give_sound_advice) {
    static const double sizes[] = {0, 1e-300, 1e-9, 0.01, 1e12};
    Random random = random_new(11, 0);
    for (int trial = 0; trial < 75; trial++) {
        Puzzle puzzle = puzzle_random(12, 12, (LossKind)(trial % 3), &random);
        PolicyProblem *problem = &puzzle.problem;
        double costs[12], matrix[12 * 12];
        for (int pair = 0; pair < 12; pair++)
            costs[pair] = sizes[random_below(&random, 4) ? (uint64_t)trial / 3 % 5
                                                         : random_below(&random, 5)];
        for (size_t cell = 0; cell < COUNT_OF(matrix); cell++)
            matrix[cell] = sizes[random_below(&random, 1 + (uint64_t)trial / 15)];
        problem->costs = costs;
        problem->loss.matrix = matrix;
        problem->order = (QuestionOrder)(trial % 2);
        open_at_random(&puzzle, 12, &random);
        Advice advice = advise(&puzzle);
        double stop = naive_loss(problem, puzzle.situation.belief);
        ck_assert_double_le(advice.expected_cost, stop + 1e-9 * (1 + stop));
        ck_assert(advice.lower_bound >= 0 && advice.lower_bound <= advice.expected_cost);
        ck_assert(advice.cost_margin >= 0 && advice.expected_questions <= 12 + 1e-6);
        if (advice.action == ACTION_ASK)
            ck_assert(puzzle.situation.open[advice.pair] && problem->reliability > 0.5);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, seven_questions_are_solved_exactly, 0, 6);
    tcase_add_loop_test(tests, independent_parts_are_solved_exactly, 0, 2);
    tcase_add_test(tests, expected_questions_are_the_slope_of_the_cost);
    tcase_add_loop_test(tests, sampled_plans_and_bounds_enclose_the_optimum, 0, 6);
    tcase_add_test(tests, products_split_and_other_beliefs_do_not);
    tcase_add_test(tests, following_the_advice_costs_what_it_promises);
    tcase_add_loop_test(tests, a_sampled_plan_starts_with_any_question_on_any_threads, 0, 3);
    tcase_add_test(tests, worths_are_the_costs_of_asking_first);
    tcase_add_test(tests, extreme_settings_give_sound_advice);
    tcase_add_test(tests, each_stop_has_its_reason);
    tcase_add_test(tests, memory_and_threads_change_nothing);
    tcase_add_test(tests, the_largest_problem_is_answered_and_a_larger_refused);
}
