/* Choosing a move, and making it. */
#include "core/learn/class_search.h"

/* `stale` has room for every node, so it never grows in the task's arena. */
static Status mark_stale(Task *task, ClassSearch *search, Node node) {
    return node_set_add(task, &search->stale, node);
}

/* A node's only neighbour matters to it just by what it is adjacent to, and a new edge there can
 * only take additions away. That spares the leaves of a hub. */
static Status mark_neighbours(Task *task, ClassSearch *search, Node node, bool parted) {
    const NodeSet *all = search->now.pog.neighbours;
    for (size_t i = 0; i < all[node].count; i++) {
        Node neighbour = all[node].items[i];
        search->nodes[neighbour].overstated = true;
        if (parted || all[neighbour].count > 1)
            TRY(mark_stale(task, search, neighbour));
    }
    return STATUS_OK;
}

typedef struct {
    NodeSet changed, parted, with_other_parents;
} Ends;

/* One end of a changed pair, with the links as seen from the other end. */
static Status note_end(Task *task, ClassSearch *search, Node node, Link before, Link now,
                       Ends *ends) {
    TRY(node_set_add(task, &ends->changed, node));
    if (now == LINK_ABSENT)
        TRY(node_set_add(task, &ends->parted, node));
    if (before == LINK_FORWARD || now == LINK_FORWARD)
        TRY(node_set_add(task, &ends->with_other_parents, node));
    if (before != LINK_ABSENT && (now == LINK_ABSENT || now == LINK_FORWARD))
        TRY(cycles_release(task, search, node));
    return mark_stale(task, search, node);
}

static Status mark_changes(Task *task, ClassSearch *search, const LinkChanges *changes) {
    const Graph *pog = &search->now.pog;
    Ends ends = {0};
    for (size_t i = 0; i < changes->count; i++) {
        Edge pair = changes->items[i].pair;
        Link before = changes->items[i].before, now = graph_link(pog, pair.from, pair.to);
        TRY(note_end(task, search, pair.to, before, now, &ends));
        TRY(note_end(task, search, pair.from, link_reversed(before), link_reversed(now), &ends));
    }
    for (size_t i = 0; i < ends.changed.count; i++) {
        Node node = ends.changed.items[i];
        TRY(mark_neighbours(task, search, node, node_set_has(&ends.parted, node)));
        if (node_set_has(&ends.with_other_parents, node))
            TRY(node_set_add_all(task, &search->stale, &pog->parents[node]));
    }
    return STATUS_OK;
}

Status class_search_take(Task *task, ClassSearch *search, const ClassStep *step,
                         LinkChanges *changes) {
    search->score = step->score;
    TRY(class_change(task, &search->now, &step->families, changes));
    return mark_changes(task, search, changes);
}

Status class_search_go(Task *task, ClassSearch *search, const Graph *dag) {
    ClassStep step;
    TRY(class_step_to_dag(task, search, dag, &step));
    return class_search_take(task, search, &step, &(LinkChanges){0});
}

Status class_search_init(Task *task, ClassSearch *search, const LearnProblem *problem,
                         Lister *lister) {
    uint32_t n = problem->view->names.count;
    *search = (ClassSearch){.lister = lister, .barred = {NODE_NONE, NODE_NONE}};
    TRY(class_init(task, &search->now, problem->knowledge));
    ALLOC(task, search->watchers, n);
    ALLOC(task, search->nodes, n);
    RESERVE(task, &search->stale, n + 1);
    for (Node node = 0; node < n; node++)
        PUSH(task, &search->stale, node);
    TRY(scorer_new(task, problem->view, problem->score, &search->scorer));
    TRY(scorer_dag(task, search->scorer, &search->now.dag, &search->score));
    return class_search_go(task, search,
                           problem->start ? problem->start : &problem->knowledge->required);
}

Status class_search_fork(Task *task, const ClassSearch *origin, ClassSearch *fork) {
    uint32_t n = origin->now.pog.names.count;
    *fork = (ClassSearch){
        origin->scorer,         origin->lister,           .now.knowledge = origin->now.knowledge,
        .score = origin->score, .barred = origin->barred, .origin_watchers = origin->watchers,
        .bytes = origin->bytes};
    Task keeper = task_using(task, &fork->now.arena);
    TRY(graph_copy(&keeper, &origin->now.dag, &fork->now.dag));
    TRY(graph_copy(&keeper, &origin->now.plain, &fork->now.plain));
    TRY(graph_copy(&keeper, &origin->now.pog, &fork->now.pog));
    ALLOC(task, fork->watchers, n);
    RESERVE(task, &fork->stale, n + 1);
    ALLOC_RAW(task, fork->nodes, n);
    for (Node node = 0; node < n; node++) {
        fork->nodes[node] = origin->nodes[node];
        fork->nodes[node].arena = (Arena){0};
        fork->nodes[node].borrowed = true;
    }
    return STATUS_OK;
}

void class_search_free(ClassSearch *search) {
    for (Node node = 0; search->nodes && node < search->now.pog.names.count; node++)
        arena_free(&search->nodes[node].arena);
    class_free(&search->now);
    if (!search->origin_watchers)
        scorer_free(search->scorer);
}

static Move *leading_move(const ClassSearch *search) {
    for (MoveKind kind = 0; kind < MOVE_KINDS; kind++) {
        const Moves *best = &(Moves){0};
        for (Node node = 0; node < search->now.pog.names.count; node++)
            if (search->nodes[node].moves[kind].top > best->top)
                best = &search->nodes[node].moves[kind];
        if (best->top > 0)
            return &best->list.items[best->leader];
    }
    return NULL;
}

/* A move is kept only if the DAG's own score rises. That always ends, also under a score that
 * does not tie equivalent DAGs, where a listed gain is only an estimate. */
static Status attempt_move(Task *task, ClassSearch *search, Move *move, MoveMade *made) {
    Edge pair = edge_pair(move->edge);
    move->blocked = edge_compare(&pair, &search->barred) == 0;
    if (!move->blocked && move->kind != MOVE_REMOVE)
        TRY(cycles_block(task, search, move));
    if (move->blocked)
        return STATUS_OK;
    ClassStep step;
    TRY(class_step_by_move(task, search, move, &step));
    move->gain = 0;
    if (step.score <= search->score)
        return STATUS_OK;
    *made = (MoveMade){move->edge, step.score - search->score};
    return class_search_take(task, search, &step, &made->changes);
}

Status class_search_step(Task *task, ClassSearch *search, MoveMade *made) {
    *made = (MoveMade){0};
    for (ArenaMark mark = arena_mark(task->arena); made->gain == 0;) {
        arena_rewind(task->arena, mark);
        TRY(task_poll(task));
        TRY(class_search_refresh(task, search));
        Move *move = leading_move(search);
        if (!move)
            break;
        NodeMoves *own = &search->nodes[move->edge.to];
        Moves *moves = &own->moves[move->kind];
        TRY(moves_claim(task, own));
        TRY(own->overstated ? mark_stale(task, search, move->edge.to)
                            : attempt_move(task, search, &moves->list.items[moves->leader], made));
        moves_rank(moves);
    }
    return STATUS_OK;
}
