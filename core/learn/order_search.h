/* The search behind `auto`: iterated local search over orders of the variables. */
#pragma once

#include "core/learn/districts.h"
#include "core/learn/objective.h"

typedef struct {
    uint64_t seed;
    double effort;      /* scales the work; 1 is usual, and 0 stops at the first local optima */
    double lookahead;   /* likewise for the look-ahead over pairs of parents; 0 leaves it out */
    const Graph *start; /* a DAG to start from, as far as the knowledge lets it, or NULL */
    uint32_t keep;      /* the most optima to return; 0 counts as 1 */
    const Districts *districts; /* where new parents come from; NULL: from anywhere */
    bool stays;    /* no node moves in an order, but families look further for parents */
    bool alone;    /* one chain does all the shakes, and leaves the threads to the counting */
    double growth; /* 0, or a tighter bound on work: this many times the cost of the start */
} OrderSearch;

typedef LIST(ScoredDag) Optima;

/* The best local optima that the search met, best first, and at least one. No two are both
 * Markov equivalent and of the same score. Parallel. The work is fixed by the input, so the result
 * does not depend on the threads. It is bounded too, so where the best families are huge the
 * results may fall short of local optima. */
Status order_search(Task *task, const Objective *objective, OrderSearch settings, Optima *optima);
