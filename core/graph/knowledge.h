/* What the user knows beforehand, in one form for every learner. */
#pragma once

#include "core/base/bits.h"
#include "core/graph/graph.h"

#define KNOWLEDGE_NO_LIMIT UINT32_MAX

/* Knowledge as it is stated. Zero states nothing. */
typedef struct {
    EdgeList required;
    EdgeList forbidden;  /* each bans one direction */
    LIST(NodeSet) tiers; /* no edge runs from a later to an earlier one; a node in none is free */
    bool limits_parents;
    uint32_t max_parents;
} Constraints;

/* Immutable, so threads may share it. */
typedef struct {
    Constraints stated;   /* borrowed */
    Graph required;       /* a DAG on all the variables, which obeys the rest */
    uint32_t max_parents; /* or KNOWLEDGE_NO_LIMIT */

    /* Bit u of the `words` words from banned + v * words: u may not be a parent of v, because that
     * is forbidden, against the tiers, or the reverse of a required edge. NULL: no edge is. */
    const uint64_t *banned;
    size_t words;
} Knowledge;

/* Checks the constraints (NULL: none) against each other. A contradiction is INVALID, and the
 * message names its nodes. O(n² / 64 + the constraints' size). */
Status knowledge_init(Task *task, Knowledge *knowledge, Names names, const Constraints *stated);

/* May `parent` be a parent of `child`? Cycles and max_parents are the caller's to check. O(1). */
static inline bool knowledge_allows(const Knowledge *knowledge, Node parent, Node child) {
    return parent != child &&
           !(knowledge->banned && bit_get(knowledge->banned + child * knowledge->words, parent));
}

/* O(log of the child's required parents). */
static inline bool knowledge_requires(const Knowledge *knowledge, Node parent, Node child) {
    return node_set_has(&knowledge->required.parents[child], parent);
}

/* Bans every edge at these nodes that is not required, in a copy of the bans: other holders of the
 * old ones see no change. O(n² / 64 + n × nodes), and nothing without nodes. */
Status knowledge_isolate(Task *task, Knowledge *knowledge, const NodeSet *nodes);

/* Whether the parents include every required one, no banned one, and are not too many. */
bool knowledge_admits_family(const Knowledge *knowledge, Node child, const NodeSet *parents);

/* Directs in place each undirected edge that is allowed one way only, then closes the pog. */
Status knowledge_orient(Task *task, const Knowledge *knowledge, Graph *pog);

/* The pog of those DAGs in `dag`'s class that the knowledge admits, which `dag` must be one of.
 * (Equivalent DAGs have families of the same sizes, so max_parents never directs an edge.) */
Status knowledge_pog(Task *task, const Knowledge *knowledge, const Graph *dag, Graph *pog);

/* Narrows a closed pog, in place, to those of its DAGs that the knowledge admits. If there are none
 * it is INVALID, and the message names the edge or node at fault. */
Status knowledge_narrow(Task *task, const Knowledge *knowledge, Graph *pog);
