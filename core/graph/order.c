#include "core/graph/order.h"

#include "core/base/text.h"

static Node waiting_parent(const Graph *graph, const uint32_t *waiting, Node node) {
    const Node *parent = graph->parents[node].items;
    while (!waiting[*parent])
        parent++;
    return *parent;
}

/* Each node that still waits has a parent that waits, so following those must come round. */
static Status refuse_cycle(Task *task, const Graph *graph, const uint32_t *waiting) {
    Node *child;
    bool *seen;
    ALLOC(task, child, graph->names.count);
    ALLOC(task, seen, graph->names.count);
    Node start = 0;
    while (!waiting[start])
        start++;
    while (!seen[start]) {
        seen[start] = true;
        Node parent = waiting_parent(graph, waiting, start);
        child[parent] = start;
        start = parent;
    }
    Text cycle = {0};
    Node node = start;
    do {
        TRY(text_printf(task, &cycle, "\"%s\" -> ", graph->names.items[node]));
        node = child[node];
    } while (node != start);
    return FAIL(task, INVALID, "The edges form a cycle: %s\"%s\". Remove or reverse one of them.",
                cycle.items, graph->names.items[start]);
}

Status graph_order(Task *task, const Graph *graph, Node **order) {
    uint32_t *waiting, placed = 0;
    ALLOC_RAW(task, *order, graph->names.count);
    ALLOC_RAW(task, waiting, graph->names.count);
    for (Node v = 0; v < graph->names.count; v++) {
        waiting[v] = (uint32_t)graph->parents[v].count;
        if (!waiting[v])
            (*order)[placed++] = v;
    }
    for (uint32_t next = 0; next < placed; next++) {
        const NodeSet *children = &graph->children[(*order)[next]];
        for (size_t i = 0; i < children->count; i++)
            if (--waiting[children->items[i]] == 0)
                (*order)[placed++] = children->items[i];
    }
    return placed == graph->names.count ? STATUS_OK : refuse_cycle(task, graph, waiting);
}

Status graph_require_acyclic(Task *task, const Graph *graph) {
    ArenaMark mark = arena_mark(task->arena);
    Node *order;
    Status status = graph_order(task, graph, &order);
    arena_rewind(task->arena, mark);
    return status;
}

Status graph_require_dag(Task *task, const Graph *graph) {
    for (Node v = 0; v < graph->names.count; v++)
        if (graph->neighbours[v].count)
            return FAIL(task, INVALID,
                        "The edge between \"%s\" and \"%s\" is undirected, and a DAG is needed "
                        "here. Give it a direction.",
                        graph->names.items[v], graph->names.items[graph->neighbours[v].items[0]]);
    return graph_require_acyclic(task, graph);
}

Status graph_mark_ancestors(Task *task, const Graph *graph, bool *marked) {
    Node *stack;
    ALLOC_RAW(task, stack, graph->names.count);
    size_t height = 0;
    for (Node v = 0; v < graph->names.count; v++)
        if (marked[v])
            stack[height++] = v;
    while (height) {
        const NodeSet *parents = &graph->parents[stack[--height]];
        for (size_t i = 0; i < parents->count; i++)
            if (!marked[parents->items[i]]) {
                marked[parents->items[i]] = true;
                stack[height++] = parents->items[i];
            }
    }
    return STATUS_OK;
}
