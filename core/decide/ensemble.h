/* A session's candidates as a mixture of networks, with tables from its running counts. */
#pragma once

#include "core/decide/candidates.h"
#include "core/decide/tally.h"
#include "core/network/query.h"
#include "core/network/witness.h"

typedef struct {
    const CandidateSet *set;
    const double *posterior;
    Tallies *tallies;
    double ess;
} Ensemble;

/* A network without tables on those of the tallies' variables that have states. One that is not a
 * node of the set has no edges in any candidate. */
Status ensemble_shape(Task *task, const Ensemble *ensemble, Network *shape);

typedef struct {
    Mixture mixture;
    LIST(FamilyTable) tables; /* each distinct one */
    uint64_t rows_used;       /* the fewest whole families behind any of them, by weight */
    bool gapped;              /* some row lacks one of their variables */
} EnsembleModel;

/* One member for each candidate that is still possible, which borrows only the shape. It has the
 * tables that the queries need, or with `whole` all, each from the rows that hold its family. Only
 * the rows that came since a table was last wanted are read. O(candidates × n + the tables' cells).
 */
Status ensemble_model(Task *task, const Ensemble *ensemble, const Network *shape,
                      const Query *queries, size_t count, bool whole, EnsembleModel *model);
