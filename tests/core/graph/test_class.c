#include "core/graph/class.h"
#include "core/graph/order.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"

enum {
    NODES = 9
};

/* Adds, removes or reverses a few edges. Long paths and triangles make labels spread. */
static void shake(Graph *dag, const Knowledge *knowledge, Random *random) {
    for (uint64_t left = 1 + random_below(random, 6); left > 0; left--) {
        Node u = (Node)random_below(random, NODES), v = (u + 1 + (Node)random_below(random, 2));
        if (v >= NODES)
            continue;
        Link before = graph_link(dag, u, v);
        MUST(graph_set_link(task, dag, u, v, (Link)random_below(random, LINK_UNDIRECTED)));
        if (graph_require_acyclic(task, dag) != STATUS_OK || !knowledge_admits(knowledge, dag))
            MUST(graph_set_link(task, dag, u, v, before));
    }
}

static bool changes_undo(const Graph *after, const LinkChanges *changes, const Graph *before) {
    Graph undone;
    MUST(graph_copy(task, after, &undone));
    for (size_t i = 0; i < changes->count; i++) {
        LinkChange change = changes->items[i];
        Link now = graph_link(&undone, change.pair.from, change.pair.to);
        if (now == change.before || now == LINK_BACKWARD)
            return false;
        MUST(graph_set_link(task, &undone, change.pair.from, change.pair.to, change.before));
    }
    return graph_equal(&undone, before);
}

static void expect_to_follow(Class *class, const Graph *dag) {
    Graph before, expected;
    NewFamilies families = {TEST_ARRAY(NewFamily, NODES)};
    LinkChanges changes;
    for (Node v = 0; v < NODES; v++)
        if (!node_set_equal(&class->dag.parents[v], &dag->parents[v]))
            families.items[families.count++] = (NewFamily){v, dag->parents[v]};
    MUST(graph_copy(task, &class->pog, &before));
    MUST(class_change(task, class, &families, &changes));
    MUST(knowledge_pog(task, class->knowledge, dag, &expected));
    if (!graph_equal(&class->dag, dag) || !graph_equal(&class->pog, &expected) ||
        !changes_undo(&expected, &changes, &before))
        ck_abort_msg("the class has not followed its DAG");
}

START_TEST(a_changing_class_equals_one_made_afresh) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        ArenaMark mark = arena_mark(task->arena);
        Random random = random_new(seed, 0);
        Graph dag = fixture_random_dag(NODES, seed % 6, &random);
        const Knowledge *knowledge =
            seed % 2 ? knowledge_true_of(&dag, &random) : knowledge_from(dag.names, "", "");
        Class class;
        MUST(class_init(task, &class, knowledge));
        for (int change = 0; change < 100; change++) {
            expect_to_follow(&class, &dag);
            shake(&dag, knowledge, &random);
        }
        class_free(&class);
        arena_rewind(task->arena, mark);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_changing_class_equals_one_made_afresh);
}
