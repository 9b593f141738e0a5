#include "core/network/estimate.h"

#include <math.h>
#include <string.h>

#include "core/base/softmax.h"

Status targets_init(Task *task, Targets *targets, const Network *network, NodeSet nodes) {
    targets->nodes = nodes;
    ALLOC(task, targets->starts, nodes.count + 1);
    for (size_t i = 0; i < nodes.count; i++)
        targets->starts[i + 1] = targets->starts[i] + network_states(network, nodes.items[i]);
    return STATUS_OK;
}

Status estimate_init(Task *task, Estimate *estimate, const Targets *targets) {
    estimate->cells = targets_cells(targets);
    ALLOC_RAW(task, estimate->probabilities, estimate->cells);
    ALLOC_RAW(task, estimate->squares, estimate->cells);
    estimate_clear(estimate);
    return STATUS_OK;
}

void estimate_clear(Estimate *estimate) {
    estimate->log_evidence = -INFINITY;
    estimate->all_squares = 0;
    memset(estimate->probabilities, 0, estimate->cells * sizeof(double));
    memset(estimate->squares, 0, estimate->cells * sizeof(double));
}

void estimate_add(Estimate *estimate, const Estimate *other, double log_weight) {
    double added = other->log_evidence + log_weight;
    if (added == -INFINITY)
        return;
    double total = log_add(estimate->log_evidence, added);
    double kept = exp(estimate->log_evidence - total), share = exp(added - total);
    for (size_t i = 0; i < estimate->cells; i++) {
        estimate->probabilities[i] =
            (kept * estimate->probabilities[i] + share * other->probabilities[i]) / (kept + share);
        estimate->squares[i] =
            kept * kept * estimate->squares[i] + share * share * other->squares[i];
    }
    estimate->all_squares =
        kept * kept * estimate->all_squares + share * share * other->all_squares;
    estimate->log_evidence = total;
}

double estimate_error(const Estimate *estimate, size_t cell) {
    double p = estimate->probabilities[cell];
    double variance = estimate->squares[cell] * (1 - 2 * p) + estimate->all_squares * p * p;
    return fmax(sqrt(fmax(variance, 0)), estimate->all_squares);
}
