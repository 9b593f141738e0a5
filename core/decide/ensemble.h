/* A session's candidates as a mixture of networks, with tables from its running counts. */
#pragma once

#include "core/decide/candidates.h"
#include "core/decide/tally.h"
#include "core/network/query.h"

typedef struct {
    const CandidateSet *set;
    const double *posterior;
    Tallies *tallies;
    double ess;
} Ensemble;

/* A network without tables on those of the tallies' variables that have states. One that is not a
 * node of the set has no edges in any candidate. */
Status ensemble_shape(Task *task, const Ensemble *ensemble, Network *shape);

/* One member for each candidate that is still possible, which borrows only the shape. It has the
 * tables that the queries need, or with `whole` all, and each distinct table is made once. Only the
 * rows that came since a table was last wanted are read. `rows_used` is the
 * fewest rows behind any of the tables, by weight. O(candidates × n + the tables' cells). */
Status ensemble_mixture(Task *task, const Ensemble *ensemble, const Network *shape,
                        const Query *queries, size_t count, bool whole, Mixture *mixture,
                        uint64_t *rows_used);
