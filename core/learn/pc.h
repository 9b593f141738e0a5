/* Kłopotek's pog-from-data, as PC-stable: part the pairs that some set makes independent, then
 * direct what is left by those sets. */
#pragma once

#include "core/learn/learn.h"

typedef struct {
    Edge pair; /* the lower node first */
    NodeSet given;
    double log_p;
} SeparatingSet;

typedef enum {
    CONFLICT_COLLIDER_DROPPED, /* the tests ask for a -> middle <- b, and the result lacks it */
    CONFLICT_COLLIDER_ADDED,   /* the result has it, although `middle` separates a from b */
    CONFLICT_EDGE_DROPPED,     /* no test parts the pair, but the knowledge leaves it no room */
} ConflictKind;

typedef struct {
    ConflictKind kind;
    Edge pair;
    Node middle; /* NODE_NONE for an edge */
} Conflict;

struct PcDetails {
    /* In order of pairs. An empty set is listed only where it decides a collider, since most pairs
     * of a large table have one. */
    LIST(SeparatingSet) separations;
    LIST(Conflict) conflicts;
    uint64_t tests;
    size_t cut_short; /* edges kept although they had more sets to try than the effort allows */
};

typedef struct {
    double log_p;
    uint64_t rows;
    bool blind; /* the set fixes one of the pair, so no dependence could have shown */
} Verdict;

/* The source of verdicts: tests on rows, or an oracle. Any threads may call it at once, and it
 * may leave scratch in the task's arena. Every pair is asked about with nothing given first. */
typedef struct {
    Status (*judge_pairs)(Task *task, void *context, Node x, const Node *ys, size_t count,
                          Verdict *verdicts);
    Status (*judge)(Task *task, void *context, Edge pair, const NodeSet *given, Verdict *verdict);

    /* May be NULL. Sets `proven` if earlier verdicts already show that `judge` would find the pair
     * dependent. Whether they do may vary from run to run. */
    Status (*recall)(Task *task, void *context, Edge pair, const NodeSet *given, bool *proven);
    void *context;
} Judge;

typedef struct {
    Judge judge;
    const Knowledge *knowledge;
    double log_alpha;
    const uint32_t *states; /* of each variable */
    double sound_cells;     /* a test on a larger table is thin: it easily misses a dependence */
    uint64_t most_sets; /* of one variable that are tried for a pair; half as many of two, ... */
} PcProblem;

/* Sets the result's dag, details and rows used. With verdicts that are true of some DAG, and no
 * pair cut short, the result is in that DAG's class. Parallel; O(n²) memory, and O(n²) verdicts
 * plus about 2 most_sets for each dependent pair. */
Status pc_search(Task *task, const PcProblem *problem, LearnResult *result);
