/* The maximal cliques of a chordal graph, as one tree for each connected part. */
#pragma once

#include "core/graph/graph.h"

#define CLIQUE_NONE UINT32_MAX

typedef struct {
    NodeSet nodes;
    NodeSet separator; /* the nodes shared with the parent; none in a root */
    uint32_t parent;   /* an earlier clique, or CLIQUE_NONE */
    uint32_t depth;
    uint32_t inner;   /* the nearest ancestor whose separator lies strictly inside this one's */
    NodeSet adjacent; /* the parent and the children, as clique numbers */
} Clique;

/* Each tree's cliques are consecutive. */
typedef LIST(Clique) CliqueForest;

/* From the graph's undirected edges, by maximum cardinality search. A node without any is in no
 * clique. O((n + e) log n). */
Status cliques_find(Task *task, const Graph *chordal, CliqueForest *forest);

/* Whether `outer` has all the nodes of `inner`. */
bool node_set_within(const NodeSet *inner, const NodeSet *outer);

/* The nodes of `set` that `removed` lacks. */
Status node_set_without(Task *task, const NodeSet *set, const NodeSet *removed, NodeSet *rest);
