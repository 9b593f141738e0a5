/* A network's tables from rows. */
#pragma once

#include "core/network/network.h"

enum {
    FIT_USUAL_ITERATIONS = 500
};

typedef struct {
    /* The equivalent sample size of BDeu's prior, which is spread evenly over each table. The
     * tables are the posterior's means. At 0 they are the maximum likelihood. */
    double ess;

    /* Whether missing cells are filled in by EM. If not, each table is fitted to the rows that
     * hold its whole family. */
    bool em;
    uint32_t max_iterations;
} FitSpec;

typedef struct {
    uint64_t incomplete_rows; /* by weight; counted by EM only */
    uint32_t iterations;      /* of EM; 0 if it was not needed */
    bool converged;
    size_t unseen_rows; /* the tables' rows that no data reached, and that are thus uniform */
} FitReport;

/* A network on the view's variables, which are the DAG's nodes. A row counts as often as
 * its weight, and not in the table of a variable that it set by intervention. Under a prior, each
 * table's experience counts its complete rows only, as filled-in cells are no observations. */
Status network_fit(Task *task, const View *view, const Graph *dag, FitSpec spec, Network *network,
                   FitReport *report);

/* Gives the status back, and makes a LIMIT of EM name the way round it. */
Status fit_blame(Task *task, Status status);

/* Fills in a table of `states` columns and its experience from counts, with an `ess` above 0. */
Status conditional_fit(Task *task, Conditional *table, uint32_t states, const uint64_t *counts,
                       double ess);
