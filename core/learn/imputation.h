/* Draws the missing cells of rows from a network, each given the rest of its row. */
#pragma once

#include "core/count/counter.h"
#include "core/learn/patterns.h"

typedef struct {
    Graph dag;
    double **tables; /* by node: log P(state | parents), the node's own state running fastest */
} Imputer;

/* Fits each table on those of the counter's rows that hold its whole family. `dag` is borrowed, and
 * gives no edge to a variable of one state. */
Status imputer_fit(Task *task, const Patterns *patterns, const Counter *counter, const Graph *dag,
                   Imputer *imputer);

/* Missing cells that depend on each other are drawn together: exactly while they have few joint
 * states, and otherwise by Gibbs sampling. A row's weight is shared among its completions in
 * proportion. Parallel; O(missing cells * their families) in sparse networks. */
Status imputer_draw(Task *task, const Imputer *imputer, const Patterns *patterns, uint64_t seed,
                    View *completed);
