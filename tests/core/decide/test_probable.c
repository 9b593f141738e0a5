#include <math.h>

#include "core/count/distinct.h"
#include "core/decide/probable.h"
#include "core/graph/order.h"
#include "core/graph/pog.h"
#include "core/learn/ranking.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

static const ScoreSpec bdeu = {&score_bdeu, 1};

static Knowledge knowledge_of(Names names, const Constraints *constraints) {
    Knowledge knowledge;
    MUST(knowledge_init(task, &knowledge, names, constraints));
    return knowledge;
}

static double score_of(const CandidateRecipe *recipe, const Graph *dag) {
    Score score;
    MUST(score_dag(task, recipe->view, bdeu, dag, &score));
    double total = score_to_double(score);
    for (Node v = 0; recipe->bonus && v < dag->names.count; v++)
        for (size_t i = 0; i < dag->parents[v].count; i++)
            total += recipe->bonus[v * dag->names.count + dag->parents[v].items[i]];
    return total;
}

/* The graph on four nodes whose six pairs are the digits of `code` in base 3. */
static bool numbered_dag(unsigned code, Graph *dag) {
    Node *order;
    *dag = fixture_graph(4, "");
    for (Node u = 0; u < 4; u++)
        for (Node v = u + 1; v < 4; v++, code /= 3)
            MUST(graph_set_link(task, dag, u, v, (Link)(code % 3)));
    return graph_order(task, dag, &order) == STATUS_OK;
}

static uint32_t find_equivalent(const CandidateSet *set, const Graph *dag, bool *itself) {
    Graph pog, other, other_pog;
    uint32_t found = UINT32_MAX;
    MUST(pog_of_dag(task, dag, &pog));
    *itself = false;
    for (uint32_t i = 0; i < set->count; i++) {
        MUST(candidate_graph(task, set, i, &other));
        MUST(pog_of_dag(task, &other, &other_pog));
        *itself |= graph_equal(dag, &other);
        if (graph_equal(&pog, &other_pog))
            found = set->class_of[i];
    }
    return found;
}

START_TEST(a_small_set_is_the_best_whole_classes_of_all_dags) {
    Random random = random_new(11, (uint64_t)_i);
    Graph truth = fixture_random_dag(4, 4, &random), dag;
    View view = fixture_sample(&truth, 3, 150, &random);
    Constraints constraints = {.forbidden = {(Edge[]){{0, 1}}, (size_t)_i % 2}};
    Knowledge knowledge = knowledge_of(view.names, &constraints);
    double bonus[16] = {[2 * 4 + 3] = 3, [1 * 4 + 2] = -2};
    CandidateRecipe recipe = {&view, &knowledge, 25, 1, 0, _i % 3 ? bonus : NULL};
    CandidateSet set;
    MUST(probable_candidates(task, &recipe, &set));
    ck_assert_uint_ge(set.count, 25);
    ck_assert_uint_lt(set.count - set.classes[set.class_count - 1].members, 25);
    double best_outside = -INFINITY, *best_inside = TEST_ARRAY(double, set.class_count);
    for (unsigned code = 0; code < 729; code++) {
        if (!numbered_dag(code, &dag))
            continue;
        bool itself, admitted = knowledge_admits(&knowledge, &dag);
        uint32_t class = find_equivalent(&set, &dag, &itself);
        ck_assert(itself == (admitted && class != UINT32_MAX));
        double score = score_of(&recipe, &dag);
        if (itself && (best_inside[class] == 0 || score > best_inside[class]))
            best_inside[class] = score;
        if (admitted && !itself)
            best_outside = fmax(best_outside, score);
    }
    for (uint32_t class = 0; class < set.class_count; class ++)
        ck_assert_double_ge(best_inside[class], best_outside - 1e-9);
}
END_TEST

START_TEST(the_search_finds_what_the_exact_ranking_does) {
    Random random = random_new(12, (uint64_t)_i);
    Graph truth = fixture_random_dag(9, 11, &random);
    View view = fixture_sample(&truth, 3, 2000, &random);
    Knowledge knowledge = knowledge_of(view.names, NULL);
    Objective objective = {.knowledge = &knowledge};
    Optima optima = {0};
    Ranking exact = {0}, searched = {0};
    MUST(scorer_new(task, &view, bdeu, &objective.scorer));
    MUST(ranking_exact(task, &objective, 100, &exact));
    MUST(order_search(task, &objective, (OrderSearch){.effort = 1, .keep = 8}, &optima));
    MUST(ranking_search(task, &objective, &optima, 100, &searched));
    scorer_free(objective.scorer);
    ck_assert_uint_eq(searched.count, exact.count);
    for (size_t i = 0; i < exact.count; i++)
        ck_assert(searched.items[i].score == exact.items[i].score);
}
END_TEST

START_TEST(threads_and_the_order_of_rows_change_nothing) {
    Random random = random_new(13, 0);
    Graph truth = fixture_random_dag(24, 30, &random);
    View view = fixture_sample(&truth, 3, 1500, &random), shuffled = view_shuffled(&view, &random);
    Knowledge knowledge = knowledge_of(view.names, NULL);
    CandidateSet one, many;
    Task threaded = task_with_threads(4);
    MUST(probable_candidates(task, &(CandidateRecipe){&view, &knowledge, 200, 1}, &one));
    MUST(probable_candidates(&threaded, &(CandidateRecipe){&shuffled, &knowledge, 200, 1}, &many));
    ck_assert_uint_ge(one.count, 200);
    ck_assert_uint_eq(one.count, many.count);
    for (uint32_t i = 0; i < one.count; i++)
        ck_assert_str_eq(one.names[i], many.names[i]);
}
END_TEST

START_TEST(no_rows_give_the_sparsest_graphs_and_certain_edges) {
    uint32_t count = _i ? 20 : 6;
    Random random = random_new(14, 0);
    Graph empty = fixture_graph(count, ""), first;
    View view = fixture_sample(&empty, 2, 0, &random);
    Knowledge knowledge = knowledge_of(view.names, NULL);
    double *bonus = TEST_ARRAY(double, (size_t)count *count);
    bonus[1 * count + 0] = INFINITY;
    CandidateSet set;
    MUST(probable_candidates(task, &(CandidateRecipe){&view, &knowledge, 100, 1, 0, bonus}, &set));
    ck_assert_uint_ge(set.count, 100);
    ck_assert_uint_eq(set.classes[0].members, 2);
    MUST(candidate_graph(task, &set, 0, &first));
    graph_unlink(&first, 0, 1);
    ck_assert(graph_equal(&first, &empty));
    for (uint32_t i = 0; i < set.count; i++)
        ck_assert(candidate_link(&set, i, 0, 1) != LINK_ABSENT);
}
END_TEST

START_TEST(a_constant_variable_gets_no_edges) {
    View view = FIXTURE_VIEW("00110011", "01010011", "00000000");
    Knowledge knowledge = knowledge_of(view.names, NULL);
    CandidateSet set;
    MUST(probable_candidates(task, &(CandidateRecipe){&view, &knowledge, 100, 1}, &set));
    ck_assert_uint_eq(set.count, 3);
}
END_TEST

/* A copies B, so under BDeu it gains by any parent that only thins the prior. */
START_TEST(a_constant_of_two_states_gets_only_the_edges_that_are_reported) {
    View view = FIXTURE_VIEW("00110011", "00110011", "00000000");
    Variable variables[] = {view.variables[0], view.variables[1], view.variables[1]};
    variables[2].cells = view.variables[2].cells;
    view.variables = variables;
    Knowledge knowledge = knowledge_of(view.names, NULL);
    CandidateRecipe recipe = {&view, &knowledge, 100, 1};
    CandidateSet set;
    MUST(probable_candidates(task, &recipe, &set));
    ck_assert_uint_eq(set.count, 3);
    recipe.bonus = (double[9]){[2 * 3 + 0] = 50};
    MUST(probable_candidates(task, &recipe, &set));
    ck_assert(candidate_link(&set, 0, 0, 2) == LINK_FORWARD);
    for (uint32_t i = 0; i < set.count; i++)
        ck_assert(candidate_link(&set, i, 1, 2) == LINK_ABSENT);
}
END_TEST

START_TEST(a_class_that_does_not_fit_is_sampled) {
    enum {
        NODES = 8
    }; /* a complete graph on them has 40,320 orientations */
    Random random = random_new(15, 0);
    Graph empty = fixture_graph(NODES, "");
    View view = fixture_sample(&empty, 2, 20, &random);
    Knowledge knowledge = knowledge_of(view.names, NULL);
    double bonus[NODES * NODES];
    for (size_t i = 0; i < COUNT_OF(bonus); i++)
        bonus[i] = 200;
    bonus[1 * NODES + 0] = 210;
    CandidateSet set;
    MUST(probable_candidates(task, &(CandidateRecipe){&view, &knowledge, 10, 1, 0, bonus}, &set));
    ck_assert(set.sampled);
    ck_assert_uint_eq(set.classes[0].open.count, NODES * (NODES - 1) / 2);
    ck_assert_str_eq(set.classes[0].size, "40320");
    for (uint32_t i = 0; i < set.count; i++)
        ck_assert(candidate_link(&set, i, 0, 1) == LINK_FORWARD);
}
END_TEST

/* A path whose edges are all as good either way. Its class has one DAG for each root. */
static CandidateSet path_candidates(uint32_t nodes, uint32_t max_pairs, double first_edge_lead) {
    Random random = random_new(16, 0);
    Graph empty = fixture_graph(nodes, "");
    View view = fixture_sample(&empty, 2, 0, &random);
    Knowledge knowledge =
        knowledge_of(view.names, &(Constraints){.limits_parents = true, .max_parents = 1});
    double *bonus = TEST_ARRAY(double, (size_t)nodes *nodes);
    for (Node v = 1; v < nodes; v++)
        bonus[v * nodes + v - 1] = bonus[(v - 1) * nodes + v] = 50;
    bonus[1 * nodes + 0] += first_edge_lead;
    CandidateSet set;
    MUST(probable_candidates(
        task, &(CandidateRecipe){&view, &knowledge, 100, 1, 0, bonus, max_pairs}, &set));
    return set;
}

START_TEST(a_set_keeps_to_its_pairs) {
    CandidateSet whole = path_candidates(20, 19, 0), cut = path_candidates(20, 10, 0);
    ck_assert(whole.pair_count == 19 && whole.classes[0].members == 20 && !whole.sampled);
    ck_assert(cut.pair_count <= 10 && cut.class_count == 1 && cut.sampled);
    ck_assert_uint_eq(cut.classes[0].open.count, 19);

    CandidateSet led = path_candidates(20, 10, 0.1);
    ck_assert(led.count == 1 && candidate_link(&led, 0, 0, 1) == LINK_FORWARD);
    ck_assert_uint_eq(led.classes[0].open.count, 19);
}
END_TEST

START_TEST(merging_repeated_rows_keeps_the_scores) {
    Random random = random_new(17, 0);
    Graph truth = fixture_random_dag(4, 4, &random);
    View view = fixture_sample(&truth, 2, 400, &random), merged;
    MUST(view_merge_repeats(task, &view, &merged));
    ck_assert(merged.rows <= 16 && merged.total == 400);
    Score before, after;
    MUST(score_dag(task, &view, bdeu, &truth, &before));
    MUST(score_dag(task, &merged, bdeu, &truth, &after));
    ck_assert(before == after);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_small_set_is_the_best_whole_classes_of_all_dags, 0, 6);
    tcase_add_loop_test(tests, the_search_finds_what_the_exact_ranking_does, 0, 8);
    tcase_add_test(tests, threads_and_the_order_of_rows_change_nothing);
    tcase_add_loop_test(tests, no_rows_give_the_sparsest_graphs_and_certain_edges, 0, 2);
    tcase_add_test(tests, a_set_keeps_to_its_pairs);
    tcase_add_test(tests, merging_repeated_rows_keeps_the_scores);
    tcase_add_test(tests, a_constant_variable_gets_no_edges);
    tcase_add_test(tests, a_constant_of_two_states_gets_only_the_edges_that_are_reported);
    tcase_add_test(tests, a_class_that_does_not_fit_is_sampled);
}
