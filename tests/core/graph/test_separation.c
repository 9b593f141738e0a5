#include "core/graph/pog.h"
#include "core/graph/separation.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

static NodeSet set_of(unsigned mask, Node room[8]) {
    NodeSet set = {room};
    for (; mask; mask &= mask - 1)
        room[set.count++] = (Node)__builtin_ctz(mask);
    return set;
}

static bool reaches(Bits dag, Node node, unsigned targets) {
    bool found = targets >> node & 1;
    for (Node v = 0; v < 8 && !found; v++)
        found = dag & bits_edge(node, v) && reaches(dag, v, targets);
    return found;
}

static bool is_active(Bits dag, const Node *trail, size_t length, unsigned given) {
    unsigned seen = 1U << trail[0];
    for (size_t i = 1; i < length; i++) {
        bool arrives = dag & bits_edge(trail[i - 1], trail[i]);
        if (seen >> trail[i] & 1 || (!arrives && !(dag & bits_edge(trail[i], trail[i - 1]))))
            return false;
        seen |= 1U << trail[i];
        bool collides = arrives && i + 1 < length && dag & bits_edge(trail[i + 1], trail[i]);
        if (collides ? !reaches(dag, trail[i], given) : given >> trail[i] & 1)
            return false;
    }
    return true;
}

/* `graph` is the DAG or its pog. */
static void check_query(Bits dag, const Graph *graph, unsigned a, unsigned b, unsigned given) {
    Node room[3][8];
    NodeSet sets[] = {set_of(a, room[0]), set_of(b, room[1]), set_of(given, room[2])};
    Separation found;
    ArenaMark mark = arena_mark(task->arena);
    HOLDS(graph_separation(task, graph, &sets[0], &sets[1], &sets[2], &found) == STATUS_OK, dag);
    HOLDS(found.separated == brute_separated(dag, a, b, given), dag);
    if (!found.separated) {
        const Node *trail = found.trail.items;
        HOLDS(a >> trail[0] & 1 && b >> trail[found.trail.count - 1] & 1, dag);
        HOLDS(is_active(dag, trail, found.trail.count, given), dag);
    }
    arena_rewind(task->arena, mark);
}

/* Each digit of `code` in base 4 puts a node in no set, on a side, or among the given. */
static void check_coded(Bits dag, const Graph *graph, uint64_t code) {
    unsigned sets[4] = {0};
    for (Node v = 0; v < graph->names.count; v++, code /= 4)
        sets[code % 4] |= 1U << v;
    if (sets[1] && sets[2])
        check_query(dag, graph, sets[1], sets[2], sets[3]);
}

START_TEST(every_query_on_four_nodes) {
    BitsList dags = brute_dags(4);
    for (size_t i = 0; i < dags.count; i++) {
        Graph dag = graph_of_bits(dags.items[i], 4), pog;
        MUST(pog_of_dag(task, &dag, &pog));
        for (unsigned code = 0; code < 256; code++) {
            check_coded(dags.items[i], &dag, code);
            check_coded(dags.items[i], &pog, code);
        }
    }
}

/* The DAGs come under every labelling, so one pair and one given set of each size meet every
 * shape of query between two nodes. */
START_TEST(every_dag_on_five_nodes) {
    BitsList dags = brute_dags(5);
    Random random = random_new(1, 0);
    for (size_t i = 0; i < dags.count; i++) {
        ArenaMark mark = arena_mark(task->arena);
        Graph dag = graph_of_bits(dags.items[i], 5), pog;
        MUST(pog_of_dag(task, &dag, &pog));
        for (unsigned size = 0; size <= 3; size++)
            check_query(dags.items[i], &pog, 1, 2, ((1U << size) - 1) << 2);
        for (int trial = 0; trial < 4; trial++)
            check_coded(dags.items[i], trial ? &pog : &dag, random_next(&random));
        arena_rewind(task->arena, mark);
    }
}

START_TEST(dense_pogs_on_eight_nodes) {
    Random random = random_new(3, 0);
    for (int trial = 0; trial < 1000; trial++) {
        Graph dag = fixture_random_dag(8, 16, &random), pog;
        MUST(pog_of_dag(task, &dag, &pog));
        for (int query = 0; query < 30; query++) {
            uint64_t word = random_next(&random);
            check_query(bits_of_graph(&dag), &pog, 1, 2, (unsigned)(word & word >> 8) & 0xFC);
        }
    }
}

START_TEST(a_bridged_trail_can_be_the_only_active_one) {
    Graph dag = fixture_graph(4, "C>A D>A D>B A>B");
    Node room[3][8];
    NodeSet y = set_of(4, room[0]), x = set_of(2, room[1]), given = set_of(1, room[2]);
    Separation found;
    MUST(graph_separation(task, &dag, &y, &x, &given, &found));
    ck_assert_uint_eq(found.trail.count, 4);
    ck_assert_mem_eq(found.trail.items, ((Node[]){2, 0, 3, 1}), 4 * sizeof(Node));
    MUST_FAIL(graph_separation(task, &dag, &y, &y, &given, &found), INVALID, "\"C\" is on both");
    MUST_FAIL(graph_separation(task, &dag, &y, &x, &x, &found), INVALID, "overlap: \"B\"");
}

/* The blanket is the nodes that all the others fail to separate from this one. */
START_TEST(blankets_follow_from_separation) {
    Random random = random_new(2, 0);
    for (int trial = 0; trial < 300; trial++) {
        Graph dag = fixture_random_dag(8, 11, &random), pog;
        MUST(pog_of_dag(task, &dag, &pog));
        Bits bits = bits_of_graph(&dag);
        Node node = (Node)random_below(&random, 8);
        NodeSet blanket;
        MUST(graph_blanket(task, trial % 2 ? &dag : &pog, node, &blanket));
        for (Node v = 0; v < 8; v++) {
            unsigned others = 0xFF & ~(1U << node | 1U << v);
            bool needed = v != node && !brute_separated(bits, 1U << node, 1U << v, others);
            HOLDS(node_set_has(&blanket, v) == needed, bits);
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_query_on_four_nodes);
    tcase_add_test(tests, every_dag_on_five_nodes);
    tcase_add_test(tests, dense_pogs_on_eight_nodes);
    tcase_add_test(tests, a_bridged_trail_can_be_the_only_active_one);
    tcase_add_test(tests, blankets_follow_from_separation);
}
