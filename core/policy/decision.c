#include "core/policy/decision.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/random.h"
#include "core/policy/finding.h"

const char *const loss_names[] = {"zero_one", "shd", "matrix"};

static inline size_t member(Weighted belief, uint32_t place) {
    return belief.members ? belief.members[place] : place;
}

static void expect_zero_one(uint32_t count, Weighted belief, double *losses) {
    double total = 0;
    for (uint32_t i = 0; i < belief.count; i++)
        total += belief.weights[i];
    for (uint32_t j = 0; j < count; j++)
        losses[j] = total;
    for (uint32_t i = 0; i < belief.count; i++)
        losses[member(belief, i)] -= belief.weights[i];
}

/* The distance is a sum over pairs, so each pair's marginal is all that matters. */
static void add_pair_distance(uint32_t count, const uint8_t *links, Weighted belief,
                              double *losses) {
    double mass[ANSWER_COUNT] = {0};
    for (uint32_t i = 0; i < belief.count; i++)
        for (int link = 0; link < ANSWER_COUNT; link++)
            mass[link] += weight_if(links[member(belief, i)], link, belief.weights[i]);
    double others[ANSWER_COUNT] = {mass[1] + mass[2], mass[0] + mass[2], mass[0] + mass[1]};
    for (uint32_t j = 0; j < count; j++)
        losses[j] += others[links[j]];
}

void loss_expected(const Loss *loss, const Holds *holds, Weighted belief, double *losses) {
    uint32_t count = holds->candidates;
    if (loss->kind == LOSS_ZERO_ONE) {
        expect_zero_one(count, belief, losses);
        return;
    }
    for (uint32_t j = 0; j < count; j++)
        losses[j] = 0;
    if (loss->kind == LOSS_SHD) {
        for (uint32_t pair = 0; pair < holds->pairs; pair++)
            add_pair_distance(count, holds_of_pair(holds, pair), belief, losses);
        return;
    }
    for (uint32_t i = 0; i < belief.count; i++) {
        const double *row = loss->matrix + member(belief, i) * count;
        double weight = belief.weights[i];
        for (uint32_t j = 0; j < count; j++)
            losses[j] += weight * row[j];
    }
}

double loss_least(const Loss *loss, const Holds *holds, Weighted belief, double *losses) {
    double least = INFINITY;
    loss_expected(loss, holds, belief, losses);
    for (uint32_t j = 0; j < holds->candidates; j++)
        least = MIN(losses[j], least);
    return least;
}

static uint64_t seeded_rank(uint64_t seed, uint32_t candidate) {
    Random random = random_new(seed, candidate);
    return random_next(&random);
}

Status decision_make(Task *task, const Loss *loss, const Holds *holds, const double *belief,
                     uint64_t seed, Decision *decision) {
    double *losses;
    uint32_t *tied, count = 0, chosen = 0;
    ALLOC_RAW(task, losses, holds->candidates);
    ALLOC_RAW(task, tied, holds->candidates);
    double least = loss_least(loss, holds, (Weighted){NULL, belief, holds->candidates}, losses);
    for (uint32_t j = 0; j < holds->candidates; j++) {
        if (losses[j] > least + COST_TIE)
            continue;
        if (!count || seeded_rank(seed, j) < seeded_rank(seed, chosen))
            chosen = j;
        tied[count++] = j;
    }
    *decision = (Decision){chosen, least, tied, count};
    return STATUS_OK;
}
