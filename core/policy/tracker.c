#include "core/policy/tracker.h"

#include <math.h>
#include <sys/param.h>

enum {
    LANES = 8,
    COARSE_UNITS = 192, /* enough to choose an imagined question by */
    FINE_UNITS = 65000, /* for the real one, and for distances; their sum fits in a lane */
    SHD_TRIALS = 24,
    MOST_COLUMNS = (POLICY_MAX_PAIRS + LANES - 1) / LANES * LANES,
};

typedef uint16_t Lanes __attribute__((vector_size(2 * LANES)));

typedef struct {
    uint32_t variant, units;
} Pick;

struct Tracker {
    const Focus *focus;
    const Part *part;
    uint64_t *work;
    float negligible;

    /* Open columns come first. The others matter to SHD alone. */
    uint32_t open, columns;
    uint32_t pair_of[POLICY_MAX_PAIRS], question_of[POLICY_MAX_PAIRS];

    /* A row a variant: all ones where it holds forward, in `half` vectors, then backward. */
    Lanes *rows;
    size_t half;

    Pick *picks;
    uint32_t *members;
    double *weights, *losses;
};

/* The belief in each link, by column. */
typedef struct {
    float of[ANSWER_COUNT][MOST_COLUMNS];
} Marginals;

static const Lanes *row_of(const Tracker *tracker, uint32_t variant) {
    return tracker->rows + 2 * tracker->half * variant;
}

/* Deals whole units to all but the heaviest share, carrying each remainder on. Light shares are
 * thus sampled without bias, and at most `units` rows need reading. */
static uint32_t deal_units(const Tracker *tracker, const Stage *stage, uint32_t units) {
    if (stage->rest <= 0)
        return 0;
    float scale = (float)units * 0x1p15F / stage->rest;
    uint32_t count = 0, carried = 1 << 14;
    for (uint32_t i = 0; i < stage->count; i++) {
        float weight = i == stage->top ? 0 : stage->shares[i].weight;
        uint32_t sum = carried + (uint32_t)(weight * scale);
        tracker->picks[count] = (Pick){stage->shares[i].variant, sum >> 15};
        count += sum >> 15 != 0;
        carried = sum & 0x7FFF;
    }
    return count;
}

static void find_marginals(Tracker *tracker, const Stage *stage, uint32_t units,
                           Marginals *marginals) {
    uint32_t count = deal_units(tracker, stage, units);
    const Share *top = &stage->shares[stage->top];
    const Lanes *top_row = row_of(tracker, top->variant);
    float unit = stage->rest / (float)units;
    for (size_t v = 0, half = tracker->half; v < half; v++) {
        Lanes forward = {0}, backward = {0};
        for (const Pick *pick = tracker->picks; pick < tracker->picks + count; pick++) {
            const Lanes *row = row_of(tracker, pick->variant) + v;
            forward += row[0] & (uint16_t)pick->units;
            backward += row[half] & (uint16_t)pick->units;
        }
        for (size_t lane = 0; lane < LANES; lane++) {
            float there = (float)forward[lane] * unit + (float)(top_row[v][lane] & 1) * top->weight;
            float back =
                (float)backward[lane] * unit + (float)(top_row[half + v][lane] & 1) * top->weight;
            marginals->of[LINK_ABSENT][v * LANES + lane] = 1 - there - back;
            marginals->of[LINK_FORWARD][v * LANES + lane] = there;
            marginals->of[LINK_BACKWARD][v * LANES + lane] = back;
        }
    }
    *tracker->work += stage->count + (count + 12) * tracker->half;
}

static void find_gains(Tracker *tracker, Stage *stage, uint32_t units) {
    Marginals marginals;
    find_marginals(tracker, stage, units, &marginals);
    for (uint32_t column = 0; column < tracker->open; column++) {
        double mass[ANSWER_COUNT] = {marginals.of[0][column], marginals.of[1][column],
                                     marginals.of[2][column]};
        stage->gains[column] = (float)focus_gain(tracker->focus, mass);
    }
    stage->loss = -1;
}

/* The weights are summed apart from the heaviest, where a difference would lose the small ones. */
static void find_top(Stage *stage, float heaviest) {
    float rest[2] = {0};
    stage->top = 0;
    while (stage->shares[stage->top].weight != heaviest)
        stage->top++;
    if (heaviest < 0.99F) {
        stage->rest = 1 - heaviest;
        return;
    }
    for (uint32_t i = 0; i < stage->count; i++)
        rest[i == stage->top] += stage->shares[i].weight;
    stage->rest = rest[0];
}

Forecast tracker_predict(Tracker *tracker, const Stage *stage, uint32_t column) {
    typedef float ByLink __attribute__((vector_size(16)));
    static const ByLink unit[ANSWER_COUNT] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const uint8_t *links = holds_of_pair(&tracker->part->holds, tracker->pair_of[column]);
    ByLink mass = {0}, squares = {0};
    for (const Share *share = stage->shares; share < stage->shares + stage->count; share++) {
        ByLink weight = unit[links[share->variant]] * share->weight;
        mass += weight;
        squares += weight * weight;
    }
    Forecast forecast = {0};
    for (int answer = 0; answer < ANSWER_COUNT; answer++) {
        double chance = 0, square = 0;
        for (int link = 0; link < ANSWER_COUNT; link++) {
            double likelihood = tracker->focus->likelihood[answer][link];
            chance += likelihood * mass[link];
            square += likelihood * likelihood * squares[link];
        }
        forecast.chance[answer] = chance;
        forecast.purity[answer] = chance > 0 ? square / (chance * chance) : 0;
    }
    *tracker->work += stage->count + 20;
    return forecast;
}

double tracker_advance(Tracker *tracker, const Stage *stage, uint32_t column, Finding answer,
                       double chance, Stage *next) {
    const uint8_t *links = holds_of_pair(&tracker->part->holds, tracker->pair_of[column]);
    float factor[ANSWER_COUNT], heaviest = 0, dropped = 0, negligible = tracker->negligible;
    for (int link = 0; link < ANSWER_COUNT; link++)
        factor[link] = (float)(tracker->focus->likelihood[answer][link] / chance);
    Share *kept = next->shares;
    for (const Share *share = stage->shares; share < stage->shares + stage->count; share++) {
        float weight = share->weight * factor[links[share->variant]];
        *kept = (Share){share->variant, weight};
        kept += weight >= negligible;
        heaviest = MAX(weight, heaviest);
        dropped += (float)(weight < negligible) * weight;
    }
    next->count = (uint32_t)(kept - next->shares);
    find_top(next, heaviest);
    find_gains(tracker, next, COARSE_UNITS);
    *tracker->work += 2 * (uint64_t)stage->count + 30;
    return dropped;
}

static double distance_from(const Tracker *tracker, const Marginals *marginals, uint32_t variant) {
    double distance = 0;
    for (uint32_t column = 0; column < tracker->columns; column++) {
        uint8_t link = holds_of_pair(&tracker->part->holds, tracker->pair_of[column])[variant];
        distance += 1 - marginals->of[link][column];
    }
    *tracker->work += tracker->columns;
    return fmax(distance, 0);
}

/* A variant with half of the weight has the majority on every pair, and so is the best. */
static double least_distance(Tracker *tracker, const Stage *stage) {
    Marginals marginals;
    find_marginals(tracker, stage, FINE_UNITS, &marginals);
    const Share *top = &stage->shares[stage->top];
    double least = distance_from(tracker, &marginals, top->variant);
    uint32_t trials = top->weight < 0.5F ? SHD_TRIALS : 0;
    for (uint32_t i = 0; i < stage->count && trials; i++)
        if (i != stage->top && stage->shares[i].weight >= top->weight / 4) {
            least = fmin(least, distance_from(tracker, &marginals, stage->shares[i].variant));
            trials--;
        }
    return least;
}

static double least_by_matrix(Tracker *tracker, const Stage *stage) {
    const PolicyProblem *problem = tracker->focus->problem;
    for (uint32_t i = 0; i < stage->count; i++) {
        tracker->members[i] = tracker->focus->belief.members[stage->shares[i].variant];
        tracker->weights[i] = stage->shares[i].weight;
    }
    *tracker->work += (uint64_t)stage->count * (problem->holds.candidates / 4 + 2);
    Weighted belief = {tracker->members, tracker->weights, stage->count};
    return loss_least(&problem->loss, &problem->holds, belief, tracker->losses);
}

double tracker_loss(Tracker *tracker, Stage *stage) {
    LossKind kind = tracker->focus->problem->loss.kind;
    if (kind == LOSS_ZERO_ONE)
        return stage->rest;
    if (stage->loss < 0)
        stage->loss =
            kind == LOSS_SHD ? least_distance(tracker, stage) : least_by_matrix(tracker, stage);
    return stage->loss;
}

const uint32_t *tracker_questions(const Tracker *tracker, uint32_t *count) {
    *count = tracker->open;
    return tracker->question_of;
}

Status tracker_reserve(Task *task, const Tracker *tracker, Stage *stage) {
    ALLOC_RAW(task, stage->shares, tracker->part->holds.candidates);
    ALLOC_RAW(task, stage->gains, tracker->open);
    return STATUS_OK;
}

static void choose_columns(Tracker *tracker) {
    const Focus *focus = tracker->focus;
    const Part *part = tracker->part;
    uint32_t question_after[POLICY_MAX_PAIRS] = {0};
    for (uint32_t q = 0; q < focus->question_count; q++)
        question_after[focus->questions[q].pair] = q + 1;
    for (uint32_t pair = 0; pair < part->holds.pairs; pair++)
        if (question_after[part->pairs[pair]]) {
            tracker->question_of[tracker->open] = question_after[part->pairs[pair]] - 1;
            tracker->pair_of[tracker->open++] = pair;
        }
    tracker->columns = tracker->open;
    for (uint32_t pair = 0; pair < part->holds.pairs; pair++)
        if (!question_after[part->pairs[pair]] && focus->problem->loss.kind == LOSS_SHD)
            tracker->pair_of[tracker->columns++] = pair;
    tracker->half = (tracker->columns + LANES - 1) / LANES;
}

static void fill_row(const Tracker *tracker, uint32_t variant) {
    Lanes *row = tracker->rows + 2 * tracker->half * variant;
    for (size_t v = 0; v < tracker->half; v++) {
        Lanes links = {0};
        for (size_t column = v * LANES; column < (v + 1) * LANES && column < tracker->columns;
             column++)
            links[column % LANES] =
                holds_of_pair(&tracker->part->holds, tracker->pair_of[column])[variant];
        row[v] = (Lanes)(links == LINK_FORWARD);
        row[tracker->half + v] = (Lanes)(links == LINK_BACKWARD);
    }
}

static double fill_root(Tracker *tracker, Stage *root) {
    const Part *part = tracker->part;
    double dropped = 0;
    float heaviest = 0;
    root->count = 0;
    for (uint32_t variant = 0; variant < part->holds.candidates; variant++) {
        float weight = (float)part->weights[variant];
        if (weight < tracker->negligible) {
            dropped += part->weights[variant];
            continue;
        }
        root->shares[root->count++] = (Share){variant, weight};
        heaviest = fmaxf(heaviest, weight);
        fill_row(tracker, variant);
    }
    find_top(root, heaviest);
    find_gains(tracker, root, FINE_UNITS);
    return dropped;
}

/* So light that losing it costs a few ten-thousandths of the cheapest question. */
static float negligible_weight(const Focus *focus) {
    double cheapest = focus->worst / 100;
    for (uint32_t q = 0; q < focus->question_count; q++)
        cheapest = fmin(cheapest, focus_price(focus, focus->questions[q].cost));
    return (float)fmax(3e-4 * cheapest / focus->worst, 1e-20);
}

Status tracker_new(Task *task, const Focus *focus, const Part *part, uint64_t *work,
                   Tracker **tracker, Stage *root, double *dropped) {
    Tracker *made;
    size_t count = part->holds.candidates;
    ALLOC_RAW(task, made, 1);
    *made = (Tracker){focus, part, .negligible = negligible_weight(focus)};
    made->work = work;
    choose_columns(made);
    ALLOC_RAW(task, made->rows, count * 2 * made->half);
    ALLOC_RAW(task, made->picks, count);
    if (focus->problem->loss.kind == LOSS_MATRIX) {
        ALLOC_RAW(task, made->members, count);
        ALLOC_RAW(task, made->weights, count);
        ALLOC_RAW(task, made->losses, focus->problem->holds.candidates);
    }
    TRY(tracker_reserve(task, made, root));
    *dropped = fill_root(made, root);
    *tracker = made;
    return STATUS_OK;
}
