/* A graph while it is read from outside, when names come in any order. */
#pragma once

#include "core/base/interner.h"
#include "core/graph/graph.h"

enum {
    GRAPH_MAX_NODES = 20000,
    GRAPH_MAX_EDGES = 250000,
};

/* Zero is empty. Its nodes are numbered in order of arrival. */
typedef struct {
    Interner names;
    EdgeList directed, undirected;
} GraphDraft;

/* The node of that name, which is added if it is new. An empty name is INVALID. */
Status draft_node(Task *task, GraphDraft *draft, Bytes name, Node *node);

/* An edge between two of the draft's nodes, or between two names. */
Status draft_link(Task *task, GraphDraft *draft, Edge edge, bool directed);
Status draft_edge(Task *task, GraphDraft *draft, Bytes from, Bytes to, bool directed);

/* An interner's keys in byte order, borrowed from it. */
Status names_of_interned(Task *task, const Interner *interner, Names *names);

/* Uses the draft up. Fails as graph_of_edges does, or with LIMIT. O((n + e) log n). */
Status draft_finish(Task *task, GraphDraft *draft, Graph *graph);
