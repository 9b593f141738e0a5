/* Orders and cycles among a graph's directed edges. */
#pragma once

#include "core/graph/graph.h"

/* Every node, parents before children; undirected edges play no part. A cycle is INVALID, and the
 * message shows it by name. O(n + e). */
Status graph_order(Task *task, const Graph *graph, Node **order);

/* INVALID, showing the fault by name, if the directed edges form a cycle. O(n + e). */
Status graph_require_acyclic(Task *task, const Graph *graph);

/* As graph_require_acyclic, and an undirected edge is a fault too. */
Status graph_require_dag(Task *task, const Graph *graph);

/* Sets marked[v] for each ancestor of the nodes that are marked on entry. O(n + e). */
Status graph_mark_ancestors(Task *task, const Graph *graph, bool *marked);
