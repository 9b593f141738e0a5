/* Credible intervals for predictions, from draws of the network and of its tables. */
#pragma once

#include "core/network/estimate.h"
#include "core/network/mixture.h"

typedef struct {
    double level; /* such as 0.95 */
    uint32_t draws;
} IntervalSpec;

/* Equal-tailed intervals, by cell. The members' weights are those after the evidence, which must be
 * possible in each, and their tables have experience. The result does not depend on the threads.
 * O(draws × one exact inference). */
Status interval_find(Task *task, const Mixture *mixture, Evidence evidence, const Targets *targets,
                     IntervalSpec spec, uint64_t seed, double *lower, double *upper);
