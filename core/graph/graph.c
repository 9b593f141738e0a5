#include "core/graph/graph.h"

#include <string.h>

size_t node_set_rank(const NodeSet *set, Node node) {
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (set->items[middle] < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool node_set_has(const NodeSet *set, Node node) {
    size_t at = node_set_rank(set, node);
    return at < set->count && set->items[at] == node;
}

Status node_set_add(Task *task, NodeSet *set, Node node) {
    size_t at = node_set_rank(set, node);
    if (at < set->count && set->items[at] == node)
        return STATUS_OK;
    RESERVE(task, set, 1);
    memmove(set->items + at + 1, set->items + at, (set->count++ - at) * sizeof node);
    set->items[at] = node;
    return STATUS_OK;
}

Status node_set_add_all(Task *task, NodeSet *set, const NodeSet *more) {
    for (size_t i = 0; i < more->count; i++)
        TRY(node_set_add(task, set, more->items[i]));
    return STATUS_OK;
}

void node_set_remove(NodeSet *set, Node node) {
    size_t at = node_set_rank(set, node);
    if (at < set->count && set->items[at] == node)
        memmove(set->items + at, set->items + at + 1, (--set->count - at) * sizeof node);
}

Status node_set_copy(Task *task, const NodeSet *set, NodeSet *copy) {
    *copy = (NodeSet){0};
    if (set->count) {
        RESERVE(task, copy, set->count);
        memcpy(copy->items, set->items, set->count * sizeof *set->items);
        copy->count = set->count;
    }
    return STATUS_OK;
}

bool node_set_equal(const NodeSet *a, const NodeSet *b) {
    return a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

Status graph_init(Task *task, Graph *graph, Names names) {
    graph->names = names;
    ALLOC(task, graph->parents, names.count);
    ALLOC(task, graph->children, names.count);
    ALLOC(task, graph->neighbours, names.count);
    return STATUS_OK;
}

Status graph_copy(Task *task, const Graph *graph, Graph *copy) {
    TRY(graph_init(task, copy, graph->names));
    for (Node v = 0; v < graph->names.count; v++) {
        TRY(node_set_copy(task, &graph->parents[v], &copy->parents[v]));
        TRY(node_set_copy(task, &graph->children[v], &copy->children[v]));
        TRY(node_set_copy(task, &graph->neighbours[v], &copy->neighbours[v]));
    }
    return STATUS_OK;
}

Link graph_link(const Graph *graph, Node u, Node v) {
    if (node_set_has(&graph->parents[v], u))
        return LINK_FORWARD;
    if (node_set_has(&graph->parents[u], v))
        return LINK_BACKWARD;
    return node_set_has(&graph->neighbours[u], v) ? LINK_UNDIRECTED : LINK_ABSENT;
}

static void forget(Graph *graph, Node node, Node other) {
    node_set_remove(&graph->parents[node], other);
    node_set_remove(&graph->children[node], other);
    node_set_remove(&graph->neighbours[node], other);
}

void graph_unlink(Graph *graph, Node u, Node v) {
    forget(graph, u, v);
    forget(graph, v, u);
}

static Status join(Task *task, NodeSet *from_side, NodeSet *to_side, Node from, Node to) {
    TRY(node_set_add(task, &from_side[from], to));
    return node_set_add(task, &to_side[to], from);
}

Status graph_set_link(Task *task, Graph *graph, Node u, Node v, Link link) {
    graph_unlink(graph, u, v);
    switch (link) {
    case LINK_FORWARD:
        return join(task, graph->children, graph->parents, u, v);
    case LINK_BACKWARD:
        return join(task, graph->parents, graph->children, u, v);
    case LINK_UNDIRECTED:
        return join(task, graph->neighbours, graph->neighbours, u, v);
    default:
        return STATUS_OK;
    }
}

bool graph_equal(const Graph *a, const Graph *b) {
    for (Node v = 0; v < a->names.count; v++)
        if (!node_set_equal(&a->parents[v], &b->parents[v]) ||
            !node_set_equal(&a->neighbours[v], &b->neighbours[v]))
            return false;
    return true;
}
