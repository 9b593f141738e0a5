#include "core/decide/likelihood.h"

enum {
    PLAN_BYTES = 32 << 20 /* past this, the rounds of former leaders are dropped */
};

/* A sum of terms on one set of rows. Its uses number the round's tallies. */
typedef struct {
    TermSum uses;
    uint32_t behind; /* the tally of no variables on those rows, which counts them */
} Comparison;

/* Every sum against one of them. */
struct Round {
    LIST(Tally *) tallies; /* distinct */
    Comparison *comparisons;
};

/* The task's arena is scratch, and `home` holds the round. */
typedef struct {
    Task *task, *home;
    const Likelihood *likelihood;
    const Terms *terms;
    Round *round;
    Interner numbers;
    TermSum difference;
    NodeSet gapped, complete;
} Planner;

static Status plan_tally(Planner *planner, TallyKey key, uint32_t *number) {
    Task *task = planner->task;
    planner->complete.count = 0;
    for (size_t i = 0; i < planner->gapped.count; i++)
        if (!node_set_has(&key.nodes, planner->gapped.items[i]))
            PUSH(task, &planner->complete, planner->gapped.items[i]);
    key.complete = planner->complete;
    Tally *tally;
    TRY(tallies_find(task, planner->likelihood->tallies, &key, &tally));
    TRY(interner_add(task, &planner->numbers, (Bytes){(const char *)&tally, sizeof tally}, number));
    if (*number == planner->round->tallies.count)
        PUSH(planner->home, &planner->round->tallies, tally);
    return STATUS_OK;
}

static Status gather_gapped(Planner *planner, const TermSum *sum) {
    planner->gapped.count = 0;
    for (size_t i = 0; i < sum->count; i++) {
        const NodeSet *nodes = &planner->terms->terms.items[sum->items[i].term].nodes;
        for (size_t j = 0; j < nodes->count; j++)
            if (planner->likelihood->tallies->gapped[nodes->items[j]])
                TRY(node_set_add(planner->task, &planner->gapped, nodes->items[j]));
    }
    return STATUS_OK;
}

static Status plan_comparison(Planner *planner, const TermSum *sum, Comparison *comparison) {
    comparison->uses.count = comparison->uses.capacity = sum->count;
    ALLOC_RAW(planner->home, comparison->uses.items, sum->count);
    for (size_t i = 0; i < sum->count; i++) {
        comparison->uses.items[i].times = sum->items[i].times;
        TRY(plan_tally(planner, planner->terms->terms.items[sum->items[i].term],
                       &comparison->uses.items[i].term));
    }
    return plan_tally(planner, (TallyKey){.observed = NODE_NONE}, &comparison->behind);
}

/* Without a leader each sum stands alone, and each term has all the rows that hold it. */
static Status plan_round(Planner *planner, const TermSum *leader) {
    const Terms *terms = planner->terms;
    ALLOC(planner->home, planner->round, 1);
    ALLOC(planner->home, planner->round->comparisons, terms->sums.count);
    for (size_t i = 0; i < terms->sums.count; i++) {
        const TermSum *sum = &terms->sums.items[i];
        TRY(task_poll(planner->task));
        if (leader) {
            TRY(term_sum_subtract(planner->task, sum, leader, &planner->difference));
            sum = &planner->difference;
            TRY(gather_gapped(planner, sum));
        }
        TRY(plan_comparison(planner, sum, &planner->round->comparisons[i]));
    }
    return STATUS_OK;
}

/* Sets results[] for each of `count` sums. */
static Status round_run(Task *task, const Likelihood *likelihood, const Round *round, size_t count,
                        Score *results) {
    Score *values;
    ALLOC_RAW(task, values, round->tallies.count);
    TRY(tallies_update(task, likelihood->tallies, round->tallies.items, round->tallies.count));
    for (size_t i = 0; i < round->tallies.count; i++)
        TRY(tally_term(task, round->tallies.items[i], likelihood->spec, &values[i]));
    for (size_t i = 0; i < count; i++) {
        const TermSum *uses = &round->comparisons[i].uses;
        results[i] = 0;
        for (size_t j = 0; j < uses->count; j++)
            results[i] += uses->items[j].times * values[uses->items[j].term];
    }
    return STATUS_OK;
}

/* An order of the graphs themselves, so that neither their places nor their names matter. */
static bool links_before(const CandidateSet *set, uint32_t a, uint32_t b) {
    for (uint32_t pair = 0; pair < set->pair_count; pair++)
        if (set->pairs[pair].holds[a] != set->pairs[pair].holds[b])
            return set->pairs[pair].holds[a] < set->pairs[pair].holds[b];
    return false;
}

void likelihood_clear(Likelihood *likelihood) {
    arena_free(&likelihood->arena);
    likelihood->rounds = NULL;
}

static Status plan_terms(Task *task, Likelihood *likelihood) {
    const CandidateSet *set = likelihood->set;
    likelihood_clear(likelihood);
    Task home = task_using(task, &likelihood->arena);
    TRY(terms_of_candidates(&home, set, likelihood->columns, likelihood->tallies, TERMS_DISPUTED,
                            &likelihood->terms));
    ALLOC_RAW(&home, likelihood->first_member, likelihood->terms.sums.count);
    for (uint32_t candidate = 0, met = 0; candidate < set->count; candidate++) {
        uint32_t sum = likelihood->terms.sum_of[candidate];
        if (sum == met || links_before(set, candidate, likelihood->first_member[sum]))
            likelihood->first_member[sum] = candidate;
        met += sum == met;
    }
    likelihood->marked = likelihood->tallies->marked;
    ALLOC(&home, likelihood->rounds, likelihood->terms.sums.count);
    return STATUS_OK;
}

static Status weigh_against(Task *task, Likelihood *likelihood, uint32_t leader, Score *ratios) {
    if (!likelihood->rounds[leader]) {
        Task home = task_using(task, &likelihood->arena);
        Planner planner = {task, &home, likelihood, &likelihood->terms};
        TRY(plan_round(&planner, &likelihood->terms.sums.items[leader]));
        likelihood->rounds[leader] = planner.round;
    }
    return round_run(task, likelihood, likelihood->rounds[leader], likelihood->terms.sums.count,
                     ratios);
}

/* The sum of the highest ratio, and of those the first by links. */
static uint32_t best_sum(const Likelihood *likelihood, const Score *ratios) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < likelihood->terms.sums.count; i++)
        if (ratios[i] > ratios[best] ||
            (ratios[i] == ratios[best] && links_before(likelihood->set, likelihood->first_member[i],
                                                       likelihood->first_member[best])))
            best = i;
    return best;
}

static bool any_gapped(const Likelihood *likelihood) {
    for (Node node = 0; node < likelihood->set->nodes.count; node++)
        if (likelihood->tallies->gapped[likelihood->columns[node]])
            return true;
    return false;
}

/* `ratios` comes in as zeros, and goes out weighed against the leader. */
static Status find_leader(Task *task, Likelihood *likelihood, Score *ratios, uint32_t *leader) {
    bool *led, gapped = any_gapped(likelihood);
    ALLOC(task, led, likelihood->terms.sums.count);
    for (*leader = best_sum(likelihood, ratios);;) {
        TRY(weigh_against(task, likelihood, *leader, ratios));
        uint32_t best = best_sum(likelihood, ratios);
        if (!gapped || led[*leader] || ratios[best] <= 0)
            return STATUS_OK;
        led[*leader] = true;
        *leader = best;
    }
}

Status likelihood_update(Task *task, Likelihood *likelihood, RowEvidence *evidence) {
    if (!likelihood->rounds || likelihood->marked != likelihood->tallies->marked ||
        likelihood->arena.bytes > PLAN_BYTES)
        TRY(plan_terms(task, likelihood));
    Score *ratios;
    uint32_t leader;
    ALLOC(task, ratios, likelihood->terms.sums.count);
    TRY(find_leader(task, likelihood, ratios, &leader));

    const Round *round = likelihood->rounds[leader];
    Score highest = any_gapped(likelihood) ? 0 : ratios[best_sum(likelihood, ratios)];
    ALLOC_RAW(task, evidence->ratios, likelihood->set->count);
    ALLOC_RAW(task, evidence->rows, likelihood->set->count);
    evidence->rows_used = UINT64_MAX;
    for (uint32_t candidate = 0; candidate < likelihood->set->count; candidate++) {
        uint32_t sum = likelihood->terms.sum_of[candidate];
        evidence->ratios[candidate] = ratios[sum] - highest;
        evidence->rows[candidate] = round->tallies.items[round->comparisons[sum].behind]->total;
        if (evidence->rows[candidate] < evidence->rows_used)
            evidence->rows_used = evidence->rows[candidate];
    }
    return STATUS_OK;
}

Status likelihood_scores(Task *task, const Likelihood *likelihood, Score **scores) {
    *scores = NULL;
    if (any_gapped(likelihood))
        return STATUS_OK;
    Terms terms;
    TRY(terms_of_candidates(task, likelihood->set, likelihood->columns, likelihood->tallies,
                            TERMS_ALL, &terms));
    Planner planner = {task, task, likelihood, &terms};
    Score *by_sum;
    TRY(plan_round(&planner, NULL));
    ALLOC_RAW(task, by_sum, terms.sums.count);
    TRY(round_run(task, likelihood, planner.round, terms.sums.count, by_sum));
    ALLOC_RAW(task, *scores, likelihood->set->count);
    for (uint32_t candidate = 0; candidate < likelihood->set->count; candidate++)
        (*scores)[candidate] = by_sum[terms.sum_of[candidate]];
    return STATUS_OK;
}
