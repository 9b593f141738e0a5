/* From a DAG to its class (Chickering 1995). Closure is in meek.c, extension in extend.c. */
#include "core/graph/pog.h"

#include "core/graph/order.h"

static Node last_parent(const NodeSet *parents, const uint32_t *rank) {
    Node last = parents->items[0];
    for (size_t i = 1; i < parents->count; i++)
        if (rank[parents->items[i]] > rank[last])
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

static Status label_family(Task *task, const Graph *dag, const uint32_t *rank, Node child,
                           Graph *pog) {
    const NodeSet *parents = &dag->parents[child];
    Node last = last_parent(parents, rank);
    bool all = all_compelled(dag, pog, child, last);
    for (size_t i = 0; i < parents->count; i++) {
        bool compelled = all || node_set_has(&pog->parents[last], parents->items[i]);
        TRY(graph_set_link(task, pog, parents->items[i], child,
                           compelled ? LINK_FORWARD : LINK_UNDIRECTED));
    }
    return STATUS_OK;
}

Status pog_of_dag(Task *task, const Graph *dag, Graph *pog) {
    TRY(graph_require_dag(task, dag));
    Node *order;
    uint32_t *rank;
    Graph result;
    TRY(graph_order(task, dag, &order));
    ALLOC_RAW(task, rank, dag->names.count);
    TRY(graph_init(task, &result, dag->names));
    for (uint32_t i = 0; i < dag->names.count; i++) {
        rank[order[i]] = i;
        if (dag->parents[order[i]].count)
            TRY(label_family(task, dag, rank, order[i], &result));
    }
    *pog = result;
    return STATUS_OK;
}

Status pog_complete(Task *task, const Graph *graph, Graph *pog) {
    Graph dag;
    TRY(pog_extend(task, graph, &dag));
    return pog_of_dag(task, &dag, pog);
}
