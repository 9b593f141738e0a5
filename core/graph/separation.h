/* What a DAG or pog says about independence. A pog is read through one extension, since all of
 * them agree; without one it is INVALID, as in pog_extend. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    bool separated;
    LIST(Node) trail; /* if not: a shortest active trail, from a node of `a` to one of `b` */
} Separation;

/* Whether `given` d-separates `a` from `b`. Sets that overlap are INVALID. O(n + e) for a DAG.
 * A pog's trail is active in each of its DAGs. */
Status graph_separation(Task *task, const Graph *graph, const NodeSet *a, const NodeSet *b,
                        const NodeSet *given, Separation *separation);

/* The node's parents, children, neighbours, and its children's other parents. The graph must have
 * an extension, and the blanket is the same in each. O(size of the families involved). */
Status graph_blanket(Task *task, const Graph *graph, Node node, NodeSet *blanket);
