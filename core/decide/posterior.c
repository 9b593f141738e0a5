#include "core/decide/posterior.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/softmax.h"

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
