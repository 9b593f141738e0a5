#include "core/graph/order.h"
#include "core/learn/climb.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

static LearnProblem problem_of(const View *view, const Constraints *constraints) {
    Knowledge *knowledge = TEST_ARRAY(Knowledge, 1);
    MUST(knowledge_init(task, knowledge, view->names, constraints));
    return (LearnProblem){view, knowledge, {&score_bic, 1}};
}

static Graph learn(Task *with, Search *search, const LearnProblem *problem) {
    LearnResult result = {0};
    MUST(search(with, problem, &result));
    MUST(graph_require_dag(task, &result.dag));
    ck_assert(knowledge_admits(problem->knowledge, &result.dag));
    return result.dag;
}

static Score score_of(const LearnProblem *problem, const Graph *dag) {
    Score score;
    MUST(score_dag(task, problem->view, problem->score, dag, &score));
    return score;
}

/* Every other problem has knowledge, and they run through the scores, weights and experiments. */
static LearnProblem random_problem(int index, uint32_t count, size_t rows) {
    static const ScoreRule *const rules[] = {&score_bic, &score_bdeu, &score_k2, &score_aic,
                                             &score_qnml};
    Random random = random_new(1, (uint64_t)index);
    Graph truth = fixture_random_dag(count, 3 * count / 2, &random);
    View *view = TEST_ARRAY(View, 1);
    *view = fixture_sample(&truth, 4, rows, &random);
    if (index % 3 == 1)
        *view = view_with_weights(view, 4, &random);
    if (index % 7 == 2)
        *view = view_with_interventions(view, &random);
    Constraints constraints = {.limits_parents = true, .max_parents = 1 + (uint32_t)index % 3};
    constraints.required = (EdgeList){(Edge[]){{2, 0}, {4, 2}}, 2};
    constraints.forbidden = (EdgeList){(Edge[]){{0, 1}, {3, 1}, {1, 3}, {5, 4}, {3, 5}}, 5};
    LearnProblem problem = problem_of(view, index % 2 ? &constraints : NULL);
    problem.score.rule = rules[index % 5];
    return problem;
}

/* The best score one change of a pair away, by scoring each whole DAG. */
static Score best_neighbour(Scorer *scorer, const Knowledge *knowledge, const Graph *dag) {
    Score best = SCORE_NONE;
    for (Node u = 0; u < dag->names.count; u++)
        for (Node v = 0; v < u; v++)
            for (Link link = LINK_ABSENT; link <= LINK_BACKWARD; link++) {
                Graph changed;
                Score score = SCORE_NONE;
                MUST(graph_copy(task, dag, &changed));
                MUST(graph_set_link(task, &changed, u, v, link));
                if (link != graph_link(dag, u, v) && knowledge_admits(knowledge, &changed) &&
                    graph_require_acyclic(task, &changed) == STATUS_OK)
                    MUST(scorer_dag(task, scorer, &changed, &score));
                best = score > best ? score : best;
            }
    return best;
}

/* Random moves between the best ones reach removals and reversals that a climb seldom makes. */
static Status wander_and_check(Task *with, Climb *climb) {
    Random random = random_new(2, 0);
    uint32_t count = climb->dag.names.count;
    for (int step = 0; step < 25; step++) {
        Score before;
        Score after;
        MUST(scorer_dag(task, climb->scorer, &climb->dag, &before));
        Move move = climb_best(climb);
        ck_assert(before + move.gain ==
                  best_neighbour(climb->scorer, climb->knowledge, &climb->dag));
        Move other = climb_best_between(climb, (Node)random_below(&random, count),
                                        (Node)random_below(&random, count));
        move = step % 3 && other.gain != SCORE_NONE ? other : move;
        TRY(climb_apply(with, climb, move));
        MUST(scorer_dag(task, climb->scorer, &climb->dag, &after));
        ck_assert(after == before + move.gain && after == climb->score);
    }
    return STATUS_OK;
}

START_TEST(the_best_move_is_the_best_of_all_neighbours) {
    LearnProblem problem = random_problem(_i, 6, 300);
    MUST(climb_run(task, &problem, wander_and_check, &(LearnResult){0}));
}

START_TEST(both_searches_end_at_a_top_and_tabu_at_no_lower_one) {
    LearnProblem problem = random_problem(_i, 9, 500);
    Graph climbed = learn(task, learn_hc, &problem);
    Graph walked = learn(task, learn_tabu, &problem);
    Scorer *scorer;
    MUST(scorer_new(task, problem.view, problem.score, &scorer));
    ck_assert(best_neighbour(scorer, problem.knowledge, &climbed) <= score_of(&problem, &climbed));
    ck_assert(best_neighbour(scorer, problem.knowledge, &walked) <= score_of(&problem, &walked));
    scorer_free(scorer);
    ck_assert(score_of(&problem, &walked) >= score_of(&problem, &climbed));
}

START_TEST(tabu_often_gets_past_the_first_top) {
    int higher = 0;
    for (int index = 0; index < 20; index++) {
        LearnProblem problem = random_problem(10 * index, 15, 2000);
        Graph climbed = learn(task, learn_hc, &problem);
        Graph walked = learn(task, learn_tabu, &problem);
        higher += score_of(&problem, &walked) > score_of(&problem, &climbed);
    }
    ck_assert_int_ge(higher, 10);
}

START_TEST(threads_and_the_order_of_rows_change_nothing) {
    Search *search = (Search *[]){learn_hc, learn_tabu, learn_chow_liu}[_i % 3];
    LearnProblem problem = random_problem(_i, 70, 3000);
    Graph alone = learn(task, search, &problem);
    View shuffled = view_shuffled(problem.view, &(Random){7});
    problem.view = &shuffled;
    Task threaded = task_with_threads(3);
    Graph together = learn(&threaded, search, &problem);
    ck_assert(graph_equal(&alone, &together));
}

/* A and B nearly always agree, C is independent of both, and D is constant. */
static View pair_and_bystanders(void) {
    return FIXTURE_VIEW("0000000011111111", "0000000011111110", "0101010101010101",
                        "0000000000000000");
}

static void expect_learnt(Search *search, const Constraints *constraints, const char *start,
                          const char *edges) {
    View view = pair_and_bystanders();
    LearnProblem problem = problem_of(&view, constraints);
    Graph first = fixture_graph(4, start);
    problem.start = *start ? &first : NULL;
    Graph dag = learn(task, search, &problem);
    Graph expected = fixture_graph(4, edges);
    ck_assert(graph_equal(&dag, &expected));
}

START_TEST(knowledge_is_obeyed) {
    Search *search = (Search *[]){learn_hc, learn_tabu, learn_chow_liu}[_i];
    EdgeList forward = {(Edge[]){{0, 1}}, 1};
    EdgeList backward = {(Edge[]){{1, 0}}, 1};
    EdgeList both = {(Edge[]){{0, 1}, {1, 0}}, 2};
    EdgeList idle = {(Edge[]){{3, 2}}, 1};
    expect_learnt(search, &(Constraints){.forbidden = forward}, "", "B>A");
    expect_learnt(search, &(Constraints){.forbidden = backward}, "", "A>B");
    expect_learnt(search, &(Constraints){.required = idle, .forbidden = both}, "", "D>C");
    expect_learnt(search, &(Constraints){.limits_parents = true}, "", "");
}

START_TEST(a_start_keeps_its_good_edges_and_loses_its_bad_ones) {
    Search *search = _i ? learn_tabu : learn_hc;
    expect_learnt(search, NULL, "A>B A>C", "A>B");
    expect_learnt(search, NULL, "B>A C>B", "B>A");
    expect_learnt(search, NULL, "A>B D>C A>D", "A>B");
}

START_TEST(tables_without_rows_or_pairs_give_no_edges) {
    Search *search = (Search *[]){learn_hc, learn_tabu, learn_chow_liu}[_i];
    View views[] = {FIXTURE_VIEW("", ""), FIXTURE_VIEW("0110")};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        LearnProblem problem = problem_of(&views[i], NULL);
        Graph dag = learn(task, search, &problem);
        ck_assert_uint_eq(dag.parents[0].count + dag.children[0].count, 0);
    }
}

/* Any parent is free for a child with one state, or with one row in each cell. */
START_TEST(parents_that_change_nothing_are_never_added) {
    View view = awkward_view(300, 40, &(Random){3});
    LearnProblem problem = problem_of(&view, NULL);
    problem.score.rule = _i ? &score_bdeu : &score_bic;
    Graph dag = learn(task, learn_tabu, &problem);
    for (Node node = 0; node < 300; node++)
        if (view.variables[node].state_count == 1)
            ck_assert_uint_eq(dag.parents[node].count + dag.children[node].count, 0);
}

START_TEST(a_cancelled_search_stops) {
    LearnProblem problem = random_problem(0, 9, 500);
    task->control = &(Control){STATUS_CANCELLED};
    MUST_FAIL(learn_tabu(task, &problem, &(LearnResult){0}), CANCELLED, "cancelled");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_best_move_is_the_best_of_all_neighbours, 0, 15);
    tcase_add_loop_test(tests, both_searches_end_at_a_top_and_tabu_at_no_lower_one, 0, 30);
    tcase_add_test(tests, tabu_often_gets_past_the_first_top);
    tcase_add_loop_test(tests, threads_and_the_order_of_rows_change_nothing, 0, 9);
    tcase_add_loop_test(tests, knowledge_is_obeyed, 0, 3);
    tcase_add_loop_test(tests, a_start_keeps_its_good_edges_and_loses_its_bad_ones, 0, 2);
    tcase_add_loop_test(tests, tables_without_rows_or_pairs_give_no_edges, 0, 3);
    tcase_add_loop_test(tests, parents_that_change_nothing_are_never_added, 0, 2);
    tcase_add_test(tests, a_cancelled_search_stops);
}
