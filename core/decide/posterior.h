/* posterior ∝ prior × P(rows | candidate) × P(reports | candidate), worked in logarithms. */
#pragma once

#include "core/decide/reports.h"
#include "core/score/fixed.h"

/* By candidate, the log of its prior times the reports' likelihood, up to a constant; -INFINITY
 * where that is zero. `possible` says whether any candidate is left. O(candidates × pairs). */
Status posterior_before_rows(Task *task, const CandidateSet *set, const Testimony *testimony,
                             double **log_weights, bool *possible);

/* Adds the rows' log-likelihoods (NULL: no rows) and normalises. Some weight must be finite. Equal
 * inputs give equal outputs to the bit. O(count). */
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

/* By disputed pair, how many of `sources` answers are still to be had. */
Status posterior_open_questions(Task *task, const CandidateSet *set, const Testimony *testimony,
                                uint32_t sources, uint8_t **open);
