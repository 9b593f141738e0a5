/* A part of a pog as a graph of its own, so that work on it costs nothing for the rest. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    NodeSet nodes; /* node i of the region is nodes.items[i] of the pog */
    Graph graph;   /* all the edges among them */
} Region;

/* The seeds, and every node that undirected edges lead to from them. In a closed pog such a part
 * can be directed whatever is done with the others. O(its nodes' edges, times log n). */
Status region_around(Task *task, const Graph *pog, const NodeSet *seeds, Region *region);

/* The region's number for one of its nodes. */
static inline Node region_node(const Region *region, Node node) {
    return (Node)node_set_rank(&region->nodes, node);
}
