/* Zeros in the tables, as in pedigrees and logical nodes, let evidence rule states out. Without
 * those states a junction tree can be many times smaller. */
#pragma once

#include "core/network/estimate.h"

/* The same question about a smaller network, whose rows may sum to less than 1. */
typedef struct {
    bool impossible; /* the evidence is, and the rest is void */
    Network network;
    Evidence evidence; /* also knows the variables that have one state left */
    Targets targets;
    bool **kept; /* by variable and original state; NULL where all are */
} Narrowed;

/* Drops each state that no cell above 0 supports, in a few sweeps. O(the needed tables' cells). */
Status narrowed_init(Task *task, Narrowed *narrowed, const Network *network, Evidence evidence,
                     const Targets *targets);

/* Puts an estimate for the narrowed targets in terms of the original ones. */
void narrowed_widen(const Narrowed *narrowed, const Estimate *narrow, const Targets *targets,
                    Estimate *estimate);
