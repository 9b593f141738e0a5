/* The distributions of some variables given some evidence, exact or sampled. */
#pragma once

#include "core/network/network.h"

/* Arrays "by cell" hold the first target's states, then the second's, and so on. */
typedef struct {
    NodeSet nodes;
    size_t *starts; /* by position in `nodes`, and one more: the number of cells */
} Targets;

Status targets_init(Task *task, Targets *targets, const Network *network, NodeSet nodes);

static inline size_t targets_cells(const Targets *targets) {
    return targets->starts[targets->nodes.count];
}

typedef struct {
    size_t cells;
    double log_evidence;   /* -INFINITY: the evidence is impossible, and the rest is void */
    double *probabilities; /* by cell */

    /* Of a sample whose weights sum to 1: the sum of their squares in each cell, and in all. */
    double *squares, all_squares;
} Estimate;

/* An estimate of no weight. */
Status estimate_init(Task *task, Estimate *estimate, const Targets *targets);
void estimate_clear(Estimate *estimate);

/* Mixes in another estimate, whose evidence counts exp(log_weight) times. O(cells). */
void estimate_add(Estimate *estimate, const Estimate *other, double log_weight);

/* The standard error of a cell of a sampled estimate. It is at least the weight of one effective
 * sample, since a state that was never drawn is not thereby impossible. */
double estimate_error(const Estimate *estimate, size_t cell);
