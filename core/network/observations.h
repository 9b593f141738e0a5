/* A view's rows as the tables of one DAG see them. The view has the network's variables and states.
 * Nothing here depends on the order of the rows, or on the threads. */
#pragma once

#include "core/base/text.h"
#include "core/network/network.h"

/* In a row with missing cells, the incomplete families fall into groups that share no missing cell.
 * Each group is a small inference of its own, a gap, and few of them are distinct. */
typedef struct {
    Bytes key; /* its tables, its missing variables, and the states around them */
    uint64_t weight;
} Gap;

typedef struct {
    uint64_t **counts; /* by variable, as its table: rows that hold its family and did not set it */
    LIST(Gap) gaps;
    uint64_t incomplete_rows; /* by weight */
} Observations;

/* Fills in the counts, and leaves the rest empty. O(rows × (n + e)) at worst. */
Status observations_count(Task *task, const Network *network, const View *view,
                          Observations *observations);

/* Fills in the rest. O(rows × (n + e)), or O(n) if no cell is missing. */
Status observations_find_gaps(Task *task, const Network *network, const View *view,
                              Observations *observations);

/* Adds the gaps' expected counts to `expected`, from counts_new; or, if that is NULL, gives their
 * log-likelihood. A gap of probability zero is INVALID. */
Status gaps_infer(Task *task, const Network *network, const Observations *observations,
                  double *const *expected, double *log_likelihood);

/* The log-likelihood of all the rows, with missing cells summed out, and no term for a cell that
 * was set by intervention. A row of probability zero is INVALID, and the message shows its fault.
 */
Status observations_log_likelihood(Task *task, const Network *network,
                                   const Observations *observations, double *log_likelihood);

/* By variable, a cleared array the size of its table. */
Status counts_new(Task *task, const Network *network, double ***counts);

/* INVALID, showing the known states, which have probability zero together. */
Status refuse_impossible_rows(Task *task, const Network *network, const uint8_t *states);
