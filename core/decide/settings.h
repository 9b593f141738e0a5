/* How a session weighs, decides and asks. Pairs go by name, so settings outlive a candidate set. */
#pragma once

#include "core/decide/candidates.h"
#include "core/policy/policy.h"
#include "core/score/score.h"

typedef struct {
    const char *between[2];
    double cost;
} PairCost;

typedef struct {
    ScoreSpec score;
    bool walks; /* the first paper's walk takes the score's place in the posterior */

    double cost; /* of a question, unless its pair is listed */
    LIST(PairCost) pair_costs;
    Loss loss;
    uint32_t matrix_side; /* for LOSS_MATRIX */

    double reliability;
    uint32_t sources;
    QuestionOrder order;
    uint64_t seed;
} Settings;

/* A deep copy. */
Status settings_copy(Task *task, const Settings *settings, Settings *copy);

/* INVALID if a listed pair is not of two of `nodes`, or is listed twice. */
Status settings_check_pairs(Task *task, const Settings *settings, Names nodes);

/* The cost of each of `pairs`, which rise and have the lower node first. O(their number + listed
 * pairs × log). */
Status settings_costs(Task *task, const Settings *settings, Names nodes, const EdgeList *pairs,
                      double **costs);

/* The problem of asking about a set, which it borrows from. INVALID if the matrix of losses is of
 * another size. */
Status settings_problem(Task *task, const Settings *settings, const CandidateSet *set,
                        PolicyProblem *problem);

static inline Holds holds_of_set(const CandidateSet *set) {
    return (Holds){set->count, set->pair_count, set->links};
}
