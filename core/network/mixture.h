/* Networks on the same variables, each with the probability that it is the true one. */
#pragma once

#include "core/network/network.h"

typedef struct {
    Network network;
    double weight; /* above 0 */

    /* Members with the same number here, which is below the mixture's count, have the same joint
     * distribution. They differ under intervention alone. */
    uint32_t distribution;
} Member;

/* Never empty. The weights sum to 1. */
typedef LIST(Member) Mixture;

/* Merges the members that must give the same answer about the targets, because they have the same
 * distribution or share every table that it needs. The heaviest come first.
 * O(members × (n + e)). */
Status mixture_merge(Task *task, const Mixture *mixture, Evidence evidence, const NodeSet *targets,
                     Mixture *merged);

typedef struct {
    uint8_t *states;        /* by variable */
    double log_probability; /* with that of the evidence as a factor */
    bool proven;            /* that no other states are more probable; always, in one network */
} Explanation;

/* Of the heaviest members' most probable explanations, the one that the mixture favours. */
Status mixture_explain(Task *task, const Mixture *mixture, Evidence evidence,
                       Explanation *explanation);
