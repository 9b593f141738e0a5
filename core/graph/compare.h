/* How far a graph is from the truth. Both are on the same nodes. */
#pragma once

#include "core/graph/graph.h"

/* The figures of Ekanayake and Zois are the lengths of these lists. Edges are in byte order of
 * their pairs, and point as in the graph that holds them (the lower node first if undirected). */
typedef struct {
    EdgeList correct;           /* CE: held alike by both */
    EdgeList missing;           /* ME: in the truth only */
    EdgeList wrong_orientation; /* WO: in both, but reversed, or directed in only one */
    EdgeList wrong_connection;  /* WC: in the graph only */
} Comparison;

/* Compares the graphs as they stand. O(n + e log d). */
Status graph_compare(Task *task, const Graph *graph, const Graph *truth, Comparison *comparison);

/* GE, the number of pairs on which the two differ. */
static inline size_t comparison_errors(const Comparison *comparison) {
    return comparison->missing.count + comparison->wrong_orientation.count +
           comparison->wrong_connection.count;
}

/* The pairs, in byte order, on which the classes of two DAGs or pogs differ.
 * Their number is the SHD. */
Status graph_class_difference(Task *task, const Graph *graph, const Graph *truth, EdgeList *pairs);
