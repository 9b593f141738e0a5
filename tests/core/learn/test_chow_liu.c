#include <math.h>

#include "core/graph/order.h"
#include "core/learn/branching.h"
#include "core/learn/learn.h"
#include "core/score/information.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

enum {
    NODES = 5,
    WIDTH = NODES + 1,
    ASSIGNMENTS = WIDTH * WIDTH * WIDTH * WIDTH * WIDTH
};

/* BRANCHING_NO_EDGE unless the parents (NODES: none) make a forest of edges that exist. */
static int64_t forest_weight(const int64_t *weights, const Node *parents) {
    int64_t total = 0;
    for (Node child = 0; child < NODES; child++) {
        Node above = child;
        for (int step = 0; step < NODES && above != NODES; step++)
            above = parents[above];
        if (above != NODES || weights[child * WIDTH + parents[child]] == BRANCHING_NO_EDGE)
            return BRANCHING_NO_EDGE;
        total += weights[child * WIDTH + parents[child]];
    }
    return total;
}

static int64_t heaviest_forest(const int64_t *weights) {
    int64_t best = BRANCHING_NO_EDGE;
    for (uint32_t code = 0; code < ASSIGNMENTS; code++) {
        Node parents[NODES];
        for (uint32_t child = 0, rest = code; child < NODES; child++, rest /= WIDTH)
            parents[child] = rest % WIDTH;
        int64_t weight = forest_weight(weights, parents);
        best = weight > best ? weight : best;
    }
    return best;
}

START_TEST(the_branching_is_the_heaviest_of_all) {
    Random random = random_new(1, 0);
    for (int trial = 0; trial < 400; trial++) {
        int64_t weights[NODES * WIDTH];
        int64_t used_up[NODES * WIDTH];
        for (size_t i = 0; i < COUNT_OF(weights); i++) {
            int64_t weight =
                i % WIDTH == NODES ? 0 : (int64_t)random_below(&random, trial % 2 ? 4 : 99);
            weights[i] = used_up[i] = random_below(&random, 4) ? weight : BRANCHING_NO_EDGE;
        }
        int64_t best = heaviest_forest(weights);
        if (best == BRANCHING_NO_EDGE)
            continue;
        Node parents[NODES];
        MUST(branching_find(task, NODES, used_up, parents));
        for (Node child = 0; child < NODES; child++)
            parents[child] = parents[child] == NODE_NONE ? NODES : parents[child];
        ck_assert_int_eq(forest_weight(weights, parents), best);
    }
}

static double naive_information(const View *view, Node u, Node v) {
    RowFilter both = {.complete = {(Node[]){u, v}, 2}};
    const uint64_t *joint = naive_table(view, (Node[]){u, v}, 2, NULL);
    const uint64_t *of_u = naive_table(view, &u, 1, &both);
    const uint64_t *of_v = naive_table(view, &v, 1, &both);
    double rows = (double)*naive_table(view, NULL, 0, &both);
    double sum = 0;
    for (size_t x = 0; x < view->variables[u].state_count; x++)
        for (size_t y = 0; y < view->variables[v].state_count; y++, joint++)
            if (*joint)
                sum += (double)*joint / rows *
                       log((double)*joint * rows / (double)of_u[x] / (double)of_v[y]);
    return sum;
}

START_TEST(information_matches_its_definition) {
    Random random = random_new(2, (uint64_t)_i);
    View view = awkward_view(8, 900, &random);
    view = fixture_blank(&view, _i & 1 ? 0.2 : 0, &random);
    view = _i & 2 ? view_with_weights(&view, 1000000, &random) : view;
    const Counter *counter;
    double *information;
    MUST(counter_new(task, &view, &counter));
    MUST(pairwise_information(task, counter, &information));
    const uint64_t *table = naive_table(&view, (Node[]){5, 2}, 2, NULL);
    ck_assert(information[2 * 8 + 5] == table_information(table, view.variables[5].state_count,
                                                          view.variables[2].state_count));
    for (Node u = 0; u < 8; u++)
        for (Node v = 0; v < 8; v++)
            ck_assert_double_eq_tol(information[u * 8 + v],
                                    u == v ? 0 : naive_information(&view, u, v), 1e-12);
}

static Graph learn(const View *view, const Constraints *constraints) {
    Knowledge knowledge;
    MUST(knowledge_init(task, &knowledge, view->names, constraints));
    LearnResult result = {0};
    MUST(learn_chow_liu(task, &(LearnProblem){view, &knowledge, {&score_bic}}, &result));
    MUST(graph_require_dag(task, &result.dag));
    ck_assert(knowledge_admits(&knowledge, &result.dag));
    return result.dag;
}

START_TEST(the_forest_holds_the_most_information) {
    Random random = random_new(3, (uint64_t)_i);
    Graph truth = fixture_random_dag(NODES, 6, &random);
    View view = fixture_sample(&truth, 4, 1000, &random);
    int64_t weights[NODES * WIDTH] = {0};
    Node parents[NODES];
    Graph dag = learn(&view, NULL);
    for (Node child = 0; child < NODES; child++) {
        double alone = naive_family_score(&view, (ScoreSpec){&score_bic}, child, &(NodeSet){0});
        for (Node parent = 0; parent < NODES; parent++)
            weights[child * WIDTH + parent] =
                parent != child && naive_family_score(&view, (ScoreSpec){&score_bic}, child,
                                                      &(NodeSet){&parent, 1}) > alone
                    ? llrint(naive_information(&view, parent, child) * 1e12)
                    : BRANCHING_NO_EDGE;
        ck_assert_uint_le(dag.parents[child].count, 1);
        parents[child] = dag.parents[child].count ? dag.parents[child].items[0] : NODES;
    }
    ck_assert_int_ge(forest_weight(weights, parents), heaviest_forest(weights) - NODES);
}

START_TEST(required_parents_are_kept_without_a_cycle) {
    View view = FIXTURE_VIEW("0101010101010101", "0000000011111111", "0000000011111111");
    Graph dag = learn(&view, &(Constraints){.required = {(Edge[]){{0, 2}, {1, 2}}, 2}});
    Graph expected = fixture_graph(3, "A>C B>C");
    ck_assert(graph_equal(&dag, &expected));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_branching_is_the_heaviest_of_all);
    tcase_add_loop_test(tests, information_matches_its_definition, 0, 8);
    tcase_add_loop_test(tests, the_forest_holds_the_most_information, 0, 20);
    tcase_add_test(tests, required_parents_are_kept_without_a_cycle);
}
