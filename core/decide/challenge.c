#include "core/decide/challenge.h"

#include <math.h>

#include "core/graph/edges.h"
#include "core/graph/pog.h"

void challenge_clear(Challenge *challenge) {
    judge_clear(&challenge->judge);
    arena_free(&challenge->arena);
    *challenge = (Challenge){0};
}

Status challenge_set_up(Task *task, Challenge *challenge, const Judge *judge, uint32_t leader,
                        const Graph *rival, const ReportLog *log) {
    challenge_clear(challenge);
    Task home = task_using(task, &challenge->arena);
    CandidateBuilder *builder;
    Graph leading;
    TRY(candidate_graph(task, judge->set, leader, &leading));
    TRY(candidates_begin(task, judge->set->nodes, &builder));
    TRY(candidates_add(task, builder, &leading, "leader", 1));
    TRY(candidates_add(task, builder, rival, "challenger", 1));
    TRY(candidates_finish(task, builder, &challenge->arena, &challenge->duel));
    TRY(hearing_of(&home, log, &challenge->duel, 1, &challenge->hearing));
    challenge->settings = (Settings){.score = judge->settings->score};
    challenge->judge = (Judge){&challenge->duel, &challenge->settings};
    TRY(judge_attach(task, &challenge->judge, judge->likelihood.tallies));
    challenge->leader = leader;
    challenge->ready = true;
    return STATUS_OK;
}

Status challenge_weigh(Task *task, Challenge *challenge, double *log_odds, uint64_t *rows) {
    const double *before = challenge->hearing.log_weights;
    RowEvidence evidence;
    TRY(likelihood_update(task, &challenge->judge.likelihood, &evidence));
    *log_odds = score_to_double(evidence.ratios[1] - evidence.ratios[0]) + before[1] - before[0];
    *rows = evidence.rows_used;
    return STATUS_OK;
}

size_t challenge_prefix(size_t rows) {
    size_t prefix = 0;
    while (prefix + prefix / 4 + 1 <= rows)
        prefix += prefix / 4 + 1;
    return prefix;
}

uint32_t challenge_max_parents(const CandidateSet *set) {
    size_t most = 2;
    for (Node node = 0; node < set->nodes.count; node++)
        for (uint32_t i = 0; i < set->families[node].count; i++)
            if (set->families[node].parents[i].count > most)
                most = set->families[node].parents[i].count;
    return (uint32_t)most + 2;
}

static double bounded(double log_likelihood, double certain) {
    return isinf(log_likelihood) ? -certain : log_likelihood;
}

Status testimony_bonuses(Task *task, const Testimony *testimony, const View *view,
                         double **bonuses) {
    size_t n = view->names.count;
    double certain = 1000 + 2 * log(VIEW_MAX_STATES) * (double)view->total;
    *bonuses = NULL;
    if (!testimony->count)
        return STATUS_OK;
    ALLOC(task, *bonuses, n * n);
    for (size_t i = 0; i < testimony->count; i++) {
        const double *logs = testimony->items[i].logs;
        size_t u = testimony->items[i].pair.from, v = testimony->items[i].pair.to;
        double absent = bounded(logs[LINK_ABSENT], certain);
        (*bonuses)[v * n + u] = bounded(logs[LINK_FORWARD], certain) - absent;
        (*bonuses)[u * n + v] = bounded(logs[LINK_BACKWARD], certain) - absent;
    }
    return STATUS_OK;
}

static bool direction_matters(const View *view, const double *bonuses, Edge edge) {
    size_t n = view->names.count;
    return view->variables[edge.from].intervened || view->variables[edge.to].intervened ||
           (bonuses && bonuses[edge.to * n + edge.from] != bonuses[edge.from * n + edge.to]);
}

static Status orient_if_free(Task *task, Graph *pog, Edge edge) {
    if (graph_link(pog, edge.from, edge.to) != LINK_UNDIRECTED)
        return STATUS_OK;
    return pog_orient(task, pog, edge.from, edge.to, NULL);
}

Status challenge_align(Task *task, const View *view, const Knowledge *knowledge,
                       const double *bonuses, const Graph *found, const Graph *leader,
                       Graph *aligned) {
    Graph pog;
    EdgeList own, wished;
    TRY(knowledge_pog(task, knowledge, found, &pog));
    TRY(graph_directed_edges(task, found, &own));
    TRY(graph_directed_edges(task, leader, &wished));
    for (size_t i = 0; i < own.count; i++)
        if (direction_matters(view, bonuses, own.items[i]))
            TRY(orient_if_free(task, &pog, own.items[i]));
    for (size_t i = 0; i < wished.count; i++)
        TRY(orient_if_free(task, &pog, wished.items[i]));
    return pog_extend(task, &pog, aligned);
}
