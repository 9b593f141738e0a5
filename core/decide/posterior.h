/* posterior ∝ prior × P(rows | candidate) × P(reports | candidate), worked in logarithms. */
#pragma once

#include "core/decide/candidates.h"
#include "core/policy/finding.h"
#include "core/score/fixed.h"

/* Adds the rows' log-likelihoods (NULL: no rows) to a hearing's weights, of which some must be
 * finite, and normalises. Equal inputs give equal outputs to the bit. O(count). */
void posterior_combine(uint32_t count, const double *log_weights, const Score *ratios,
                       double *posterior);

/* What a posterior says of one disputed pair, by Link. */
typedef struct {
    double mass[ANSWER_COUNT];
    double best[ANSWER_COUNT]; /* the probability of the best candidate that holds it */
} PairBelief;

/* One for each disputed pair. O(pairs × candidates of a probability above 0). */
Status posterior_pairs(Task *task, const CandidateSet *set, const double *posterior,
                       PairBelief **beliefs);

/* The most probable candidate, and of those the first. */
uint32_t posterior_mode(uint32_t count, const double *posterior);
