/* The priors of the adaptive score on one view, as tables of log Gamma. */
#pragma once

#include "core/count/counter.h"
#include "core/score/fixed.h"

enum {
    ADAPTIVE_STRENGTHS = 4
};

/* One sum for each strength. Whole numbers, so that the order of the cells does not matter. */
typedef int64_t Lanes
    __attribute__((vector_size(ADAPTIVE_STRENGTHS * sizeof(int64_t)), aligned(16)));

/* log Gamma(prior + n) - log Gamma(prior), at each strength. */
typedef struct {
    Lanes *known; /* for n below `size` */
    uint64_t size;
    double priors[ADAPTIVE_STRENGTHS], offsets[ADAPTIVE_STRENGTHS];
    double unit; /* one nat, in a lane */
} GammaTable;

/* It never changes, so any threads may share it. */
typedef struct {
    const GammaTable ***cells; /* by child and state */
    const GammaTable **totals; /* by child: for all its states together */
    int bits;                  /* a lane counts in 2^-bits nats */
    Score edge_price;
} Adaptive;

/* O(cells of the view). */
Status adaptive_init(Task *task, Adaptive *adaptive, const Counter *counter);

/* Replaces an Adaptive by one with the same priors and prices, for these variables numbered by
 * their places in the set. */
Status adaptive_narrow(Task *task, const NodeSet *nodes, void **adaptive);

/* A family's score, from the sums over its cells and over the states of its parents. */
Score adaptive_score(const Adaptive *adaptive, const Lanes *joint, const Lanes *margin,
                     size_t parents);

/* The slow half of gamma_add. */
void gamma_add_large(Lanes *sum, const GammaTable *table, uint64_t n);

static inline void gamma_add(Lanes *sum, const GammaTable *table, uint64_t n) {
    if (n < table->size)
        *sum += table->known[n];
    else
        gamma_add_large(sum, table, n);
}
