/* The DAGs that a session chooses among. A finished set is immutable, so threads may share it. */
#pragma once

#include "core/base/text.h"
#include "core/graph/dags.h"

enum {
    CANDIDATES_MAX = 4096,
    CANDIDATES_MAX_NODES = 2000,
    CANDIDATES_MAX_HOLDINGS = 1 << 26, /* disputed pairs times candidates */
};

/* The distinct parent sets that the candidates give one node, in order of first use. */
typedef struct {
    uint32_t count;
    const NodeSet *parents;
    const uint16_t *chosen; /* by candidate: an index into `parents`; NULL where count is 1 */
} NodeFamilies;

/* A pair on which the candidates do not all agree. */
typedef struct {
    Node u, v;            /* u < v */
    const uint8_t *holds; /* by candidate: LINK_ABSENT, LINK_FORWARD (u→v) or LINK_BACKWARD */
} DisputedPair;

/* The candidates that are Markov equivalent to one another. */
typedef struct {
    uint32_t first, members; /* the lowest candidate in it, and how many there are */

    /* Whether they are a uniform sample of a class that was too large. If so, `open` has the
     * undirected edges of the pog that was sampled (lower node first, in byte order): the members
     * may agree on one of those by accident. `size` is its count of DAGs, in decimal. */
    bool sampled;
    EdgeList open;
    const char *size;
} CandidateClass;

typedef struct {
    Names nodes;
    uint32_t count;
    const char *const *names;     /* by candidate; distinct */
    const double *priors;         /* by candidate; they sum to 1, and one may be 0 */
    const NodeFamilies *families; /* by node */

    uint32_t pair_count;
    const DisputedPair *pairs; /* by u, then v: byte order of their names */
    const uint8_t *links;      /* the pairs' `holds`, end to end: links[pair * count + candidate] */

    uint32_t class_count;
    const CandidateClass *classes; /* in order of their first members */
    const uint16_t *class_of;      /* by candidate */
    bool sampled;                  /* whether any class is */
} CandidateSet;

static inline uint32_t candidate_family(const CandidateSet *set, uint32_t candidate, Node node) {
    return set->families[node].chosen ? set->families[node].chosen[candidate] : 0;
}

static inline const NodeSet *candidate_parents(const CandidateSet *set, uint32_t candidate,
                                               Node node) {
    return &set->families[node].parents[candidate_family(set, candidate, node)];
}

/* What a candidate holds on any pair, as seen from u. O(log of the families' sizes). */
Link candidate_link(const CandidateSet *set, uint32_t candidate, Node u, Node v);

/* A candidate as a graph of its own, on the set's nodes. O(n + e). */
Status candidate_graph(Task *task, const CandidateSet *set, uint32_t candidate, Graph *dag);

/* The index in `pairs` of the pair of two nodes in either order, or UINT32_MAX. O(log pairs). */
uint32_t candidates_find_pair(const CandidateSet *set, Node u, Node v);

/* Whether a DAG on the set's nodes is one of its candidates. O(candidates × nodes) at worst. */
bool candidates_include(const CandidateSet *set, const Graph *dag);

/* Of a set that lists its classes one after another: how many candidates the first classes have
 * that together dispute no more than `pairs`. O(candidates × disputed pairs) at worst. */
uint32_t candidates_within_pairs(const CandidateSet *set, uint32_t pairs);

/* Gathers candidates one at a time, in the order that the set keeps. It grows in the arena of the
 * task that adds to it, which must be the same each time and must not be rewound past an add.
 * After an add has failed, it is of no further use. */
typedef struct CandidateBuilder CandidateBuilder;

/* LIMIT past CANDIDATES_MAX_NODES. */
Status candidates_begin(Task *task, Names nodes, CandidateBuilder **builder);

/* How many have been added. */
uint32_t candidates_added(const CandidateBuilder *builder);

/* Adds a DAG on the builder's nodes, with a prior weight of 0 or more. A NULL name is made from the
 * DAG's edges alone. A cycle, an undirected edge, or a DAG or name that is there already is
 * INVALID, and one too many is LIMIT. O(n + e). */
Status candidates_add(Task *task, CandidateBuilder *builder, const Graph *dag, const char *name,
                      double weight);

/* Adds every DAG of a pog, each with this weight. If they do not all fit, it adds none: LIMIT,
 * with their number. */
Status candidates_add_pog(Task *task, CandidateBuilder *builder, const Graph *pog, double weight);

/* As candidates_add_pog if the pog has at most `room` DAGs. Otherwise it adds a uniform sample of
 * `room` distinct ones, and marks their class as sampled. None of the pog's DAGs may be there yet.
 */
Status candidates_add_sample(Task *task, CandidateBuilder *builder, const Graph *pog, double weight,
                             uint32_t room, Random *random);

/* Marks the class of the last candidate as a sample of this pog's DAGs. */
Status candidates_mark_sample(Task *task, CandidateBuilder *builder, const Graph *pog);

/* Makes the set in `home` (which may be the task's arena), borrowing nothing. No candidate, or no
 * weight above 0, is INVALID. O(candidates × (n + disputed pairs)). */
Status candidates_finish(Task *task, const CandidateBuilder *builder, Arena *home,
                         CandidateSet *set);

/* The set as bytes for storage, the same on every machine, and back again to the bit. */
Status candidates_pack(Task *task, const CandidateSet *set, Text *packed);
Status candidates_unpack(Task *task, Bytes packed, CandidateSet *set);
