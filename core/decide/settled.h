/* The pog that shows what a posterior has settled. It has the decision's edges. One keeps its
 * direction if that has probability 0.8 or more, and the best candidate that holds it beats the
 * best that reverses it. */
#pragma once

#include "core/decide/posterior.h"
#include "core/decide/testimony.h"

typedef struct {
    const CandidateSet *set;
    const double *posterior;
    const PairBelief *pairs;
    const Testimony *testimony;
} Beliefs;

/* Lists, in the order of `edges` (the decision's), whether each is settled. O(edges × log pairs).
 *
 * The members of a sampled class may agree on an open edge by accident. Unless reports direct it,
 * themselves or through Meek's rules, such a class lends the edge no weight, and counts as
 * reversing it with its best member's. That costs one closure for each such class. */
Status settled_edges(Task *task, const Beliefs *beliefs, const EdgeList *edges, bool **settled);
