#include "core/decide/hearing.h"

#include <math.h>

/* What the candidates hold on a pair: each its own link, or all the same. */
typedef struct {
    const uint8_t *links; /* or NULL */
    Link shared;
} Holding;

static Holding holding_of(const CandidateSet *set, Edge pair) {
    uint32_t disputed = candidates_find_pair(set, pair.from, pair.to);
    if (disputed == UINT32_MAX)
        return (Holding){.shared = candidate_link(set, 0, pair.from, pair.to)};
    return (Holding){set->pairs[disputed].holds};
}

static bool claim_agrees(const Claim *claim, Link held) {
    return finding_likelihood(claim->finding, held, 1) > 0;
}

static bool claim_matched(const Claim *claim, const CandidateSet *set) {
    Holding holding = holding_of(set, claim->pair);
    for (Link held = LINK_ABSENT; held <= LINK_BACKWARD; held++)
        if (claim_agrees(claim, held) &&
            (holding.links ? memchr(holding.links, (int)held, set->count) != NULL
                           : held == holding.shared))
            return true;
    return false;
}

/* Only a certain claim rules anything out. */
static void claim_refute(const Claim *claim, const CandidateSet *set, int times,
                         int32_t *refutations) {
    if (claim->reliability < 1)
        return;
    Holding holding = holding_of(set, claim->pair);
    int32_t added[ANSWER_COUNT];
    for (Link held = LINK_ABSENT; held <= LINK_BACKWARD; held++)
        added[held] = claim_agrees(claim, held) ? 0 : times;
    for (uint32_t i = 0; i < set->count; i++)
        refutations[i] += added[holding.links ? holding.links[i] : holding.shared];
}

static bool leaves_a_candidate(const CandidateSet *set, const int32_t *refutations) {
    for (uint32_t i = 0; i < set->count; i++)
        if (!refutations[i] && set->priors[i] > 0)
            return true;
    return false;
}

static Status places_count(Task *task, ReportPlaces *places, uint32_t place, int times) {
    if (times > 0)
        return node_set_add(task, places, place);
    node_set_remove(places, place);
    return STATUS_OK;
}

Status hearing_count(Task *task, Hearing *hearing, const Report *report, size_t place, int times) {
    Claim claim;
    if (!claim_of(report, hearing->set->nodes, &claim))
        return STATUS_OK;
    claim_refute(&claim, hearing->set, times, hearing->refutations);
    if (!claim_matched(&claim, hearing->set))
        TRY(places_count(task, &hearing->unmatched, (uint32_t)place, times));
    return testimony_count(task, &hearing->testimony, &claim, times);
}

/* Reports on a pair that is not disputed weigh alike on all, and so cancel unless they refute. */
void hearing_sum_up(Hearing *hearing) {
    const CandidateSet *set = hearing->set;
    double *weights = hearing->log_weights, log_prior = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        if (i == 0 || set->priors[i] != set->priors[i - 1])
            log_prior = log(set->priors[i]);
        weights[i] = hearing->refutations[i] ? -INFINITY : log_prior;
    }
    for (uint32_t k = 0; k < set->pair_count; k++) {
        const DisputedPair *pair = &set->pairs[k];
        const PairReports *reports = testimony_find(&hearing->testimony, pair->u, pair->v);
        uint32_t heard = reports ? (uint32_t)reports->sources : 0;
        hearing->open[k] = (uint8_t)(heard < hearing->sources ? hearing->sources - heard : 0);
        for (uint32_t i = 0; heard && i < set->count; i++)
            weights[i] += reports->logs[pair->holds[i]];
    }
    hearing->possible = leaves_a_candidate(set, hearing->refutations);
}

Status hearing_of(Task *task, const ReportLog *log, const CandidateSet *set, uint32_t sources,
                  Hearing *hearing) {
    *hearing = (Hearing){set, sources};
    ALLOC(task, hearing->refutations, set->count);
    ALLOC_RAW(task, hearing->log_weights, set->count);
    ALLOC_RAW(task, hearing->open, set->pair_count);
    for (size_t i = 0; i < log->count; i++)
        if (log->items[i].status == REPORT_STANDING)
            TRY(hearing_count(task, hearing, &log->items[i], i, 1));
    hearing_sum_up(hearing);
    return STATUS_OK;
}

/* One step of an amendment: a report that comes to stand, ceases to, or (0 times) does neither. */
typedef struct {
    const Report *report;
    size_t place;
    int times;
} Step;

/* Those that cease to stand come first. */
static bool amendment_step(const Amendment *amendment, size_t number, Step *step) {
    const ReportLog *stored = &amendment->ledger->log, *added = &amendment->added.log;
    if (number < amendment->changes.count) {
        StatusChange change = amendment->changes.items[number];
        const Report *report = &stored->items[change.place];
        *step = (Step){report, change.place,
                       (change.status == REPORT_STANDING) - (report->status == REPORT_STANDING)};
        return true;
    }
    if ((number -= amendment->changes.count) == added->count)
        return false;
    const Report *report = &added->items[number];
    *step = (Step){report, stored->count + number, report->status == REPORT_STANDING};
    return true;
}

Status hearing_amend(Task *task, Hearing *hearing, const Amendment *amendment, int times) {
    Step step;
    for (size_t i = 0; amendment_step(amendment, i, &step); i++)
        if (step.times)
            TRY(hearing_count(task, hearing, step.report, step.place, times * step.times));
    hearing_sum_up(hearing);
    return STATUS_OK;
}

Status hearing_foresee(Task *task, const Hearing *hearing, const Amendment *amendment,
                       const Report **fatal) {
    const CandidateSet *set = hearing->set;
    int32_t *refutations;
    ALLOC_COPY(task, refutations, hearing->refutations, set->count);
    Step step;
    *fatal = NULL;
    for (size_t i = 0; !*fatal && amendment_step(amendment, i, &step); i++) {
        Claim claim;
        if (step.report->reliability < 1 || !claim_of(step.report, set->nodes, &claim))
            continue;
        claim_refute(&claim, set, step.times, refutations);
        *fatal = leaves_a_candidate(set, refutations) ? NULL : step.report;
    }
    return STATUS_OK;
}
