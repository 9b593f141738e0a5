#include "core/graph/region.h"

static Status gather_nodes(Task *task, const Graph *pog, const NodeSet *seeds, NodeSet *nodes) {
    NodeSet queue; /* in order of discovery */
    TRY(node_set_copy(task, seeds, &queue));
    TRY(node_set_copy(task, seeds, nodes));
    for (size_t next = 0; next < queue.count; next++) {
        const NodeSet *neighbours = &pog->neighbours[queue.items[next]];
        for (size_t i = 0; i < neighbours->count; i++) {
            TRY(node_set_add(task, nodes, neighbours->items[i]));
            if (nodes->count > queue.count)
                PUSH(task, &queue, neighbours->items[i]);
        }
    }
    return STATUS_OK;
}

static Status renumber(Task *task, const Region *region, const NodeSet *set, NodeSet *inside) {
    for (size_t i = 0; i < set->count; i++) {
        Node node = region_node(region, set->items[i]);
        if (node < region->nodes.count && region->nodes.items[node] == set->items[i])
            PUSH(task, inside, node);
    }
    return STATUS_OK;
}

Status region_around(Task *task, const Graph *pog, const NodeSet *seeds, Region *region) {
    const char **names;
    Graph *graph = &region->graph;
    TRY(gather_nodes(task, pog, seeds, &region->nodes));
    ALLOC_RAW(task, names, region->nodes.count);
    TRY(graph_init(task, graph, (Names){names, (uint32_t)region->nodes.count}));
    for (Node v = 0; v < region->nodes.count; v++) {
        Node outer = region->nodes.items[v];
        names[v] = pog->names.items[outer];
        TRY(renumber(task, region, &pog->parents[outer], &graph->parents[v]));
        TRY(renumber(task, region, &pog->neighbours[outer], &graph->neighbours[v]));
        for (size_t i = 0; i < graph->parents[v].count; i++)
            PUSH(task, &graph->children[graph->parents[v].items[i]], v);
    }
    return STATUS_OK;
}
