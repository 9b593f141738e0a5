/* Graphs as lists of edges, and graphs moved to other nodes. */
#pragma once

#include "core/graph/graph.h"

/* For qsort and bsearch: by `from`, then by `to`. */
int edge_compare(const void *a, const void *b);

/* The edge's pair of nodes, the lower first. */
static inline Edge edge_pair(Edge edge) {
    return edge.from < edge.to ? edge : (Edge){edge.to, edge.from};
}

/* Lists in the order of edge_compare; an undirected edge comes once, as its pair. O(n + e). */
Status graph_directed_edges(Task *task, const Graph *graph, EdgeList *edges);
Status graph_undirected_edges(Task *task, const Graph *graph, EdgeList *edges);

/* A graph from lists in any order (NULL: none). An edge may be repeated; a self-loop, or a pair
 * joined in two ways, is INVALID. Longer cycles are not looked for. O(n + e log d). */
Status graph_of_edges(Task *task, Names names, const EdgeList *directed, const EdgeList *undirected,
                      Graph *graph);

/* The same edges on `names`. A node that `names` lacks is INVALID, as in names_require. */
Status graph_rename(Task *task, const Graph *graph, Names names, Graph *renamed);

/* The names of both, borrowed from them. O(n log n). */
Status names_union(Task *task, Names a, Names b, Names *both);
