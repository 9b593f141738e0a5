#include "core/policy/parts.h"

#include <math.h>

#define PRODUCT_TOLERANCE 1e-9
#define NO_PART UINT32_MAX

/* Links count as 0, 1 and 8, so that two dependent pairs are hardly ever uncorrelated. */
static inline uint8_t link_score(uint8_t link) {
    return (uint8_t)(link + (link == LINK_BACKWARD ? 6 : 0));
}

static uint64_t sum_scores(const Holds *holds, uint32_t pair) {
    const uint8_t *links = holds_of_pair(holds, pair);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < holds->candidates; i++)
        sum += link_score(links[i]);
    return sum;
}

/* Over the candidates, unweighted. `sums` is by pair. */
static bool are_correlated(const Holds *holds, const uint64_t *sums, uint32_t a, uint32_t b) {
    const uint8_t *first = holds_of_pair(holds, a), *second = holds_of_pair(holds, b);
    uint32_t joint = 0;
    for (uint32_t i = 0; i < holds->candidates; i++)
        joint += (uint8_t)(link_score(first[i]) * link_score(second[i]));
    return (uint64_t)joint * holds->candidates != sums[a] * sums[b];
}

/* Labels the pairs by flooding along correlations. That may miss a dependence, so the product is
 * checked afterwards. A pair that never varies joins part 0. */
static uint32_t label_pairs(const Holds *holds, uint32_t *part_of) {
    uint32_t waiting[POLICY_MAX_PAIRS], count = 0;
    uint64_t sums[POLICY_MAX_PAIRS];
    for (uint32_t pair = 0; pair < holds->pairs; pair++) {
        sums[pair] = sum_scores(holds, pair);
        part_of[pair] = are_correlated(holds, sums, pair, pair) ? NO_PART : 0;
    }
    for (uint32_t seed = 0; seed < holds->pairs; seed++) {
        if (part_of[seed] != NO_PART)
            continue;
        waiting[0] = seed;
        part_of[seed] = count++;
        for (uint32_t left = 1; left;) {
            uint32_t a = waiting[--left];
            for (uint32_t b = seed + 1; b < holds->pairs; b++)
                if (part_of[b] == NO_PART && are_correlated(holds, sums, a, b)) {
                    part_of[b] = part_of[seed];
                    waiting[left++] = b;
                }
        }
    }
    return count;
}

/* Numbers the distinct things that the candidates hold on the part's pairs, by first use. */
static Status number_variants(Task *task, const Holds *holds, Part *part, uint32_t *variant_of) {
    uint32_t *renumbered, count = 1;
    ALLOC_RAW(task, renumbered, (size_t)holds->candidates * ANSWER_COUNT);
    memset(variant_of, 0, holds->candidates * sizeof *variant_of);
    for (uint32_t column = 0; column < part->holds.pairs; column++) {
        const uint8_t *links = holds_of_pair(holds, part->pairs[column]);
        memset(renumbered, 0, sizeof *renumbered * count * ANSWER_COUNT);
        count = 0;
        for (uint32_t i = 0; i < holds->candidates; i++) {
            uint32_t *number = &renumbered[variant_of[i] * ANSWER_COUNT + links[i]];
            if (!*number)
                *number = ++count;
            variant_of[i] = *number - 1;
        }
    }
    part->holds.candidates = count;
    return STATUS_OK;
}

static Status describe_variants(Task *task, const Focus *focus, const uint32_t *variant_of,
                                Part *part) {
    size_t count = part->holds.candidates;
    uint8_t *links;
    double *weights;
    ALLOC_RAW(task, links, count * part->holds.pairs);
    ALLOC(task, weights, count);
    for (uint32_t i = 0; i < focus->belief.count; i++) {
        size_t variant = variant_of[i];
        if (weights[variant] == 0)
            for (uint32_t column = 0; column < part->holds.pairs; column++)
                links[column * count + variant] =
                    holds_of_pair(&focus->holds, part->pairs[column])[i];
        weights[variant] += focus->belief.weights[i];
    }
    part->holds.links = links;
    part->weights = weights;
    return STATUS_OK;
}

static Status gather_pairs(Task *task, const uint32_t *part_of, uint32_t pair_count, uint32_t label,
                           Part *part) {
    uint32_t *pairs;
    ALLOC_RAW(task, pairs, pair_count);
    *part = (Part){.pairs = pairs};
    for (uint32_t pair = 0; pair < pair_count; pair++)
        if (part_of[pair] == label)
            pairs[part->holds.pairs++] = pair;
    return STATUS_OK;
}

static Status try_product(Task *task, const Focus *focus, const uint32_t *part_of, Parts *parts,
                          bool *is_product) {
    uint32_t possible = focus->belief.count, *variant_of;
    double *ratio, combinations = 1;
    ALLOC_RAW(task, variant_of, possible);
    ALLOC_COPY(task, ratio, focus->belief.weights, possible);
    for (uint32_t label = 0; label < parts->count && combinations <= possible; label++) {
        Part *part = &parts->items[label];
        TRY(gather_pairs(task, part_of, focus->holds.pairs, label, part));
        TRY(number_variants(task, &focus->holds, part, variant_of));
        TRY(describe_variants(task, focus, variant_of, part));
        combinations *= part->holds.candidates;
        for (uint32_t i = 0; i < possible; i++)
            ratio[i] /= part->weights[variant_of[i]];
    }
    *is_product = combinations == possible;
    for (uint32_t i = 0; i < possible; i++)
        *is_product &= fabs(ratio[i] - 1) <= PRODUCT_TOLERANCE;
    return STATUS_OK;
}

Status parts_find(Task *task, const Focus *focus, Parts *parts) {
    uint32_t part_of[POLICY_MAX_PAIRS];
    parts->count =
        focus->problem->loss.kind == LOSS_MATRIX ? 1 : label_pairs(&focus->holds, part_of);
    ALLOC_RAW(task, parts->items, parts->count + 1);
    bool is_product = false;
    if (parts->count > 1)
        TRY(try_product(task, focus, part_of, parts, &is_product));
    if (is_product)
        return STATUS_OK;

    parts->count = 1;
    memset(part_of, 0, sizeof part_of);
    TRY(gather_pairs(task, part_of, focus->holds.pairs, 0, parts->items));
    parts->items->holds = focus->holds;
    parts->items->weights = focus->belief.weights;
    return STATUS_OK;
}
