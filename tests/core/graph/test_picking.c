/* Counts too large to list, and the uniformity of samples. test_pog.c checks small counts. */
#include <math.h>

#include "core/graph/dags.h"
#include "core/graph/pog.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

/* Each node is joined to the `width` before it. */
static Graph band(uint32_t node_count, uint32_t width) {
    Graph graph;
    MUST(graph_init(task, &graph, fixture_names(node_count)));
    for (Node v = 0; v < node_count; v++)
        for (Node u = v > width ? v - width : 0; u < v; u++)
            MUST(graph_set_link(task, &graph, u, v, LINK_UNDIRECTED));
    return graph;
}

static DagCount count_of(const Graph *pog) {
    DagCount count;
    MUST(dags_count(task, pog, &count));
    return count;
}

START_TEST(a_clique_has_a_factorial) {
    Graph clique = band(30, 30), empty = band(0, 0);
    DagCount count = count_of(&clique);
    ck_assert_str_eq(count.decimal, "265252859812191058636308480000000");
    ck_assert_uint_eq(count.saturated, UINT64_MAX);
    ck_assert_str_eq(count_of(&empty).decimal, "1");
    Graph large = band(200, 200);
    count = count_of(&large);
    ck_assert_uint_eq(strlen(count.decimal), 375);
    ck_assert_mem_eq(count.decimal, "788657867364790503552363213932", 30);
}

/* He, Jia and Yu 2015: a clique less one edge has 2(n-1)! - (n-2)! DAGs, and a tree has n. */
START_TEST(known_formulas) {
    Graph almost = band(20, 18), path = band(5000, 1), star = band(5000, 0);
    ck_assert_uint_eq(count_of(&almost).saturated, 37 * 6402373705728000);
    ck_assert_str_eq(count_of(&path).decimal, "5000");
    for (Node v = 1; v < 5000; v++)
        MUST(graph_set_link(task, &star, 0, v, LINK_UNDIRECTED));
    ck_assert_str_eq(count_of(&star).decimal, "5000");
}

START_TEST(arrows_in_a_large_clique) {
    Graph clique = band(20, 20);
    MUST(graph_set_link(task, &clique, 0, 1, LINK_FORWARD));
    MUST(graph_set_link(task, &clique, 1, 2, LINK_FORWARD));
    MUST(graph_set_link(task, &clique, 7, 5, LINK_FORWARD));
    ck_assert_uint_eq(count_of(&clique).saturated, 2432902008176640000 / 6 / 2);
}

static Status tally(Task *owner, void *context, const Graph *dag) {
    (void)owner, (void)dag;
    ++*(uint64_t *)context;
    return STATUS_OK;
}

static Graph random_chordal(uint32_t node_count, double share, Random *random, Graph *dag) {
    Graph pog;
    *dag = band(node_count, 0);
    for (Node v = 1; v < node_count; v++) {
        Node anchor = (Node)random_below(random, v);
        for (Node u = 0; u <= anchor; u++)
            if (u == anchor || (graph_adjacent(dag, u, anchor) && random_unit(random) < share))
                MUST(graph_set_link(task, dag, u, v, LINK_FORWARD));
    }
    MUST(pog_of_dag(task, dag, &pog));
    return pog;
}

START_TEST(counts_match_the_listing_on_deep_clique_trees) {
    Random random = random_new(4, 0);
    for (uint32_t trial = 0; trial < 100; trial++) {
        Graph dag, pog = random_chordal(9 + trial % 6, 0.7, &random, &dag);
        for (uint32_t i = 0; i < trial % 3; i++) {
            Node v = 1 + (Node)random_below(&random, 8);
            MUST(graph_set_link(task, &pog, dag.parents[v].items[0], v, LINK_FORWARD));
        }
        uint64_t listed = 0;
        MUST(dags_list(task, &pog, SIZE_MAX, tally, &listed));
        ck_assert_uint_eq(count_of(&pog).saturated, listed);
    }
}

static double chi_square(BitsList expected, BitsList drawn) {
    double mean = (double)drawn.count / (double)expected.count, sum = 0;
    size_t at = 0;
    bits_sort(drawn);
    for (size_t i = 0; i < expected.count; i++) {
        double seen = 0;
        for (; at < drawn.count && drawn.items[at] == expected.items[i]; at++)
            seen++;
        sum += (seen - mean) * (seen - mean) / mean;
    }
    ck_assert_msg(at == drawn.count, "A draw is no extension.");
    return sum;
}

START_TEST(samples_are_uniform) {
    Random random = random_new(5, 0);
    double statistic = 0, freedom = 0;
    for (uint32_t trial = 0; trial < 80; trial++) {
        uint32_t node_count = 4 + trial % 4;
        Bits dag = random_moral_dag(node_count, &random), kept = trial % 3 ? dag : 0;
        for (int halvings = 0; halvings < 3; halvings++)
            kept &= random_next(&random);
        Graph pog = graph_of_bits(dag | bits_reversed(dag & ~kept), node_count);
        BitsList expected = brute_extensions(bits_of_graph(&pog)), drawn = {0};
        DagCount count = count_of(&pog);
        MUST(dags_sample(task, &count, 30 * expected.count, &random, bits_collect, &drawn));
        statistic += chi_square(expected, drawn);
        freedom += (double)expected.count - 1;
    }
    ck_assert_double_gt(freedom, 2000);
    ck_assert_double_eq_tol(statistic, freedom, 4 * sqrt(2 * freedom));
}

static Status check_member(Task *owner, void *context, const Graph *dag) {
    Graph pog;
    TRY(pog_of_dag(owner, dag, &pog));
    ck_assert(graph_equal(&pog, context));
    return STATUS_OK;
}

START_TEST(samples_of_a_huge_class_lie_in_it) {
    Random random = random_new(6, 0);
    Graph dag, pog = random_chordal(600, 0.95, &random, &dag);
    DagCount count = count_of(&pog);
    ck_assert_uint_eq(count.saturated, UINT64_MAX);
    MUST(dags_sample(task, &count, 10, &random, check_member, &pog));
}

START_TEST(hard_counts_meet_the_work_limit_or_a_stop) {
    Random random = random_new(7, 0);
    Graph clique = band(120, 120);
    for (int i = 0; i < 300; i++)
        MUST(graph_set_link(task, &clique, (Node)random_below(&random, 60),
                            60 + (Node)random_below(&random, 60), LINK_FORWARD));
    DagCount count;
    MUST_FAIL(dags_count(task, &clique, &count), LIMIT, "work limit");
    Control control = {STATUS_CANCELLED};
    Task stopped = *task;
    stopped.control = &control;
    MUST_FAIL(dags_count(&stopped, &clique, &count), CANCELLED, "cancelled");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_clique_has_a_factorial);
    tcase_add_test(tests, known_formulas);
    tcase_add_test(tests, arrows_in_a_large_clique);
    tcase_add_test(tests, counts_match_the_listing_on_deep_clique_trees);
    tcase_add_test(tests, samples_are_uniform);
    tcase_add_test(tests, samples_of_a_huge_class_lie_in_it);
    tcase_add_test(tests, hard_counts_meet_the_work_limit_or_a_stop);
}
