/* Exact inference in one network. */
#pragma once

#include "core/network/estimate.h"
#include "core/network/tree.h"

/* Prepared trees that hold every unknown target between them. There is one, unless the targets'
 * separate ancestries are much cheaper than their union. */
typedef LIST(Tree) Plan;

/* LIMIT, before any large allocation, if a tree would pass the memory limit. */
Status plan_build(Task *task, const Network *network, Evidence evidence, const Targets *targets,
                  Plan *plan);

/* Fills in the estimate's evidence and probabilities. The network may differ from the planned one
 * in its numbers. It leaves nothing in the arena. O(the plan's cells). */
Status plan_marginals(Task *task, const Plan *plan, const Network *network, Evidence evidence,
                      const Targets *targets, Estimate *estimate);

/* Plans and runs one query. Where the network's tree is large, it first drops the states that the
 * evidence rules out. It leaves nothing in the arena. */
Status network_marginals(Task *task, const Network *network, Evidence evidence,
                         const Targets *targets, Estimate *estimate);

/* The jointly most probable states of all variables, and the logarithm of their probability, with
 * that of the evidence as a factor. Of equally probable ones, it is always the same. */
Status network_most_probable(Task *task, const Network *network, Evidence evidence, uint8_t *states,
                             double *log_probability);
