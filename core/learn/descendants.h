/* Each node's descendants in a DAG that changes an edge at a time, as bit sets. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    const Graph *dag; /* borrowed */
    size_t words;     /* in each set */
    uint64_t *sets;   /* a node counts as its own descendant */
    bool *stale;

    /* The nodes whose sets the last update may have changed. */
    Node *touched;
    uint32_t touched_count;
} Descendants;

static inline const uint64_t *descendants_of(const Descendants *descendants, Node node) {
    return descendants->sets + node * descendants->words;
}

/* O((n + e) n / 64). */
Status descendants_init(Task *task, Descendants *descendants, const Graph *dag);

/* Call after adding the edge to the DAG. O(n + ancestors * n / 64). */
void descendants_after_adding(Descendants *descendants, Edge edge);

/* Call after removing an edge that left `from`. O(n + the ancestors' edges * n / 64). */
void descendants_after_removing(Descendants *descendants, Node from);

/* Whether another path runs beside this edge, so that reversing it would make a cycle. */
bool descendants_bypass(const Descendants *descendants, Edge edge);
