/* Choosing a move, and making it. */
#include "core/learn/class_search.h"

#include <string.h>

#include "core/graph/edges.h"
#include "core/graph/pog.h"

static bool same_set(const NodeSet *a, const NodeSet *b) {
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i] != b->items[i])
            return false;
    return true;
}

/* `stale` has room for every node, so it never grows in the task's arena. */
static Status mark_stale(Task *task, ClassSearch *search, const NodeSet *nodes) {
    for (size_t i = 0; i < nodes->count; i++)
        TRY(node_set_add(task, &search->stale, nodes->items[i]));
    return STATUS_OK;
}

static Status mark_changes(Task *task, ClassSearch *search, const Graph *pog) {
    const Graph *old = &search->now.pog;
    for (Node node = 0; node < old->names.count; node++) {
        bool same_parents = same_set(&old->parents[node], &pog->parents[node]);
        if (same_parents && same_set(&old->neighbours[node], &pog->neighbours[node]) &&
            same_set(&old->children[node], &pog->children[node]))
            continue;
        TRY(node_set_add(task, &search->stale, node));
        TRY(mark_stale(task, search, &pog->neighbours[node]));
        if (!same_parents)
            TRY(mark_stale(task, search, &pog->parents[node]));
    }
    return STATUS_OK;
}

static Status class_fill(Task *task, ClassSearch *search, const Graph *dag, Class *class) {
    Task keeper = task_using(task, &class->arena);
    TRY(graph_copy(&keeper, dag, &class->dag));
    TRY(knowledge_pog(&keeper, search->knowledge, dag, &class->pog));
    return mark_changes(task, search, &class->pog);
}

Status class_search_go(Task *task, ClassSearch *search, const Graph *dag, Score score) {
    Class next = {.score = score};
    Status status = class_fill(task, search, dag, &next);
    arena_free(&search->now.arena);
    search->now = next;
    return status;
}

Status class_search_init(Task *task, ClassSearch *search, const LearnProblem *problem,
                         Lister *lister) {
    uint32_t n = problem->view->names.count;
    const Graph *start = problem->start ? problem->start : &problem->knowledge->required;
    *search = (ClassSearch){
        .knowledge = problem->knowledge, .lister = lister, .barred = {NODE_NONE, NODE_NONE}};
    ALLOC(task, search->nodes, n);
    RESERVE(task, &search->stale, n + 1);
    for (Node node = 0; node < n; node++)
        PUSH(task, &search->stale, node);
    TRY(scorer_new(task, problem->view, problem->score, &search->scorer));
    Score score;
    TRY(scorer_dag(task, search->scorer, start, &score));
    return class_search_go(task, search, start, score);
}

void class_search_free(ClassSearch *search) {
    for (Node node = 0; search->nodes && node < search->knowledge->required.names.count; node++)
        arena_free(&search->nodes[node].arena);
    arena_free(&search->now.arena);
    scorer_free(search->scorer);
}

/* The nodes that may descend from one, once a clique of its neighbours are its parents. */
typedef struct {
    const Graph *pog;
    Node root;
    const NodeSet *clique;
    uint32_t *stamps, stamp; /* a node is reached if it bears the present stamp */
    Node *queue;
} Reach;

static size_t reach_add(Reach *reach, const NodeSet *set, size_t count) {
    for (size_t i = 0; i < set->count; i++)
        if (reach->stamps[set->items[i]] != reach->stamp) {
            reach->stamps[set->items[i]] = reach->stamp;
            reach->queue[count++] = set->items[i];
        }
    return count;
}

static void reach_from(Reach *reach, Node root, const NodeSet *clique) {
    if (reach->root == root && reach->clique == clique)
        return;
    reach->root = root;
    reach->clique = clique;
    reach->stamp++;
    size_t blocked = reach_add(reach, clique, 0);
    size_t count = reach_add(reach, &(NodeSet){&root, 1}, blocked);
    for (size_t i = blocked; i < count; i++) {
        count = reach_add(reach, &reach->pog->children[reach->queue[i]], count);
        count = reach_add(reach, &reach->pog->neighbours[reach->queue[i]], count);
    }
    for (size_t i = 0; i < blocked; i++)
        reach->stamps[reach->queue[i]] = 0;
}

static bool shares_neighbour_outside(const Graph *pog, const Move *move) {
    const NodeSet *neighbours = &pog->neighbours[move->edge.from];
    for (size_t i = 0; i < neighbours->count; i++)
        if (node_set_has(&pog->neighbours[move->edge.to], neighbours->items[i]) &&
            !node_set_has(move->clique, neighbours->items[i]))
            return true;
    return false;
}

static bool closes_cycle(Reach *reach, const Move *move) {
    if (move->kind == MOVE_REMOVE)
        return false;
    /* The framework algorithm makes a collider of such a neighbour, so no path runs through it. */
    if (move->kind == MOVE_ADD && shares_neighbour_outside(reach->pog, move))
        return false;
    reach_from(reach, move->edge.to, move->clique);
    if (move->kind == MOVE_ADD)
        return reach->stamps[move->edge.from] == reach->stamp;
    const NodeSet *parents = &reach->pog->parents[move->edge.from];
    for (size_t i = 0; i < parents->count; i++)
        if (parents->items[i] != move->edge.to && reach->stamps[parents->items[i]] == reach->stamp)
            return true;
    return false;
}

static Move *best_of_kind(const ClassSearch *search, MoveKind kind, Reach *reach) {
    Move *best = NULL;
    Score gain = 0;
    for (Node node = 0; node < reach->pog->names.count; node++) {
        const Moves *moves = &search->nodes[node].moves[kind];
        for (size_t i = 0; moves->top > gain && i < moves->list.count; i++) {
            Move *move = &moves->list.items[i];
            Edge pair = edge_pair(move->edge);
            if (move->gain <= gain ||
                (pair.from == search->barred.from && pair.to == search->barred.to) ||
                closes_cycle(reach, move))
                continue;
            best = move;
            gain = move->gain;
        }
    }
    return best;
}

static Status best_move(Task *task, const ClassSearch *search, Move **best) {
    Reach reach = {.pog = &search->now.pog, .root = NODE_NONE};
    ALLOC(task, reach.stamps, reach.pog->names.count);
    ALLOC_RAW(task, reach.queue, reach.pog->names.count);
    *best = NULL;
    for (MoveKind kind = 0; kind < MOVE_KINDS && !*best; kind++)
        *best = best_of_kind(search, kind, &reach);
    return STATUS_OK;
}

/* Directs all the node's undirected edges: inwards from the clique, and outwards to the rest. */
static Status direct_around(Task *task, Graph *pog, Node node, const NodeSet *clique) {
    while (pog->neighbours[node].count > 0) {
        Node other = pog->neighbours[node].items[pog->neighbours[node].count - 1];
        TRY(graph_set_link(task, pog, other, node,
                           node_set_has(clique, other) ? LINK_FORWARD : LINK_BACKWARD));
    }
    return STATUS_OK;
}

static Status dag_after(Task *task, const Graph *before, const Move *move, Graph *dag,
                        bool *found) {
    Graph pog;
    Node from = move->edge.from, to = move->edge.to;
    TRY(graph_copy(task, before, &pog));
    TRY(direct_around(task, &pog, to, move->clique));
    if (move->kind == MOVE_REVERSE)
        TRY(direct_around(task, &pog, from, &(NodeSet){0}));
    if (move->kind != MOVE_REMOVE)
        TRY(graph_set_link(task, &pog, from, to, LINK_FORWARD));
    TRY(pog_try_extend(task, &pog, dag, found));
    if (*found && move->kind == MOVE_REMOVE)
        graph_unlink(dag, from, to);
    return STATUS_OK;
}

Status class_search_try(Task *task, const ClassSearch *search, const Move *move, Graph *dag,
                        Score *score) {
    bool found;
    TRY(dag_after(task, &search->now.pog, move, dag, &found));
    *score = SCORE_NONE;
    if (!found || !knowledge_admits(search->knowledge, dag))
        return STATUS_OK;
    *score = search->now.score;
    for (Node node = 0; node < dag->names.count; node++) {
        const NodeSet *old_parents = &search->now.dag.parents[node];
        if (same_set(old_parents, &dag->parents[node]))
            continue;
        Score old, new;
        TRY(scorer_family(task, search->scorer, node, old_parents, &old));
        TRY(scorer_family(task, search->scorer, node, &dag->parents[node], &new));
        *score += new - old;
    }
    return STATUS_OK;
}

/* A move is kept only if the DAG's own score rises. That always ends, also under a score that
 * does not tie equivalent DAGs, where a listed gain is only an estimate. */
static Status attempt_best_move(Task *task, ClassSearch *search, Move *made, bool *over) {
    Move *move;
    Graph dag;
    Score score;
    TRY(best_move(task, search, &move));
    *over = !move;
    if (*over)
        return STATUS_OK;
    TRY(class_search_try(task, search, move, &dag, &score));
    *over = score > search->now.score;
    if (!*over) {
        move->gain = 0;
        return STATUS_OK;
    }
    *made = *move;
    made->gain = score - search->now.score;
    return class_search_go(task, search, &dag, score);
}

Status class_search_step(Task *task, ClassSearch *search, Move *made) {
    *made = (Move){0};
    TRY(class_search_refresh(task, search));
    for (bool over = false; !over;) {
        ArenaMark mark = arena_mark(task->arena);
        TRY(task_poll(task));
        TRY(attempt_best_move(task, search, made, &over));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}
