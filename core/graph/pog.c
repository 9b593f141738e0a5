/* From a DAG to its class (Chickering 1995). Closure is in meek.c, extension in extend.c. */
#include "core/graph/pog.h"

#include "core/graph/order.h"

/* The parent that is a child of all the others. If there is none, any will do, since the family
 * then has a collider with each of them that could come last. */
static Node last_parent(const Graph *dag, const NodeSet *parents) {
    Node last = parents->items[0];
    for (size_t i = 1; i < parents->count; i++)
        if (node_set_has(&dag->parents[parents->items[i]], last))
            last = parents->items[i];
    return last;
}

/* Whether a compelled parent of `last` passes the child by, or `last` collides at the child. */
static bool all_compelled(const Graph *dag, const Graph *pog, Node child, Node last) {
    const NodeSet *parents = &dag->parents[child];
    for (size_t i = 0; i < pog->parents[last].count; i++)
        if (!node_set_has(parents, pog->parents[last].items[i]))
            return true;
    for (size_t i = 0; i < parents->count; i++)
        if (parents->items[i] != last && !node_set_has(&dag->parents[last], parents->items[i]))
            return true;
    return false;
}

Status pog_label_family(Task *task, const Graph *dag, Node child, Graph *pog, bool *changed) {
    const NodeSet *parents = &dag->parents[child];
    *changed = false;
    if (parents->count == 0)
        return STATUS_OK;
    Node last = last_parent(dag, parents);
    bool all = all_compelled(dag, pog, child, last);
    for (size_t i = 0; i < parents->count; i++) {
        Node parent = parents->items[i];
        bool compelled = all || node_set_has(&pog->parents[last], parent);
        if (node_set_has(compelled ? &pog->parents[child] : &pog->neighbours[child], parent))
            continue;
        *changed = true;
        TRY(graph_set_link(task, pog, parent, child, compelled ? LINK_FORWARD : LINK_UNDIRECTED));
    }
    return STATUS_OK;
}

Status pog_of_dag(Task *task, const Graph *dag, Graph *pog) {
    TRY(graph_require_dag(task, dag));
    Node *order;
    Graph result;
    TRY(graph_order(task, dag, &order));
    TRY(graph_init(task, &result, dag->names));
    for (uint32_t i = 0; i < dag->names.count; i++)
        TRY(pog_label_family(task, dag, order[i], &result, &(bool){false}));
    *pog = result;
    return STATUS_OK;
}

Status pog_complete(Task *task, const Graph *graph, Graph *pog) {
    Graph dag;
    TRY(pog_extend(task, graph, &dag));
    return pog_of_dag(task, &dag, pog);
}
