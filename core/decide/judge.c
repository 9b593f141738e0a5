#include "core/decide/judge.h"

#include "core/decide/pair_information.h"

void judge_clear(Judge *judge) {
    likelihood_clear(&judge->likelihood);
    arena_free(&judge->arena);
    *judge = (Judge){judge->set, judge->settings};
}

Status judge_attach(Task *task, Judge *judge, Tallies *tallies) {
    judge_clear(judge);
    Task home = task_using(task, &judge->arena);
    Names nodes = judge->set->nodes;
    Node *columns;
    ALLOC_RAW(&home, columns, nodes.count);
    for (Node node = 0; node < nodes.count && !judge->lacking; node++)
        if ((columns[node] = names_find(tallies->shape.names, nodes.items[node])) == NODE_NONE)
            judge->lacking = nodes.items[node];
    if (!judge->lacking)
        judge->likelihood = (Likelihood){judge->set, columns, tallies, judge->settings->score};
    return STATUS_OK;
}

/* Takes the verdict's posterior as its start. */
static Status judge_walk(Task *task, const Judge *judge, Verdict *verdict) {
    Tallies *tallies = judge->likelihood.tallies;
    WalkPair *pairs;
    double *costs;
    TRY(information_walk_pairs(task, judge->set, tallies, &verdict->pairs, &pairs,
                               &verdict->evidence.rows_used));
    TRY(settings_costs(task, judge->settings, tallies->shape.names, &verdict->pairs, &costs));
    for (size_t i = 0; i < verdict->pairs.count; i++)
        pairs[i].cost = costs[i];
    WalkProblem problem = {holds_of_set(judge->set), judge->settings->loss, pairs,
                           verdict->pairs.count};
    TRY(walk_run(task, &problem, verdict->posterior, &verdict->walk));
    verdict->ranked = pairs;
    verdict->posterior = verdict->walk.posterior;
    return STATUS_OK;
}

Status judge_weigh(Task *task, Judge *judge, const Hearing *hearing, Verdict *verdict) {
    bool has_rows = judge->likelihood.tallies != NULL;
    double *posterior;
    ALLOC_RAW(task, posterior, judge->set->count);
    *verdict = (Verdict){posterior};
    if (has_rows && !judge->settings->walks)
        TRY(likelihood_update(task, &judge->likelihood, &verdict->evidence));
    posterior_combine(judge->set->count, hearing->log_weights, verdict->evidence.ratios, posterior);
    return has_rows && judge->settings->walks ? judge_walk(task, judge, verdict) : STATUS_OK;
}

Status judge_rank(Task *task, const Judge *judge, const uint32_t **ranking) {
    const Likelihood *rows = &judge->likelihood;
    uint32_t *order = NULL;
    if (rows->tallies && judge->settings->order == ORDER_RANKED && !judge->settings->walks)
        TRY(information_rank_disputed(task, judge->set, rows->columns, rows->tallies, &order));
    *ranking = order;
    return STATUS_OK;
}
