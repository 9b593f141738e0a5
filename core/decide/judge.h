/* Weighs one set of candidates by rows and reports, and keeps between calls what has not changed.
 * One thread at a time may use a judge. */
#pragma once

#include "core/decide/hearing.h"
#include "core/decide/likelihood.h"
#include "core/decide/posterior.h"
#include "core/decide/settings.h"
#include "core/policy/walk.h"

/* Fill in the first two fields, which are borrowed. It starts without rows. */
typedef struct {
    const CandidateSet *set;
    const Settings *settings;

    Arena arena;
    const char *lacking;   /* a node that the tallies lack, for which the rows are set aside */
    Likelihood likelihood; /* its tallies are NULL without rows */
} Judge;

/* Makes it weigh the rows of these tallies from now on. Call it again if they are made anew. */
Status judge_attach(Task *task, Judge *judge, Tallies *tallies);

/* Leaves it without rows, and holding no memory. */
void judge_clear(Judge *judge);

typedef struct {
    const double *posterior;
    RowEvidence evidence; /* without rows, or after a walk, its arrays are NULL */

    /* After a walk: all the pairs that it ranked, on the tallies' variables, and its steps. */
    EdgeList pairs;
    const WalkPair *ranked;
    Walk walk;
} Verdict;

/* The posterior on the tallies' present rows. The hearing must leave some candidate possible. */
Status judge_weigh(Task *task, Judge *judge, const Hearing *hearing, Verdict *verdict);

/* The order of the disputed pairs, where the settings ask in order and there are rows; else NULL.
 */
Status judge_rank(Task *task, const Judge *judge, const uint32_t **ranking);
