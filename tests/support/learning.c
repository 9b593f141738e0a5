#include "tests/support/learning.h"

#include <string.h>

#include "core/graph/order.h"
#include "tests/support/harness.h"

const Algorithm *algorithm_named(const char *name) {
    const Algorithm *algorithm;
    MUST(learn_find(task, name, &algorithm));
    return algorithm;
}

static const Knowledge *knowledge_of(Names names, const Constraints *stated) {
    Knowledge *knowledge = TEST_ARRAY(Knowledge, 1);
    MUST(knowledge_init(task, knowledge, names, stated));
    return knowledge;
}

static Status read_edges(const char *words, EdgeList *edges) {
    for (const char *arrow = words; (arrow = strchr(arrow, '>')); arrow++)
        PUSH(task, edges, (Edge){(Node)(arrow[-1] - 'A'), (Node)(arrow[1] - 'A')});
    return STATUS_OK;
}

const Knowledge *knowledge_from(Names names, const char *required, const char *forbidden) {
    Constraints stated = {0};
    MUST(read_edges(required, &stated.required));
    MUST(read_edges(forbidden, &stated.forbidden));
    return knowledge_of(names, &stated);
}

static Status draw_constraints(const Graph *dag, Random *random, Constraints *stated) {
    uint32_t n = dag->names.count;
    Node *order;
    NodeSet early = {0}, late = {0};
    TRY(graph_order(task, dag, &order));
    for (Node i = 0; i < n; i++) {
        Node child = order[i];
        if (random_below(random, 3) == 0)
            TRY(node_set_add(task, i < n / 2 ? &early : &late, child));
        if (dag->parents[child].count > stated->max_parents)
            stated->max_parents = (uint32_t)dag->parents[child].count;
        for (Node parent = 0; parent < n; parent++) {
            bool held = node_set_has(&dag->parents[child], parent);
            EdgeList *edges = held ? &stated->required : &stated->forbidden;
            if (parent != child && random_below(random, 6) == 0)
                PUSH(task, edges, (Edge){parent, child});
        }
    }
    PUSH(task, &stated->tiers, early);
    PUSH(task, &stated->tiers, late);
    stated->limits_parents = random_below(random, 2);
    return STATUS_OK;
}

const Knowledge *knowledge_true_of(const Graph *dag, Random *random) {
    Constraints stated = {0};
    MUST(draw_constraints(dag, random, &stated));
    return knowledge_of(dag->names, &stated);
}

LearnResult learned(const Algorithm *algorithm, const View *view, const Knowledge *knowledge) {
    LearnProblem problem =
        learn_problem(algorithm, view, knowledge ? knowledge : knowledge_of(view->names, NULL));
    LearnResult result;
    MUST(learn_run(task, algorithm, &problem, &result));
    return result;
}
