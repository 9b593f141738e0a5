/* Mutual information between pairs of variables. */
#pragma once

#include "core/count/counter.h"

/* In nats, never negative, from a table of counts[x * y_states + y]; 0 for an empty one. It does
 * not depend on the order of states, nor on which variable is x. */
double table_information(const uint64_t *counts, uint32_t x_states, uint32_t y_states);

/* information[u * n + v] for all pairs of the n variables, each on the rows that hold both. It is
 * symmetric, and 0 on the diagonal. Parallel; O(n^2 * rows / 256) for few-state variables. */
Status pairwise_information(Task *task, const Counter *counter, double **information);
