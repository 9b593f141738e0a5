/* A view's rows as the tables of a network see them. The view has the network's variables and
 * states. Nothing here depends on the order of the rows, or on the threads. */
#pragma once

#include "core/count/counter.h"
#include "core/network/network.h"

/* By variable, laid out as its table: the counter's rows that hold its whole family and did not set
 * it by intervention. Parallel; O(rows × (n + e)) at worst. */
Status network_count(Task *task, const Network *network, const Counter *counter,
                     uint64_t ***counts);

/* The log-likelihood of all the rows, with missing cells summed out, and no term for a cell that
 * was set by intervention. A row of probability zero is INVALID, and the message shows its fault.
 */
Status network_log_likelihood(Task *task, const Network *network, const View *view,
                              double *log_likelihood, uint64_t *incomplete_rows);
