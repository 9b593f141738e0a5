/* Directions for a skeleton. Tests on finite data contradict each other, so arrows are placed from
 * the surest down: the knowledge, then colliders by their evidence, then whatever completes a DAG.
 * The conflicts are the places where that DAG and the tests disagree. */
#include <math.h>
#include <stdlib.h>

#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/learn/pc_skeleton.h"

/* Two separated nodes with a common neighbour. */
typedef struct {
    SeparatingSet ends;
    Node middle;
    bool collider; /* the middle is not in their set */
    double log_p;  /* of the ends, once the middle is given too */
} Triple;

typedef struct {
    const PcProblem *problem;
    const Skeleton *skeleton;
    LIST(Triple) triples;
    Graph pog;
} Orienter;

static Status add_triple(Task *task, Orienter *orienter, Edge pair, Node middle) {
    const Skeleton *skeleton = orienter->skeleton;
    const Trial *trial = skeleton_trial(skeleton, pair);
    if (trial && !trial->separated)
        return STATUS_OK;
    SeparatingSet outright = {.pair = pair, .log_p = skeleton_log_p(skeleton, pair.from, pair.to)};
    Triple triple = {.ends = trial ? trial->found : outright, .middle = middle};
    triple.collider = !node_set_has(&triple.ends.given, middle);
    PUSH(task, &orienter->triples, triple);
    return STATUS_OK;
}

static Status reserve_triples(Task *task, Orienter *orienter) {
    const Graph *graph = &orienter->skeleton->graph;
    size_t most = 0;
    for (Node node = 0; node < graph->names.count; node++)
        most += graph->neighbours[node].count * graph->neighbours[node].count / 2;
    TRY(task_afford(task, (double)most * sizeof(Triple), "The list of possible colliders"));
    RESERVE(task, &orienter->triples, most);
    return STATUS_OK;
}

static Status list_triples(Task *task, Orienter *orienter) {
    for (Node middle = 0; middle < orienter->pog.names.count; middle++) {
        const NodeSet *around = &orienter->skeleton->graph.neighbours[middle];
        TRY(task_poll(task));
        for (size_t i = 0; i < around->count; i++)
            for (size_t j = i + 1; j < around->count; j++)
                TRY(add_triple(task, orienter, (Edge){around->items[i], around->items[j]}, middle));
    }
    return STATUS_OK;
}

/* Giving a true collider makes its ends dependent again. */
static Status weigh_triple(Task *task, void *context, size_t index) {
    Orienter *orienter = context;
    const Judge *judge = &orienter->problem->judge;
    Triple *triple = &orienter->triples.items[index];
    if (!triple->collider)
        return STATUS_OK;
    NodeSet given;
    Verdict verdict;
    TRY(node_set_copy(task, &triple->ends.given, &given));
    TRY(node_set_add(task, &given, triple->middle));
    TRY(judge->judge(task, judge->context, triple->ends.pair, &given, &verdict));
    triple->log_p = verdict.log_p;
    return STATUS_OK;
}

static int triple_by_name(const void *a, const void *b) {
    const Triple *first = a, *second = b;
    int order = edge_compare(&first->ends.pair, &second->ends.pair);
    return order ? order : first->middle < second->middle ? -1 : 1;
}

static int triple_by_evidence(const void *a, const void *b) {
    const Triple *first = a, *second = b;
    if (first->log_p != second->log_p)
        return first->log_p < second->log_p ? -1 : 1;
    return triple_by_name(a, b);
}

/* Whether a directed path runs from `node` to either node of the pair. */
static Status leads_to(Task *task, const Graph *pog, Node node, Edge pair, bool *leads) {
    ArenaMark mark = arena_mark(task->arena);
    bool *ancestors;
    ALLOC(task, ancestors, pog->names.count);
    ancestors[pair.from] = ancestors[pair.to] = true;
    TRY(graph_mark_ancestors(task, pog, ancestors));
    *leads = ancestors[node];
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

typedef struct {
    Edge edge;
    double log_p;
} Arrow;

static int arrow_by_evidence(const void *a, const void *b) {
    const Arrow *first = a, *second = b;
    if (first->log_p != second->log_p)
        return first->log_p < second->log_p ? -1 : 1;
    return edge_compare(&first->edge, &second->edge);
}

/* Edges that are allowed one way only can close a cycle. Its weakest edge then goes. */
static Status place_known_arrows(Task *task, Orienter *orienter) {
    const Knowledge *knowledge = orienter->problem->knowledge;
    Graph *pog = &orienter->pog;
    LIST(Arrow) arrows = {0};
    RESERVE(task, &arrows, 1);
    for (Node from = 0; from < pog->names.count; from++)
        for (size_t i = 0; i < pog->neighbours[from].count; i++) {
            Edge edge = {from, pog->neighbours[from].items[i]};
            double log_p = knowledge_requires(knowledge, from, edge.to)
                               ? -INFINITY
                               : skeleton_log_p(orienter->skeleton, from, edge.to);
            if (!knowledge_allows(knowledge, edge.to, from))
                PUSH(task, &arrows, (Arrow){edge, log_p});
        }
    qsort(arrows.items, arrows.count, sizeof(Arrow), arrow_by_evidence);
    for (size_t i = 0; i < arrows.count; i++) {
        Edge edge = arrows.items[i].edge;
        bool cycle;
        TRY(leads_to(task, pog, edge.to, (Edge){edge.from, edge.from}, &cycle));
        TRY(graph_set_link(task, pog, edge.from, edge.to, cycle ? LINK_ABSENT : LINK_FORWARD));
    }
    return STATUS_OK;
}

static Status place_collider(Task *task, Orienter *orienter, const Triple *triple) {
    Graph *pog = &orienter->pog;
    Edge ends = triple->ends.pair;
    bool blocked = !graph_adjacent(pog, ends.from, triple->middle) ||
                   !graph_adjacent(pog, ends.to, triple->middle);
    if (!blocked)
        TRY(leads_to(task, pog, triple->middle, ends, &blocked));
    if (blocked)
        return STATUS_OK;
    TRY(graph_set_link(task, pog, ends.from, triple->middle, LINK_FORWARD));
    return graph_set_link(task, pog, ends.to, triple->middle, LINK_FORWARD);
}

/* One test that wrongly found independence makes a false collider, which Meek's rules then spread.
 * Giving the middle of such a one does little to the p-value. */
static bool triple_is_confirmed(const Triple *triple) {
    const double least_fall = 1; /* of log p */
    return triple->collider && triple->log_p < triple->ends.log_p - least_fall;
}

static Status place_colliders(Task *task, Orienter *orienter, PcDetails *details) {
    TRY(task_parallel(task, orienter->triples.count, weigh_triple, orienter));
    qsort(orienter->triples.items, orienter->triples.count, sizeof(Triple), triple_by_evidence);
    for (size_t i = 0; i < orienter->triples.count; i++) {
        const Triple *triple = &orienter->triples.items[i];
        TRY(task_poll(task));
        details->tests += triple->collider;
        if (triple_is_confirmed(triple))
            TRY(place_collider(task, orienter, triple));
    }
    qsort(orienter->triples.items, orienter->triples.count, sizeof(Triple), triple_by_name);
    return STATUS_OK;
}

static Status list_conflicts(Task *task, const Orienter *orienter, const Graph *dag,
                             PcDetails *details) {
    for (size_t i = 0; i < orienter->skeleton->trials.count; i++) {
        const Trial *trial = &orienter->skeleton->trials.items[i];
        Edge pair = trial->found.pair;
        if (!trial->separated && !graph_adjacent(dag, pair.from, pair.to))
            PUSH(task, &details->conflicts, (Conflict){CONFLICT_EDGE_DROPPED, pair, NODE_NONE});
    }
    for (size_t i = 0; i < orienter->triples.count; i++) {
        const Triple *triple = &orienter->triples.items[i];
        bool held = graph_link(dag, triple->ends.pair.from, triple->middle) == LINK_FORWARD &&
                    graph_link(dag, triple->ends.pair.to, triple->middle) == LINK_FORWARD;
        ConflictKind kind = held ? CONFLICT_COLLIDER_ADDED : CONFLICT_COLLIDER_DROPPED;
        if (held != triple->collider)
            PUSH(task, &details->conflicts, (Conflict){kind, triple->ends.pair, triple->middle});
    }
    return STATUS_OK;
}

static Status list_separations(Task *task, const Orienter *orienter, PcDetails *details) {
    _Static_assert(offsetof(SeparatingSet, pair) == 0, "a set compares as its pair");
    RESERVE(task, &details->separations, 1);
    for (size_t i = 0; i < orienter->skeleton->trials.count; i++)
        if (orienter->skeleton->trials.items[i].separated)
            PUSH(task, &details->separations, orienter->skeleton->trials.items[i].found);
    for (size_t i = 0; i < orienter->triples.count; i++) {
        const Triple *triple = &orienter->triples.items[i];
        bool repeat = i > 0 && edge_compare(&triple->ends.pair, &triple[-1].ends.pair) == 0;
        if (triple->ends.given.count == 0 && !repeat)
            PUSH(task, &details->separations, triple->ends);
    }
    qsort(details->separations.items, details->separations.count, sizeof(SeparatingSet),
          edge_compare);
    return STATUS_OK;
}

Status skeleton_orient(Task *task, const PcProblem *problem, const Skeleton *skeleton, Graph *dag,
                       PcDetails *details) {
    Orienter orienter = {.problem = problem, .skeleton = skeleton};
    TRY(reserve_triples(task, &orienter));
    TRY(graph_copy(task, &skeleton->graph, &orienter.pog));
    TRY(list_triples(task, &orienter));
    TRY(place_known_arrows(task, &orienter));
    TRY(place_colliders(task, &orienter, details));
    TRY(skeleton_extend(task, skeleton, problem->knowledge, &orienter.pog, dag));
    TRY(list_conflicts(task, &orienter, dag, details));
    return list_separations(task, &orienter, details);
}
