#include "core/policy/bound.h"

#include <math.h>

#include "core/base/random.h"

#define NOBODY UINT32_MAX

/* The possible candidates, found by what they hold on the open questions. Of those that hold the
 * same, no answer can help any but the heaviest, so only it is here. */
typedef struct {
    const Focus *focus;
    uint64_t *keys; /* by possible candidate: the sum of link times salt over the questions */
    uint32_t *slots;
    size_t mask;
} Patterns;

static uint64_t salt_of(uint32_t question) {
    return random_mix(question + 1);
}

static uint32_t *pattern_slot(const Patterns *patterns, uint64_t key) {
    size_t slot = key >> 40 & patterns->mask;
    while (patterns->slots[slot] != NOBODY && patterns->keys[patterns->slots[slot]] != key)
        slot = (slot + 1) & patterns->mask;
    return &patterns->slots[slot];
}

static Status patterns_make(Task *task, const Focus *focus, Patterns *patterns) {
    uint32_t count = focus->belief.count;
    size_t size = 16;
    while (size < 8 * (size_t)count)
        size *= 2;
    *patterns = (Patterns){focus, .mask = size - 1};
    ALLOC(task, patterns->keys, count);
    ALLOC_RAW(task, patterns->slots, size);
    memset(patterns->slots, 0xFF, size * sizeof *patterns->slots);
    for (uint32_t q = 0; q < focus->question_count; q++) {
        const uint8_t *links = holds_of_pair(&focus->holds, focus->questions[q].pair);
        uint64_t salt = salt_of(q);
        for (uint32_t i = 0; i < count; i++)
            patterns->keys[i] += links[i] * salt;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *slot = pattern_slot(patterns, patterns->keys[i]);
        if (*slot == NOBODY || focus->belief.weights[i] > focus->belief.weights[*slot])
            *slot = i;
    }
    return STATUS_OK;
}

/* The chance, if a candidate is true, that one answer leaves it ahead of the neighbours that differ
 * from it on that question alone. Ties go to the lower number, as in one best decision. */
static double chance_to_stay_ahead(const Patterns *patterns, uint32_t candidate, uint32_t q) {
    const Focus *focus = patterns->focus;
    const double *weights = focus->belief.weights;
    uint8_t held = holds_of_pair(&focus->holds, focus->questions[q].pair)[candidate];
    bool beaten[ANSWER_COUNT] = {0};
    for (int link = 0; link < ANSWER_COUNT; link++) {
        if (link == held || focus->questions[q].mass[link] == 0)
            continue;
        uint64_t key = patterns->keys[candidate] + (uint64_t)(link - held) * salt_of(q);
        uint32_t rival = *pattern_slot(patterns, key);
        for (int answer = 0; rival != NOBODY && answer < ANSWER_COUNT; answer++) {
            double own = weights[candidate] * focus->likelihood[answer][held];
            double other = weights[rival] * focus->likelihood[answer][link];
            beaten[answer] |= other > own || (other == own && rival < candidate);
        }
    }
    double chance = 1;
    for (int answer = 0; answer < ANSWER_COUNT; answer++)
        chance -= beaten[answer] ? focus->likelihood[answer][held] : 0;
    return chance;
}

/* What any decision gets wrong, at least, even after every answer. */
typedef struct {
    double error;    /* how often it is not the truth */
    double distance; /* on how many pairs */
} Floor;

/* To win, the truth must stay ahead of its neighbours on each question, and those events are
 * independent; each failure is also a pair that is guessed wrong with all the others known. Light
 * candidates and questions with several answers to come get the benefit of the doubt. */
static Status floor_find(Task *task, const Focus *focus, Floor *least) {
    Patterns patterns;
    TRY(patterns_make(task, focus, &patterns));
    for (uint32_t i = 0; i < focus->belief.count; i++) {
        double weight = focus->belief.weights[i];
        bool heaviest = *pattern_slot(&patterns, patterns.keys[i]) == i;
        bool counts = heaviest && weight * focus->belief.count >= 0.05;
        double right = heaviest;
        for (uint32_t q = 0; q < focus->question_count && counts; q++) {
            double chance =
                focus->questions[q].open > 1 ? 1 : chance_to_stay_ahead(&patterns, i, q);
            right *= chance;
            least->distance += weight * (1 - chance);
        }
        least->error += weight * (1 - right);
    }
    return STATUS_OK;
}

/* No belief draws more nats from an answer: the most that any link's answers diverge from their
 * mean over the links that are held. */
static double question_capacity(const Focus *focus, const Question *question) {
    double divergence[ANSWER_COUNT] = {0};
    for (int answer = 0; answer < ANSWER_COUNT; answer++) {
        const double *row = focus->likelihood[answer];
        double sum = 0, held = 0;
        for (int link = 0; link < ANSWER_COUNT; link++) {
            held += question->mass[link] > 0;
            sum += question->mass[link] > 0 ? row[link] : 0;
        }
        for (int link = 0; link < ANSWER_COUNT; link++)
            if (question->mass[link] > 0 && row[link] > 0)
                divergence[link] += row[link] * log(row[link] * held / sum);
    }
    return fmax(divergence[0], fmax(divergence[1], divergence[2]));
}

static double belief_entropy(const Focus *focus) {
    double entropy = 0;
    for (uint32_t i = 0; i < focus->belief.count; i++)
        entropy -= focus->belief.weights[i] * log(focus->belief.weights[i]);
    return entropy;
}

/* A decision that errs at the rate d needs entropy − h(d) − d log(M − 1) nats (Fano's inequality).
 * With the price of those nats added, the least total over all d from `error` up. */
static double fano_bound(const Focus *focus, double nat_price, double error) {
    double others = focus->belief.count - 1, odds = others * exp(-1 / nat_price);
    double rate = fmax(error, odds / (1 + odds)), nats = belief_entropy(focus);
    if (rate > 0 && rate < 1)
        nats += rate * log(rate / others) + (1 - rate) * log(1 - rate);
    return fmax(error, rate + nat_price * nats);
}

Status bound_below(Task *task, const Focus *focus, double *bound) {
    double cheapest = INFINITY, nat_price = INFINITY;
    for (uint32_t q = 0; q < focus->question_count; q++) {
        const Question *question = &focus->questions[q];
        double capacity = question_capacity(focus, question);
        cheapest = fmin(cheapest, question->cost);
        if (capacity > 0)
            nat_price = fmin(nat_price, question->cost / capacity);
    }
    double loss = focus->unavoidable, informed = 0;
    /* Distinct candidates differ on a pair at least, so SHD is never below the 0/1 loss. */
    if (focus->problem->loss.kind != LOSS_MATRIX) {
        Floor least = {0};
        TRY(floor_find(task, focus, &least));
        loss = fmax(least.error, focus->problem->loss.kind == LOSS_SHD ? least.distance : 0);
        if (nat_price > 0 && nat_price < INFINITY)
            informed = fano_bound(focus, nat_price, least.error);
    }
    *bound = fmin(focus->stop, fmax(cheapest + loss, informed));
    return STATUS_OK;
}
