#include "core/decide/posterior.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/softmax.h"

Status posterior_before_rows(Task *task, const CandidateSet *set, const Testimony *testimony,
                             double **log_weights, bool *possible) {
    double *weights;
    ALLOC_RAW(task, weights, set->count);
    for (uint32_t i = 0; i < set->count; i++)
        weights[i] = log(set->priors[i]);
    bool all_refuted = false;
    for (size_t k = 0; k < testimony->count; k++) {
        const PairReports *reports = &testimony->items[k];
        Node u = reports->pair.from, v = reports->pair.to;
        uint32_t pair = candidates_find_pair(set, u, v);
        if (pair == UINT32_MAX) /* the same for all, so it cancels unless it is zero */
            all_refuted = all_refuted || isinf(reports->logs[candidate_link(set, 0, u, v)]);
        else
            for (uint32_t i = 0; i < set->count; i++)
                weights[i] += reports->logs[set->pairs[pair].holds[i]];
    }
    *possible = false;
    for (uint32_t i = 0; i < set->count; i++) {
        if (all_refuted)
            weights[i] = -INFINITY;
        *possible = *possible || isfinite(weights[i]);
    }
    *log_weights = weights;
    return STATUS_OK;
}

/* Ratios can be huge, so they become doubles only as differences from one that matters. */
static Score highest_possible(uint32_t count, const double *log_weights, const Score *ratios) {
    Score highest = SCORE_NONE;
    for (uint32_t i = 0; i < count; i++)
        if (isfinite(log_weights[i]) && ratios[i] > highest)
            highest = ratios[i];
    return highest;
}

void posterior_combine(uint32_t count, const double *log_weights, const Score *ratios,
                       double *posterior) {
    Score anchor = ratios ? highest_possible(count, log_weights, ratios) : 0;
    for (uint32_t i = 0; i < count; i++)
        posterior[i] = log_weights[i] + (ratios ? score_to_double(ratios[i] - anchor) : 0);
    softmax(posterior, count);
}

static PairBelief pair_belief(const uint8_t *holds, const double *posterior,
                              const uint32_t *support, uint32_t count) {
    PairBelief belief = {0};
    for (uint32_t i = 0; i < count; i++)
        for (int link = 0; link < ANSWER_COUNT; link++) {
            double share = weight_if(holds[support[i]], link, posterior[support[i]]);
            belief.mass[link] += share;
            belief.best[link] = MAX(share, belief.best[link]);
        }
    /* Dividing by their own sum keeps rounding from taking a share past 1. */
    double total = belief.mass[0] + belief.mass[1] + belief.mass[2];
    for (int held = 0; held < ANSWER_COUNT; held++)
        belief.mass[held] /= total;
    return belief;
}

Status posterior_pairs(Task *task, const CandidateSet *set, const double *posterior,
                       PairBelief **beliefs) {
    uint32_t *support, count = 0;
    ALLOC_RAW(task, support, set->count);
    ALLOC_RAW(task, *beliefs, set->pair_count);
    for (uint32_t i = 0; i < set->count; i++)
        if (posterior[i] > 0)
            support[count++] = i;
    for (uint32_t pair = 0; pair < set->pair_count; pair++)
        (*beliefs)[pair] = pair_belief(set->pairs[pair].holds, posterior, support, count);
    return STATUS_OK;
}

uint32_t posterior_mode(uint32_t count, const double *posterior) {
    uint32_t mode = 0;
    for (uint32_t i = 1; i < count; i++)
        mode = posterior[i] > posterior[mode] ? i : mode;
    return mode;
}

Status posterior_open_questions(Task *task, const CandidateSet *set, const Testimony *testimony,
                                uint32_t sources, uint8_t **open) {
    ALLOC_RAW(task, *open, set->pair_count);
    for (uint32_t pair = 0; pair < set->pair_count; pair++) {
        const PairReports *reports =
            testimony_find(testimony, set->pairs[pair].u, set->pairs[pair].v);
        uint32_t heard = reports ? reports->sources : 0;
        (*open)[pair] = (uint8_t)(heard < sources ? sources - heard : 0);
    }
    return STATUS_OK;
}
