#include "core/graph/knowledge.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

enum {
    NODES = 6
};

static EdgeList edges_of(Bits bits) {
    EdgeList edges = {TEST_ARRAY(Edge, 64)};
    for (; bits; bits &= bits - 1)
        edges.items[edges.count++] =
            (Edge){(Node)__builtin_ctzll(bits) / 8, (Node)__builtin_ctzll(bits) % 8};
    return edges;
}

static Status init(const Constraints *stated, uint32_t node_count, Knowledge *knowledge) {
    return knowledge_init(task, knowledge, fixture_names(node_count), stated);
}

START_TEST(contradictions_name_their_nodes) {
    Knowledge knowledge;
    Bits ab = bits_edge(0, 1), bc = bits_edge(1, 2), ca = bits_edge(2, 0);
    MUST_FAIL(init(&(Constraints){edges_of(ab | bc | ca)}, 3, &knowledge), INVALID,
              "required: The edges form a cycle: \"A\" -> \"B\" -> \"C\" -> \"A\"");
    MUST_FAIL(init(&(Constraints){edges_of(ab | bits_edge(1, 0))}, 3, &knowledge), INVALID,
              "cycle");
    MUST_FAIL(init(&(Constraints){edges_of(ab), edges_of(ab | bc)}, 3, &knowledge), INVALID,
              "\"A\" -> \"B\" is both required and forbidden");
    Constraints crowded = {edges_of(ab | bits_edge(2, 1)), .limits_parents = true,
                           .max_parents = 1};
    MUST_FAIL(init(&crowded, 3, &knowledge), INVALID, "give \"B\" 2");
    NodeSet tiers[] = {{(Node[]){1}, 1}, {(Node[]){0, 2}, 2}, {(Node[]){2}, 1}};
    MUST_FAIL(init(&(Constraints){edges_of(ab), .tiers = {tiers, 2}}, 3, &knowledge), INVALID,
              "\"A\" -> \"B\" runs from tiers[1] back to tiers[0]");
    MUST_FAIL(init(&(Constraints){.tiers = {tiers, 3}}, 3, &knowledge), INVALID,
              "\"C\" is in both tiers[1] and tiers[2]");
}

START_TEST(tiers_ban_only_edges_that_run_back) {
    NodeSet tiers[] = {{(Node[]){3, 130}, 2}, {0}, {(Node[]){64, 70}, 2}, {(Node[]){0}, 1}};
    int tier_of[140] = {[3] = 1, [130] = 1, [64] = 3, [70] = 3, [0] = 4};
    Knowledge knowledge;
    MUST(init(&(Constraints){.tiers = {tiers, 4}}, 140, &knowledge));
    for (Node u = 0; u < 140; u++)
        for (Node v = 0; v < 140; v++) {
            bool back = tier_of[v] && tier_of[u] > tier_of[v];
            HOLDS(knowledge_allows(&knowledge, u, v) == (u != v && !back), u * 1000 + v);
        }
}

static bool obeys(Bits dag, Bits required, Bits forbidden, uint32_t max_parents) {
    for (Node v = 0; v < NODES; v++)
        if ((uint32_t)__builtin_popcountll(dag & 0x0101010101010101U << v) > max_parents)
            return false;
    return !(required & ~dag) && !(forbidden & dag);
}

START_TEST(the_pog_shows_what_knowledge_forces) {
    Random random = random_new(1, 0);
    for (int trial = 0; trial < 400; trial++) {
        Bits bits = random_moral_dag(NODES, &random), rare = random_next(&random);
        rare &= random_next(&random);
        rare &= random_next(&random);
        Bits required = bits & rare, forbidden = bits_reversed(bits) & rare;
        Constraints stated = {edges_of(required), edges_of(forbidden), .limits_parents = true,
                              .max_parents = 3};
        Knowledge knowledge;
        if (init(&stated, NODES, &knowledge) != STATUS_OK)
            continue;
        BitsList class = brute_extensions(bits | bits_reversed(bits));
        Bits consensus = 0;
        for (size_t i = 0; i < class.count; i++) {
            ArenaMark mark = arena_mark(task->arena);
            Graph member = graph_of_bits(class.items[i], NODES);
            bool admitted = obeys(class.items[i], required, forbidden, 3);
            HOLDS(knowledge_admits(&knowledge, &member) == admitted, class.items[i]);
            consensus |= admitted ? class.items[i] : 0;
            arena_rewind(task->arena, mark);
        }
        Graph dag = graph_of_bits(bits, NODES), pog;
        MUST(knowledge_pog(task, &knowledge, &dag, &pog));
        HOLDS(!obeys(bits, 0, 0, 3) || bits_of_graph(&pog) == consensus, bits);
    }
}

static Bits some_of(Bits edges, Random *random) {
    for (int halvings = 0; halvings < 4; halvings++)
        edges &= random_next(random);
    return edges;
}

START_TEST(narrowing_fails_just_when_no_dag_obeys) {
    Random random = random_new(2, 0);
    size_t narrowed = 0, refused = 0;
    for (int trial = 0; trial < 500; trial++) {
        Bits dag = random_moral_dag(NODES, &random), both = dag | bits_reversed(dag);
        Bits required = some_of(both, &random), forbidden = some_of(both, &random), consensus = 0;
        Knowledge knowledge;
        if (init(&(Constraints){edges_of(required), edges_of(forbidden)}, NODES, &knowledge))
            continue;
        BitsList class = brute_extensions(both);
        for (size_t i = 0; i < class.count; i++)
            consensus |= obeys(class.items[i], required, forbidden, NODES) ? class.items[i] : 0;
        Graph pog = graph_of_bits(both, NODES);
        Status status = knowledge_narrow(task, &knowledge, &pog);
        HOLDS(consensus ? !status && bits_of_graph(&pog) == consensus : status == STATUS_INVALID,
              dag);
        narrowed += consensus != 0;
        refused += consensus == 0;
    }
    ck_assert(narrowed > 50 && refused > 50);
}

START_TEST(one_forbidden_direction_leaves_the_other) {
    Knowledge knowledge;
    MUST(init(&(Constraints){.forbidden = edges_of(bits_edge(0, 1))}, 2, &knowledge));
    Graph dag = fixture_graph(2, "B>A"), pog;
    MUST(knowledge_pog(task, &knowledge, &dag, &pog));
    ck_assert(graph_equal(&pog, &dag));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, contradictions_name_their_nodes);
    tcase_add_test(tests, tiers_ban_only_edges_that_run_back);
    tcase_add_test(tests, the_pog_shows_what_knowledge_forces);
    tcase_add_test(tests, narrowing_fails_just_when_no_dag_obeys);
    tcase_add_test(tests, one_forbidden_direction_leaves_the_other);
}
