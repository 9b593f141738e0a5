/* Candidates from data: the most probable DAGs by BDeu, in whole classes. */
#pragma once

#include "core/decide/candidates.h"
#include "core/graph/knowledge.h"
#include "core/table/view.h"

typedef struct {
    const View *view;           /* may have missing cells, or no rows */
    const Knowledge *knowledge; /* on the view's names */
    uint32_t count;             /* the least number of DAGs wanted */
    double ess;
    uint64_t seed;
    /* NULL, or bonus[child * n + parent], added to a DAG's log score for that edge. An infinite one
     * outweighs any rows. Unlike knowledge, it never cuts a class that fits. */
    const double *bonus;
    /* 0, or the most pairs that the set may dispute. The last classes are left out to keep to it,
     * and if the first alone disputes more, the set is a sample of that. */
    uint32_t max_pairs;
} CandidateRecipe;

/* Takes classes, as far as the knowledge admits them, in order of their best members until it has
 * `count` DAGs or there are no more. The order is exact on a dozen variables or so. On more it is
 * that of a search around several optima. A class that does not fit is sampled. A variable that is
 * constant in the rows gets only edges that are required or have a bonus. The same on any threads.
 */
Status probable_candidates(Task *task, const CandidateRecipe *recipe, CandidateSet *set);

/* The best single DAG that a short search finds, whatever the recipe's `count`. */
Status probable_best(Task *task, const CandidateRecipe *recipe, Graph *dag);
