#include "core/decide/settled.h"

#include <math.h>
#include <stdlib.h>

#include "core/graph/edges.h"
#include "core/graph/pog.h"
#include "core/policy/decision.h"

#define SETTLED_PROBABILITY 0.8

/* The case for one direction of one edge. */
typedef struct {
    double mass, best, best_reversed;
} Support;

static Support support_of(const Beliefs *beliefs, Edge edge, double top) {
    uint32_t pair = candidates_find_pair(beliefs->set, edge.from, edge.to);
    if (pair == UINT32_MAX)
        return (Support){1, top, 0};
    Link held = edge.from < edge.to ? LINK_FORWARD : LINK_BACKWARD;
    Link reversed = edge.from < edge.to ? LINK_BACKWARD : LINK_FORWARD;
    const PairBelief *belief = &beliefs->pairs[pair];
    return (Support){belief->mass[held], belief->best[held], belief->best[reversed]};
}

/* Directs an open edge of a class where the reports on its own pair would settle it. */
static Status orient_by_reports(Task *task, const Testimony *testimony, Edge pair, Graph *pog) {
    const PairReports *reports = testimony_find(testimony, pair.from, pair.to);
    if (!reports || graph_link(pog, pair.from, pair.to) != LINK_UNDIRECTED)
        return STATUS_OK;
    double odds = reports->logs[LINK_FORWARD] - reports->logs[LINK_BACKWARD];
    if (!(fabs(odds) >= log(SETTLED_PROBABILITY / (1 - SETTLED_PROBABILITY)) - COST_TIE))
        return STATUS_OK;
    return odds > 0 ? pog_orient(task, pog, pair.from, pair.to, NULL)
                    : pog_orient(task, pog, pair.to, pair.from, NULL);
}

/* What is known of the directions in the whole of a sampled class. */
static Status class_pog(Task *task, const Beliefs *beliefs, const CandidateClass *class,
                        Graph *pog) {
    TRY(candidate_graph(task, beliefs->set, class->first, pog));
    for (size_t i = 0; i < class->open.count; i++)
        TRY(graph_set_link(task, pog, class->open.items[i].from, class->open.items[i].to,
                           LINK_UNDIRECTED));
    for (size_t i = 0; i < class->open.count; i++)
        TRY(orient_by_reports(task, beliefs->testimony, class->open.items[i], pog));
    return STATUS_OK;
}

static void discount_members(const Beliefs *beliefs, uint32_t class, Edge edge, Support *support) {
    const CandidateSet *set = beliefs->set;
    uint32_t pair = candidates_find_pair(set, edge.from, edge.to);
    Link held = edge.from < edge.to ? LINK_FORWARD : LINK_BACKWARD;
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->class_of[i] != class)
            continue;
        if (pair == UINT32_MAX || set->pairs[pair].holds[i] == held)
            support->mass -= beliefs->posterior[i];
        support->best_reversed = fmax(support->best_reversed, beliefs->posterior[i]);
    }
}

static bool is_open(const CandidateClass *class, Edge edge) {
    Edge pair = edge_pair(edge);
    return bsearch(&pair, class->open.items, class->open.count, sizeof pair, edge_compare) != NULL;
}

static Status discount_class(Task *task, const Beliefs *beliefs, uint32_t class,
                             const EdgeList *edges, Support *supports) {
    ArenaMark mark = arena_mark(task->arena);
    Graph pog;
    TRY(class_pog(task, beliefs, &beliefs->set->classes[class], &pog));
    for (size_t i = 0; i < edges->count; i++)
        if (is_open(&beliefs->set->classes[class], edges->items[i]) &&
            graph_link(&pog, edges->items[i].from, edges->items[i].to) != LINK_FORWARD)
            discount_members(beliefs, class, edges->items[i], &supports[i]);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status settled_edges(Task *task, const Beliefs *beliefs, const EdgeList *edges, bool **settled) {
    const CandidateSet *set = beliefs->set;
    double top = beliefs->posterior[posterior_mode(set->count, beliefs->posterior)];
    Support *supports;
    ALLOC_RAW(task, supports, edges->count);
    ALLOC_RAW(task, *settled, edges->count);
    for (size_t i = 0; i < edges->count; i++)
        supports[i] = support_of(beliefs, edges->items[i], top);
    for (uint32_t class = 0; set->sampled && class < set->class_count; class ++)
        if (set->classes[class].sampled)
            TRY(discount_class(task, beliefs, class, edges, supports));
    for (size_t i = 0; i < edges->count; i++)
        (*settled)[i] = supports[i].mass >= SETTLED_PROBABILITY - COST_TIE &&
                        supports[i].best > supports[i].best_reversed * (1 + COST_TIE);
    return STATUS_OK;
}
