/* The orders of a clique's nodes that respect its arrows: their linear extensions. Without arrows
 * there are n! of them. With arrows counting is #P-hard, and goes by a remembered recursion that
 * splits a set into unrelated groups, or else tries each node that can be first. */
#pragma once

#include "core/base/interner.h"
#include "core/graph/graph.h"
#include "core/graph/picking/big.h"

typedef struct {
    const NodeSet *before; /* by node: the tails of the arrows into it */
    Big *factorials;
    Arena *home; /* holds what is remembered */
    Interner sets;
    LIST(Big) counts;
} Orderings;

/* For sets of up to `largest` nodes. The task's arena becomes the home, and the calls below
 * need another, which they rewind. */
Status orderings_init(Task *task, Effort *effort, Orderings *orderings, const NodeSet *before,
                      size_t largest);

Status orderings_count(Task *task, Effort *effort, Orderings *orderings, const NodeSet *set,
                       Big *count);

/* Writes a uniformly drawn order of a set that has been counted. Nothing new is remembered. */
Status orderings_draw(Task *task, Effort *effort, Orderings *orderings, const NodeSet *set,
                      Random *random, Node *order);

/* Whether `first` can come before the rest of `set`, which includes it. */
bool orderings_can_lead(const Orderings *orderings, const NodeSet *first, const NodeSet *set);
