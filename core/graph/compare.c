#include "core/graph/compare.h"

#include <stdlib.h>

#include "core/graph/edges.h"
#include "core/graph/pog.h"

static int compare_pairs(const void *a, const void *b) {
    Edge x = edge_pair(*(const Edge *)a), y = edge_pair(*(const Edge *)b);
    return edge_compare(&x, &y);
}

static Status all_edges(Task *task, const Graph *graph, EdgeList *edges) {
    EdgeList undirected;
    TRY(graph_directed_edges(task, graph, edges));
    TRY(graph_undirected_edges(task, graph, &undirected));
    for (size_t i = 0; i < undirected.count; i++)
        PUSH(task, edges, undirected.items[i]);
    if (edges->count)
        qsort(edges->items, edges->count, sizeof *edges->items, compare_pairs);
    return STATUS_OK;
}

static EdgeList *verdict(Comparison *comparison, Link held, Link true_link) {
    if (true_link == LINK_ABSENT)
        return &comparison->wrong_connection;
    return held == true_link ? &comparison->correct : &comparison->wrong_orientation;
}

Status graph_compare(Task *task, const Graph *graph, const Graph *truth, Comparison *comparison) {
    *comparison = (Comparison){0};
    EdgeList edges;
    TRY(all_edges(task, graph, &edges));
    for (size_t i = 0; i < edges.count; i++) {
        Edge edge = edges.items[i];
        EdgeList *list = verdict(comparison, graph_link(graph, edge.from, edge.to),
                                 graph_link(truth, edge.from, edge.to));
        PUSH(task, list, edge);
    }
    TRY(all_edges(task, truth, &edges));
    for (size_t i = 0; i < edges.count; i++)
        if (!graph_adjacent(graph, edges.items[i].from, edges.items[i].to))
            PUSH(task, &comparison->missing, edges.items[i]);
    return STATUS_OK;
}

Status graph_class_difference(Task *task, const Graph *graph, const Graph *truth, EdgeList *pairs) {
    Graph pog, true_pog;
    Comparison found;
    TRY(pog_complete(task, graph, &pog));
    TRY(pog_complete(task, truth, &true_pog));
    TRY(graph_compare(task, &pog, &true_pog, &found));
    const EdgeList *errors[] = {&found.missing, &found.wrong_orientation, &found.wrong_connection};
    *pairs = (EdgeList){0};
    RESERVE(task, pairs, comparison_errors(&found));
    for (size_t kind = 0; kind < COUNT_OF(errors); kind++)
        for (size_t i = 0; i < errors[kind]->count; i++)
            pairs->items[pairs->count++] = edge_pair(errors[kind]->items[i]);
    qsort(pairs->items, pairs->count, sizeof *pairs->items, edge_compare);
    return STATUS_OK;
}
