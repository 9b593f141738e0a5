/* Likelihood weighting: approximate inference in the memory of the network itself. */
#pragma once

#include "core/network/estimate.h"

/* Draws the unknown variables `samples` times, rounded up to whole blocks, and weighs each draw by
 * the probability of the evidence under it. The result does not depend on the threads. It leaves
 * nothing in the arena. O(samples × the edges among the ancestors of targets and evidence). */
Status weighting_marginals(Task *task, const Network *network, Evidence evidence,
                           const Targets *targets, uint64_t samples, uint64_t seed,
                           Estimate *estimate);
