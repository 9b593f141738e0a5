/* The candidates' tables by EM. Running counts hold only the rows in which a family is whole, and
 * those mislead where being blank depends on other cells. */
#pragma once

#include "core/decide/ensemble.h"
#include "core/network/fit.h"

typedef LIST(Conditional *) NodeTables;

/* Zero is empty. */
typedef struct {
    Arena arena;
    NodeTables *tables; /* by variable of the ensemble's shape, the leading candidate's first */
    FitReport report;
} Refit;

/* Lists the families of the candidates that matter, and copies the rows to the task's arena. After
 * that the ensemble is not needed. Free the refit's arena also on failure. O(cells of the rows). */
Status refit_begin(Task *task, Refit *refit, const Ensemble *ensemble, const Network *shape,
                   View *rows);

/* Fits the leading candidate by EM, and every other family to the counts that it expects. */
Status refit_run(Task *task, Refit *refit, const View *rows, double ess);

/* Gives the model's tables these probabilities. Their experience stays that of whole families. */
void refit_apply(const Refit *refit, const EnsembleModel *model);
