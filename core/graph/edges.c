#include "core/graph/edges.h"

int edge_compare(const void *a, const void *b) {
    const Edge *x = a, *y = b;
    if (x->from != y->from)
        return x->from < y->from ? -1 : 1;
    return (x->to > y->to) - (x->to < y->to);
}

Status graph_directed_edges(Task *task, const Graph *graph, EdgeList *edges) {
    *edges = (EdgeList){0};
    for (Node u = 0; u < graph->names.count; u++)
        for (size_t i = 0; i < graph->children[u].count; i++)
            PUSH(task, edges, (Edge){u, graph->children[u].items[i]});
    return STATUS_OK;
}

Status graph_undirected_edges(Task *task, const Graph *graph, EdgeList *edges) {
    *edges = (EdgeList){0};
    for (Node u = 0; u < graph->names.count; u++)
        for (size_t i = 0; i < graph->neighbours[u].count; i++)
            if (u < graph->neighbours[u].items[i])
                PUSH(task, edges, (Edge){u, graph->neighbours[u].items[i]});
    return STATUS_OK;
}

static Status add_edge(Task *task, Graph *graph, Edge edge, Link link) {
    const char *from = graph->names.items[edge.from], *to = graph->names.items[edge.to];
    if (edge.from == edge.to)
        return FAIL(task, INVALID, "The edge \"%s\" %s \"%s\" is a self-loop. Remove it.", from,
                    link == LINK_FORWARD ? "->" : "--", to);
    Link held = graph_link(graph, edge.from, edge.to);
    if (held == LINK_ABSENT)
        return graph_set_link(task, graph, edge.from, edge.to, link);
    if (held == link)
        return STATUS_OK;
    if (link == LINK_FORWARD)
        return FAIL(task, INVALID,
                    "The edges form a cycle: \"%s\" -> \"%s\" -> \"%s\". Remove one of them.", to,
                    from, to);
    return FAIL(task, INVALID,
                "The edge between \"%s\" and \"%s\" is both directed and undirected. Give it once.",
                from, to);
}

Status graph_of_edges(Task *task, Names names, const EdgeList *directed, const EdgeList *undirected,
                      Graph *graph) {
    TRY(graph_init(task, graph, names));
    for (size_t i = 0; directed && i < directed->count; i++)
        TRY(add_edge(task, graph, directed->items[i], LINK_FORWARD));
    for (size_t i = 0; undirected && i < undirected->count; i++)
        TRY(add_edge(task, graph, undirected->items[i], LINK_UNDIRECTED));
    return STATUS_OK;
}

/* Both numberings follow byte order, so the set stays sorted. */
static Status renumber(Task *task, const NodeSet *set, const Node *numbers, NodeSet *renumbered) {
    TRY(node_set_copy(task, set, renumbered));
    for (size_t i = 0; i < set->count; i++)
        renumbered->items[i] = numbers[set->items[i]];
    return STATUS_OK;
}

Status graph_rename(Task *task, const Graph *graph, Names names, Graph *renamed) {
    Node *numbers;
    ALLOC_RAW(task, numbers, graph->names.count);
    for (Node v = 0; v < graph->names.count; v++)
        TRY(names_require(task, names, graph->names.items[v], &numbers[v]));
    Graph result;
    TRY(graph_init(task, &result, names));
    for (Node v = 0; v < graph->names.count; v++) {
        TRY(renumber(task, &graph->parents[v], numbers, &result.parents[numbers[v]]));
        TRY(renumber(task, &graph->children[v], numbers, &result.children[numbers[v]]));
        TRY(renumber(task, &graph->neighbours[v], numbers, &result.neighbours[numbers[v]]));
    }
    *renamed = result;
    return STATUS_OK;
}

Status names_union(Task *task, Names a, Names b, Names *both) {
    const char **items;
    ALLOC_RAW(task, items, (size_t)a.count + b.count);
    for (Node v = 0; v < a.count; v++)
        items[v] = a.items[v];
    for (Node v = 0; v < b.count; v++)
        items[a.count + v] = b.items[v];
    *both = names_of(items, (size_t)a.count + b.count);
    return STATUS_OK;
}
