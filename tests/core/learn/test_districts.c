#include "core/learn/auto.h"
#include "core/learn/districts.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/tables.h"

enum {
    VARIABLES = 200
};

/* Returns how many variables were pruned. */
static size_t expect_same_scores(Scorer *whole, const Districts *districts, Node child,
                                 const NodeSet *parents) {
    Score all[VARIABLES], some[VARIABLES];
    Additions kept;
    MUST(scorer_additions(task, whole, child, parents, all));
    MUST(districts_additions(task, whole, districts, child, parents, &kept));
    bool same = true;
    for (uint32_t i = 0; i < kept.count; i++)
        same &= kept.scores[i] == all[kept.nodes ? kept.nodes[i] : i];
    MUST(scorer_removals(task, whole, child, parents, all));
    MUST(districts_removals(task, whole, districts, child, parents, some));
    ck_assert(same && memcmp(all, some, parents->count * sizeof *all) == 0);
    return VARIABLES - kept.count;
}

START_TEST(a_district_prunes_and_scores_the_rest_to_the_bit) {
    const ScoreRule *rules[] = {&score_adaptive, &score_bdeu, &score_k2};
    Random random = random_new(1, (uint64_t)_i);
    Graph dag = fixture_random_dag(VARIABLES, VARIABLES, &random);
    View view = fixture_sample(&dag, 3, 200, &random);
    view = view_with_weights(&view, 100, &random);
    view = view_with_interventions(&view, &random);
    Scorer *whole;
    Districts *districts;
    MUST(scorer_new(task, &view, (ScoreSpec){rules[_i], 1}, &whole));
    MUST(districts_new(task, whole, knowledge_from(view.names, "", ""), &dag, &districts));
    for (Node child = 0; child < VARIABLES; child += 3) {
        NodeSet strangers = random_nodes(VARIABLES, 2, child, &random);
        ck_assert_uint_gt(expect_same_scores(whole, districts, child, &dag.parents[child]), 0);
        expect_same_scores(whole, districts, child, &strangers);
    }
    districts_free(districts);
    scorer_free(whole);
}

START_TEST(a_wide_search_scores_no_less_than_the_truth) {
    Random random = random_new(2, 0);
    Graph truth = fixture_random_dag(VARIABLES, VARIABLES, &random);
    View view = fixture_sample(&truth, 2, 500, &random);
    ck_assert(districts_suit(&view));
    Score true_score;
    MUST(score_dag(task, &view, (ScoreSpec){&score_adaptive}, &truth, &true_score));
    ck_assert(learned(algorithm_named("auto"), &view, NULL).score >= true_score);
}

/* Threads list steps at different times, and moves skip nodes by what has been listed. */
START_TEST(threads_do_not_change_a_wide_search) {
    Random random = random_new(3, 0);
    Graph truth = fixture_random_dag(VARIABLES, 3 * VARIABLES / 2, &random);
    View view = fixture_sample(&truth, 2, 200, &random);
    Objective objective = {.knowledge = knowledge_from(view.names, "", "")};
    MUST(scorer_new(task, &view, (ScoreSpec){&score_bic}, &objective.scorer));
    OrderSearch settings = {1, 0.25, .keep = 3};
    Task other = task_with_threads(4);
    Optima alone, together;
    MUST(auto_optima(task, &objective, settings, &alone));
    MUST(auto_optima(&other, &objective, settings, &together));
    ck_assert_uint_eq(alone.count, together.count);
    for (size_t i = 0; i < alone.count; i++) {
        Score score;
        MUST(scorer_dag(task, objective.scorer, &alone.items[i].dag, &score));
        ck_assert(score == alone.items[i].score);
        ck_assert(graph_equal(&alone.items[i].dag, &together.items[i].dag));
    }
    scorer_free(objective.scorer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_district_prunes_and_scores_the_rest_to_the_bit, 0, 3);
    tcase_add_test(tests, threads_do_not_change_a_wide_search);
    tcase_add_test(tests, a_wide_search_scores_no_less_than_the_truth);
}
