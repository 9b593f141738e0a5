/* A graph with directed and undirected edges: a DAG, a pog, or anything on the way to one.
 * A pair of nodes has at most one edge. Edges grow in the arena of the task that adds them. */
#pragma once

#include "core/base/list.h"
#include "core/base/names.h"

/* Distinct nodes, rising. */
typedef LIST(Node) NodeSet;

bool node_set_has(const NodeSet *set, Node node);
Status node_set_add(Task *task, NodeSet *set, Node node);
Status node_set_add_all(Task *task, NodeSet *set, const NodeSet *more);
void node_set_remove(NodeSet *set, Node node);
Status node_set_copy(Task *task, const NodeSet *set, NodeSet *copy);
bool node_set_equal(const NodeSet *a, const NodeSet *b);

/* How many members are below the node. */
size_t node_set_rank(const NodeSet *set, Node node);

typedef struct {
    Node from, to;
} Edge;
typedef LIST(Edge) EdgeList;

/* What a graph holds between u and v, as seen from u. */
typedef enum {
    LINK_ABSENT,
    LINK_FORWARD,
    LINK_BACKWARD,
    LINK_UNDIRECTED
} Link;

/* The same, as seen from v. */
static inline Link link_reversed(Link link) {
    return link == LINK_FORWARD ? LINK_BACKWARD : link == LINK_BACKWARD ? LINK_FORWARD : link;
}

typedef struct {
    Names names;                              /* borrowed */
    NodeSet *parents, *children, *neighbours; /* by node; neighbours share an undirected edge */
} Graph;

/* A graph without edges. */
Status graph_init(Task *task, Graph *graph, Names names);
Status graph_copy(Task *task, const Graph *graph, Graph *copy);

/* O(log degree). */
Link graph_link(const Graph *graph, Node u, Node v);

static inline bool graph_adjacent(const Graph *graph, Node u, Node v) {
    return graph_link(graph, u, v) != LINK_ABSENT;
}

/* Replaces whatever lies between two distinct nodes. O(degree). */
Status graph_set_link(Task *task, Graph *graph, Node u, Node v, Link link);
void graph_unlink(Graph *graph, Node u, Node v);

/* Whether two graphs on the same nodes have the same edges. */
bool graph_equal(const Graph *a, const Graph *b);
