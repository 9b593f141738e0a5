/* Each node's list of moves. */
#include "core/learn/class_search.h"

Status stance_offer(const Stance *stance, MoveKind kind, Node from, Score gain) {
    Moves *moves = &stance->moves[kind];
    PUSH(stance->keeper, &moves->list, (Move){gain, kind, {from, stance->node}, stance->clique});
    if (gain > moves->top)
        moves->top = gain;
    return STATUS_OK;
}

bool stance_may_add(const Stance *stance, Node from) {
    return stance->parents.count < stance->knowledge->max_parents &&
           knowledge_allows(stance->knowledge, from, stance->node) &&
           !graph_adjacent(stance->pog, from, stance->node);
}

bool stance_shields(const Stance *stance, Node from) {
    /* A common neighbour is joined to `from` by no arrow from it, or the pog would not be closed.
     */
    const NodeSet *sets[] = {&stance->pog->neighbours[from], &stance->pog->parents[from]};
    for (size_t s = 0; s < COUNT_OF(sets); s++)
        for (size_t i = 0; i < sets[s]->count; i++)
            if (node_set_has(&stance->pog->neighbours[stance->node], sets[s]->items[i]) &&
                !node_set_has(stance->clique, sets[s]->items[i]))
                return false;
    return true;
}

static bool joins_clique(const Graph *pog, const NodeSet *clique, Node node) {
    for (size_t i = 0; i < clique->count; i++)
        if (!graph_adjacent(pog, clique->items[i], node))
            return false;
    return true;
}

static Status stance_grow(Task *task, const Stance *stance, Node member, Stance *grown) {
    NodeSet *clique;
    *grown = *stance;
    ALLOC(stance->keeper, clique, 1);
    TRY(node_set_copy(stance->keeper, stance->clique, clique));
    TRY(node_set_add(stance->keeper, clique, member));
    grown->clique = clique;
    TRY(node_set_copy(task, &stance->parents, &grown->parents));
    return node_set_add(task, &grown->parents, member);
}

/* This stance, and those that add neighbours from the `first` on to its clique. */
static Status list_stances(Task *task, Lister *lister, const Stance *stance, size_t first) {
    TRY(task_poll(task));
    TRY(scorer_additions(task, stance->scorer, stance->node, &stance->parents, stance->scores));
    TRY(lister(task, stance));
    const NodeSet *neighbours = &stance->pog->neighbours[stance->node];
    for (size_t i = first; i < neighbours->count; i++) {
        if (!joins_clique(stance->pog, stance->clique, neighbours->items[i]))
            continue;
        Stance grown;
        TRY(stance_grow(task, stance, neighbours->items[i], &grown));
        TRY(list_stances(task, lister, &grown, i + 1));
    }
    return STATUS_OK;
}

/* Counts up to just past `room`, and takes them from it. */
static void count_cliques(const Graph *pog, Node node, NodeSet *clique, size_t first,
                          int64_t *room) {
    const NodeSet *neighbours = &pog->neighbours[node];
    for (size_t i = first; i < neighbours->count && *room >= 0; i++) {
        if (!joins_clique(pog, clique, neighbours->items[i]))
            continue;
        --*room;
        clique->items[clique->count++] = neighbours->items[i];
        count_cliques(pog, node, clique, i + 1, room);
        clique->count--;
    }
}

static Status refuse_dense(Task *task, const Graph *pog, Node node) {
    NodeSet clique = {0};
    int64_t room = CLASS_MAX_CLIQUES + (int64_t)pog->neighbours[node].count;
    ALLOC_RAW(task, clique.items, pog->neighbours[node].count);
    count_cliques(pog, node, &clique, 0, &room);
    if (room >= 0)
        return STATUS_OK;
    return FAIL(task, LIMIT,
                "The graph has grown too dense for a search over classes: the neighbours of \"%s\" "
                "form over %d cliques. Set max_parents, or use auto.",
                pog->names.items[node], CLASS_MAX_CLIQUES);
}

static Status list_node(Task *task, void *context, size_t index) {
    static const NodeSet nobody = {0};
    const ClassSearch *search = context;
    Node node = search->stale.items[index];
    NodeMoves *own = &search->nodes[node];
    TRY(refuse_dense(task, &search->now.pog, node));
    arena_rewind(&own->arena, (ArenaMark){0});
    *own = (NodeMoves){.arena = own->arena};
    Task keeper = task_using(task, &own->arena);
    Stance stance = {.pog = &search->now.pog,
                     .knowledge = search->knowledge,
                     .scorer = search->scorer,
                     .node = node,
                     .clique = &nobody,
                     .parents = search->now.pog.parents[node],
                     .keeper = &keeper,
                     .moves = own->moves};
    ALLOC_RAW(task, stance.scores, stance.pog->names.count);
    return list_stances(task, search->lister, &stance, 0);
}

Status class_search_refresh(Task *task, ClassSearch *search) {
    TRY(task_parallel(task, search->stale.count, list_node, search));
    search->stale.count = 0;
    return STATUS_OK;
}
