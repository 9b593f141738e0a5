/* The gaps of a view, kept so that they can be inferred again and again as the tables change.
 * Nothing here depends on the order of the rows, or on the threads. */
#pragma once

#include "core/network/part.h"

/* Gaps with the same missing variables. Those that no filled cell depends on are left out. */
typedef struct {
    Part part; /* its unknown variables are in the order to sum them out in */
    size_t count;
    uint64_t *weights; /* by gap */
    uint8_t *states;   /* gap after gap, by variable of the part's excerpt */
} KeptGaps;

typedef struct {
    LIST(KeptGaps) groups;
    uint64_t incomplete_rows; /* by weight */
} Expectation;

/* The view has the network's variables and states. LIMIT if a gap is too large for exact inference.
 * O(n) if no cell is missing. */
Status expectation_init(Task *task, Expectation *expectation, const Network *network,
                        const View *view);

/* Gives the gaps' log-likelihood, and adds their expected counts to `counts`, which is from
 * counts_new or NULL. A gap of probability zero is INVALID. Parallel; O(the gaps' trees). */
Status expectation_infer(Task *task, const Expectation *expectation, const Network *network,
                         double *const *counts, double *log_likelihood);

/* By variable, a cleared array the size of its table. */
Status counts_new(Task *task, const Network *network, double ***counts);
