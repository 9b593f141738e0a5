#include <math.h>

#include "core/learn/exact.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/objectives.h"

static uint32_t count_of(const Objective *objective) {
    return objective_view(objective)->names.count;
}

static bool is_admitted(const Objective *objective, Node child, uint32_t parents) {
    for (Node node = 0; node < count_of(objective); node++)
        if (parents >> node & 1 ? !knowledge_allows(objective->knowledge, node, child)
                                : knowledge_requires(objective->knowledge, node, child))
            return false;
    return (uint32_t)__builtin_popcount(parents) <= objective->knowledge->max_parents;
}

/* By parent set; SCORE_NONE where it is not admitted. */
static Score *all_families(const Objective *objective, Node child) {
    Score *scores = TEST_ARRAY(Score, 1U << count_of(objective));
    for (uint32_t parents = 0; parents < 1U << count_of(objective); parents++)
        scores[parents] = is_admitted(objective, child, parents)
                              ? objective_family(objective, child, parents)
                              : SCORE_NONE;
    return scores;
}

static Score best_of(const Objective *objective, BitsList dags) {
    Score **scores = TEST_ARRAY(Score *, 8), best = SCORE_NONE;
    for (Node child = 0; child < count_of(objective); child++)
        scores[child] = all_families(objective, child);
    for (size_t i = 0; i < dags.count; i++) {
        Bits parents = bits_reversed(dags.items[i]);
        Score sum = 0;
        for (Node child = 0; child < count_of(objective) && sum != SCORE_NONE; child++) {
            Score family = scores[child][parents >> 8 * child & 255];
            sum = family == SCORE_NONE ? SCORE_NONE : sum + family;
        }
        best = sum > best ? sum : best;
    }
    return best;
}

START_TEST(no_dag_beats_the_result) {
    uint32_t variables = (uint32_t)_i;
    BitsList dags = brute_dags(variables);
    for (uint64_t seed = 0; seed < 60; seed++) {
        Objective objective = random_objective(variables, seed);
        ScoredDag found;
        MUST(exact_search(task, &objective, &found));
        expect_sound(&objective, &found);
        ck_assert_msg(found.score == best_of(&objective, dags), "seed %d", (int)seed);
        scorer_free(objective.scorer);
    }
}

static bool belongs(const Score *scores, uint32_t parents, double margin) {
    for (uint32_t subset = parents; subset;) {
        subset = (subset - 1) & parents;
        if (scores[subset] != SCORE_NONE &&
            score_to_double(scores[subset] - scores[parents]) >= margin)
            return false;
    }
    return scores[parents] != SCORE_NONE;
}

static void expect_list(const Objective *objective, Node child, double margin, ParentSets list) {
    const Score *scores = all_families(objective, child);
    size_t expected = 0;
    for (uint32_t parents = 0; parents < 1U << count_of(objective); parents++)
        expected += belongs(scores, parents, margin);
    ck_assert_uint_eq(list.count, expected);
    for (const ParentSet *set = list.items; set < list.items + list.count; set++) {
        HOLDS(set->score == scores[set->members] && belongs(scores, set->members, margin),
              set->members);
        HOLDS(set == list.items || set[-1].score > set->score ||
                  (set[-1].score == set->score && set[-1].members < set->members),
              set->members);
    }
}

START_TEST(the_lists_hold_just_the_sets_within_the_margin) {
    const double margins[] = {0, 7.5, INFINITY, 0, 300};
    Task parallel = task_with_threads(3);
    for (uint64_t seed = 0; seed < 60; seed++) {
        Objective objective = random_objective(7, seed);
        double margin = margins[seed % COUNT_OF(margins)];
        ParentSets *sets;
        MUST(parent_sets_list(&parallel, &objective, margin, &sets));
        for (Node child = 0; child < 7; child++)
            expect_list(&objective, child, margin, sets[child]);
        scorer_free(objective.scorer);
    }
}

static Objective sampled(uint32_t variables, size_t rows, Graph *truth) {
    Random random = random_new(5, 0);
    *truth = fixture_random_dag(variables, variables, &random);
    View *view = TEST_ARRAY(View, 1);
    *view = fixture_sample(truth, 4, rows, &random);
    Objective objective = {.knowledge = knowledge_from(view->names, "", "")};
    MUST(scorer_new(task, view, (ScoreSpec){&score_bic}, &objective.scorer));
    return objective;
}

START_TEST(twenty_variables_score_no_less_than_the_truth) {
    Graph truth;
    Objective objective = sampled(20, 150, &truth);
    Task parallel = task_with_threads(2);
    ScoredDag found;
    Score true_score;
    MUST(exact_search(&parallel, &objective, &found));
    MUST(scorer_dag(task, objective.scorer, &truth, &true_score));
    expect_sound(&objective, &found);
    ck_assert(found.score >= true_score);
    scorer_free(objective.scorer);
}

START_TEST(what_would_not_fit_is_refused) {
    Graph truth;
    ScoredDag found;
    Objective many = sampled(27, 10, &truth), large = sampled(24, 10, &truth);
    MUST_FAIL(exact_search(task, &many, &found), LIMIT, "at most 26 variables");
    Task limited = *task;
    limited.memory_limit = 100 << 20;
    MUST_FAIL(exact_search(&limited, &large, &found), LIMIT, "384 MiB");
    scorer_free(many.scorer);
    scorer_free(large.scorer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, no_dag_beats_the_result, 1, 6);
    tcase_add_test(tests, the_lists_hold_just_the_sets_within_the_margin);
    tcase_add_test(tests, twenty_variables_score_no_less_than_the_truth);
    tcase_add_test(tests, what_would_not_fit_is_refused);
}
