#include "core/graph/compare.h"
#include "core/graph/dags.h"
#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/graph/pog.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

static bool contains(BitsList list, Bits bits) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == bits)
            return true;
    return false;
}

/* Closure, extension, listing and count, each against the definition. */
static void check_pog(Bits bits, uint32_t node_count) {
    ArenaMark mark = arena_mark(task->arena);
    Graph pog = graph_of_bits(bits, node_count), dag;
    BitsList expected = brute_extensions(bits), listed = {0};
    bool found;
    MUST(pog_try_extend(task, &pog, &dag, &found));
    HOLDS(found == (expected.count > 0), bits);
    if (found) {
        DagCount count;
        HOLDS(contains(expected, bits_of_graph(&dag)), bits);
        MUST(dags_count(task, &pog, &count));
        HOLDS(count.saturated == expected.count, bits);
        MUST(dags_list(task, &pog, SIZE_MAX, bits_collect, &listed));
        bits_sort(listed);
        HOLDS(listed.count == expected.count, bits);
        HOLDS(!memcmp(listed.items, expected.items, listed.count * sizeof(Bits)), bits);
    }
    MUST(pog_close(task, &pog));
    HOLDS(!found || bits_of_graph(&pog) == brute_consensus(expected), bits);
    arena_rewind(task->arena, mark);
}

START_TEST(every_dag_has_the_pog_of_its_class) {
    static const size_t dag_counts[] = {1, 1, 3, 25, 543, 29281};
    static const size_t class_counts[] = {1, 1, 2, 11, 185, 8782};
    uint32_t node_count = (uint32_t)_i;
    BitsList dags = brute_dags(node_count);
    ck_assert_uint_eq(dags.count, dag_counts[node_count]);
    size_t classes = 0, members = 0;
    for (size_t i = 0; i < dags.count; i++) {
        ArenaMark mark = arena_mark(task->arena);
        Graph dag = graph_of_bits(dags.items[i], node_count), pog;
        MUST(pog_of_dag(task, &dag, &pog));
        BitsList class = brute_extensions(bits_of_graph(&pog));
        HOLDS(contains(class, dags.items[i]), dags.items[i]);
        HOLDS(bits_of_graph(&pog) == brute_consensus(class), dags.items[i]);
        if (class.items[0] == dags.items[i]) {
            classes++;
            members += class.count;
            check_pog(bits_of_graph(&pog), node_count);
        }
        arena_rewind(task->arena, mark);
    }
    ck_assert_uint_eq(classes, class_counts[node_count]);
    ck_assert_uint_eq(members, dags.count);
}

START_TEST(every_mixed_graph_on_four_nodes) {
    for (unsigned code = 0; code < 1 << 12; code++) {
        Bits bits = 0;
        unsigned left = code;
        for (Node u = 0; u < 4; u++)
            for (Node v = u + 1; v < 4; v++, left >>= 2)
                bits |= (left & 1 ? bits_edge(u, v) : 0) | (left & 2 ? bits_edge(v, u) : 0);
        check_pog(bits, 4);
    }
}

START_TEST(chordal_pogs_with_some_edges_directed) {
    Random random = random_new(1, 0);
    for (uint32_t trial = 0; trial < 1200; trial++) {
        uint32_t node_count = 5 + trial % 4;
        Bits dag = random_moral_dag(node_count, &random), kept = ~(Bits)0;
        for (uint32_t halvings = 0; halvings < 2 + trial / 4 % 4; halvings++)
            kept &= random_next(&random);
        check_pog(dag | bits_reversed(dag & ~kept), node_count);
    }
}

START_TEST(random_mixed_graphs) {
    Random random = random_new(2, 0);
    for (uint32_t trial = 0; trial < 3000; trial++) {
        uint32_t node_count = 5 + trial % 3;
        Graph dag = fixture_random_dag(node_count, 3 * node_count, &random);
        Bits bits = bits_of_graph(&dag);
        check_pog(bits | bits_reversed(bits & random_next(&random)), node_count);
    }
}

START_TEST(known_traps) {
    Graph mixed = fixture_graph(6, "B>C F>C F>B F>E E>C D>E D>B D>C A>C B-E F-A");
    Graph dense = fixture_graph(6, "A-B A-C B-C B-D B-E B-F C-D C-E C-F D-E E-F");
    Graph square = fixture_graph(5, "A-B B-C C-D A-D D>E"), dag;
    DagCount count;
    MUST(dags_count(task, &mixed, &count));
    ck_assert_str_eq(count.decimal, "4");
    MUST(dags_count(task, &dense, &count));
    ck_assert_str_eq(count.decimal, "54");
    MUST_FAIL(dags_count(task, &square, &count), INVALID, "left: \"A\", \"B\", \"C\", \"D\".");
    MUST_FAIL(pog_extend(task, &square, &dag), INVALID, "no extension");

    Graph diamond = fixture_graph(4, "A>B A>C B>D C>D");
    Graph reversed = fixture_graph(4, "B>A C>A D>B D>C");
    EdgeList differing;
    MUST(graph_class_difference(task, &diamond, &reversed, &differing));
    ck_assert_uint_eq(differing.count, 4);
}

START_TEST(faults_are_shown_by_name) {
    Graph cyclic = fixture_graph(5, "B>C C>D D>B D>A E>B"), mixed = fixture_graph(3, "A>B B-C"),
          out;
    const char *cycle = "cycle: \"D\" -> \"B\" -> \"C\" -> \"D\".";
    MUST_FAIL(graph_require_acyclic(task, &cyclic), INVALID, cycle);
    MUST_FAIL(pog_extend(task, &cyclic, &out), INVALID, cycle);
    MUST_FAIL(pog_of_dag(task, &mixed, &out), INVALID, "\"B\" and \"C\" is undirected");
    Edge edges[] = {{0, 1}, {0, 1}, {1, 0}, {2, 2}};
    Names names = fixture_names(3);
    MUST(graph_of_edges(task, names, &(EdgeList){edges, 2}, NULL, &out));
    MUST_FAIL(graph_of_edges(task, names, &(EdgeList){edges, 3}, NULL, &out), INVALID, "cycle");
    MUST_FAIL(graph_of_edges(task, names, NULL, &(EdgeList){edges, 4}, &out), INVALID, "self-loop");
    MUST_FAIL(graph_of_edges(task, names, &(EdgeList){edges, 1}, &(EdgeList){edges, 1}, &out),
              INVALID, "both directed and undirected");
}

START_TEST(listing_stops_at_its_limit) {
    Graph clique = fixture_graph(4, "A-B A-C A-D B-C B-D C-D");
    for (size_t limit = 0; limit < 30; limit += 5) {
        BitsList listed = {0};
        MUST(dags_list(task, &clique, limit, bits_collect, &listed));
        ck_assert_uint_eq(listed.count, limit < 24 ? limit : 24);
    }
}

/* Two independent routes to the same pog: Chickering's labels, and Meek's rules on the colliders.
 */
START_TEST(large_pogs_agree_with_closed_colliders) {
    Random random = random_new(3, (uint64_t)_i);
    Graph dag = fixture_random_dag(500, 300 + 150 * (uint32_t)_i, &random), pog, pattern, again;
    MUST(pog_of_dag(task, &dag, &pog));
    MUST(graph_copy(task, &dag, &pattern));
    for (Node v = 0; v < 500; v++)
        for (size_t i = 0; i < dag.parents[v].count; i++) {
            const Node *parents = dag.parents[v].items;
            bool collides = false;
            for (size_t k = 0; k < dag.parents[v].count; k++)
                collides |= k != i && !graph_adjacent(&dag, parents[i], parents[k]);
            if (!collides)
                MUST(graph_set_link(task, &pattern, parents[i], v, LINK_UNDIRECTED));
        }
    MUST(pog_close(task, &pattern));
    ck_assert(graph_equal(&pog, &pattern));
    MUST(pog_complete(task, &pog, &again));
    ck_assert(graph_equal(&pog, &again));
}

START_TEST(comparison_lists_the_edges_behind_each_figure) {
    Graph graph = fixture_graph(6, "A>B C>B C-D E>A E-F");
    Graph truth = fixture_graph(6, "A>B B>C C>D F>A E-F");
    Comparison found;
    MUST(graph_compare(task, &graph, &truth, &found));
    ck_assert_uint_eq(found.correct.count, 2);
    ck_assert_uint_eq(comparison_errors(&found), 4);
    ck_assert_mem_eq(found.correct.items, ((Edge[]){{0, 1}, {4, 5}}), 2 * sizeof(Edge));
    ck_assert_mem_eq(found.wrong_orientation.items, ((Edge[]){{2, 1}, {2, 3}}), 2 * sizeof(Edge));
    ck_assert_mem_eq(found.wrong_connection.items, (&(Edge){4, 0}), sizeof(Edge));
    ck_assert_mem_eq(found.missing.items, (&(Edge){5, 0}), sizeof(Edge));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_dag_has_the_pog_of_its_class, 0, 6);
    tcase_add_test(tests, every_mixed_graph_on_four_nodes);
    tcase_add_test(tests, chordal_pogs_with_some_edges_directed);
    tcase_add_test(tests, random_mixed_graphs);
    tcase_add_test(tests, known_traps);
    tcase_add_test(tests, faults_are_shown_by_name);
    tcase_add_test(tests, listing_stops_at_its_limit);
    tcase_add_loop_test(tests, large_pogs_agree_with_closed_colliders, 0, 4);
    tcase_add_test(tests, comparison_lists_the_edges_behind_each_figure);
}
