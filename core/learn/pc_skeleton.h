/* The parts of pc_search. */
#pragma once

#include "core/learn/pc.h"

/* A pair that is required, or dependent when nothing is given. */
typedef struct {
    SeparatingSet found; /* what separates it, if anything does */
    double log_p;        /* with nothing given */
    bool separated;
    bool doubted; /* only a thin or blind test, given found.given, finds it independent */
    bool open;    /* larger sets may yet separate it */
    bool cut_short;
    uint64_t tests, fewest_rows;
} Trial;

typedef struct {
    Graph graph;        /* undirected */
    double *log_p;      /* [x * n + y], with nothing given */
    LIST(Trial) trials; /* in order of pairs */
    uint64_t fewest_rows;
} Skeleton;

Status skeleton_find(Task *task, const PcProblem *problem, Skeleton *skeleton);

/* Tries sets of the size of trial->found.given, which has room for one, until one separates the
 * pair. It changes only the trial. */
Status trial_run(Task *task, const PcProblem *problem, const Skeleton *skeleton, Trial *trial);

/* Whether a member of the set is adjacent to both of the pair. */
bool skeleton_joins(const Skeleton *skeleton, const NodeSet *given, Edge pair);

static inline uint64_t fewer(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* NULL for a pair that is independent outright. O(log of the trials). */
const Trial *skeleton_trial(const Skeleton *skeleton, Edge pair);

static inline double skeleton_log_p(const Skeleton *skeleton, Node x, Node y) {
    return skeleton->log_p[(size_t)x * skeleton->graph.names.count + y];
}

/* Directs the skeleton into a DAG that the knowledge admits, however the tests conflict. It adds to
 * the details' tests, and sets their separations and conflicts. */
Status skeleton_orient(Task *task, const PcProblem *problem, const Skeleton *skeleton, Graph *dag,
                       PcDetails *details);

/* The last part of that: an extension of `pog`, whose directed edges must be acyclic. Where there
 * is none, a DAG with the new colliders that the tests speak least against. Families past
 * max_parents lose their weakest edges. It uses up the pog. O(n² + e d²). */
Status skeleton_extend(Task *task, const Skeleton *skeleton, const Knowledge *knowledge, Graph *pog,
                       Graph *dag);
