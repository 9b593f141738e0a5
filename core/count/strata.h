/* Contingency tables for tests of independence: split the rows by a conditioning set once, then
 * cross any pairs of other variables within the parts. */
#pragma once

#include "core/count/counter.h"

/* It never changes, so any threads may share it. */
typedef struct Strata Strata;

/* `given` may be empty, or of any size. */
Status strata_new(Task *task, const Counter *counter, const Node *given, size_t count,
                  const RowFilter *filter, const Strata **strata);

/* counts[(stratum * x_states + x) * y_states + y]. The strata are the states of the conditioning
 * set that occur, in its table's order. One can still be empty, if x or y is missing in all its
 * rows. */
typedef struct {
    size_t strata;
    uint32_t x_states, y_states;
    uint64_t *counts;
} Contingency;

/* One table of x against each of `ys`, in the task's arena: rewind it after use. Asking for many
 * at once is cheaper than one by one. With few cells O(cells * rows / 256) each, else O(rows). */
Status strata_cross(Task *task, const Strata *strata, Node x, const Node *ys, size_t count,
                    Contingency *tables);
