/* Each node's list of moves. */
#include "core/learn/class_search.h"

static void moves_consider(Moves *moves, size_t index) {
    const Move *move = &moves->list.items[index];
    if (move->gain > moves->top && !move->blocked) {
        moves->top = move->gain;
        moves->leader = index;
    }
}

void moves_rank(Moves *moves) {
    moves->top = 0;
    for (size_t i = 0; i < moves->list.count; i++)
        moves_consider(moves, i);
}

Status moves_claim(Task *task, NodeMoves *own) {
    for (Moves *moves = own->moves; own->borrowed && moves < own->moves + MOVE_KINDS; moves++) {
        Move *copy;
        NEED(task, copy = arena_take(&own->arena, moves->list.count, sizeof *copy));
        for (size_t i = 0; i < moves->list.count; i++)
            copy[i] = moves->list.items[i];
        moves->list.items = copy;
    }
    own->borrowed = false;
    return STATUS_OK;
}

Status moves_unblock(Task *task, NodeMoves *own) {
    TRY(moves_claim(task, own));
    for (Moves *moves = own->moves; moves < own->moves + MOVE_KINDS; moves++) {
        for (size_t i = 0; i < moves->list.count; i++)
            moves->list.items[i].blocked = false;
        moves_rank(moves);
    }
    return STATUS_OK;
}

Status stance_score(Task *task, const Stance *stance) {
    return scorer_additions(task, stance->scorer, stance->node, &stance->parents, stance->scores);
}

Status stance_offer(const Stance *stance, MoveKind kind, Node from, Score gain) {
    Moves *moves = &stance->moves[kind];
    PUSH(stance->keeper, &moves->list, (Move){gain, kind, {from, stance->node}, stance->clique});
    moves_consider(moves, moves->list.count - 1);
    return STATUS_OK;
}

/* Adds to the contacts of every node that is adjacent to `node`. */
static void touch_contacts(const Stance *stance, Node node, Contact change) {
    const Graph *pog = stance->pog;
    const NodeSet *sets[] = {&pog->parents[node], &pog->children[node], &pog->neighbours[node]};
    for (size_t s = 0; s < COUNT_OF(sets); s++)
        for (size_t i = 0; i < sets[s]->count; i++) {
            Contact *contact = &stance->contacts[sets[s]->items[i]];
            contact->adjacent |= change.adjacent;
            contact->in_clique += change.in_clique;
            contact->outside += change.outside;
        }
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

/* This stance, and those that add neighbours from the `first` on to its clique. Without a lister
 * they are only counted. */
static Status list_stances(Task *task, Lister *lister, const Stance *stance, size_t first,
                           size_t *count) {
    const NodeSet *neighbours = &stance->pog->neighbours[stance->node];
    if (++*count > 1 + neighbours->count + CLASS_MAX_CLIQUES)
        return FAIL(task, LIMIT,
                    "The graph has grown too dense for a search over classes: the neighbours of "
                    "\"%s\" form over %d cliques. Set max_parents, or use auto.",
                    stance->pog->names.items[stance->node], CLASS_MAX_CLIQUES);
    if (lister)
        TRY(lister(task, stance));
    for (size_t i = first; i < neighbours->count; i++) {
        Node member = neighbours->items[i];
        if ((size_t)stance->contacts[member].in_clique < stance->clique->count)
            continue;
        Stance grown;
        TRY(stance_grow(task, stance, member, &grown));
        touch_contacts(stance, member, (Contact){.in_clique = 1, .outside = -1});
        TRY(list_stances(task, lister, &grown, i + 1, count));
        touch_contacts(stance, member, (Contact){.in_clique = -1, .outside = 1});
    }
    return STATUS_OK;
}

static Status list_node(Task *task, void *context, size_t index) {
    static const NodeSet nobody = {0};
    ClassSearch *search = context;
    Node node = search->stale.items[index];
    NodeMoves *own = &search->nodes[node];
    arena_rewind(&own->arena, (ArenaMark){0});
    *own = (NodeMoves){.arena = own->arena};
    Task keeper = task_using(task, &own->arena);
    Stance stance = {.pog = &search->now.pog,
                     .knowledge = search->now.knowledge,
                     .scorer = search->scorer,
                     .node = node,
                     .clique = &nobody,
                     .parents = search->now.pog.parents[node],
                     .keeper = &keeper,
                     .moves = own->moves};
    ALLOC_RAW(task, stance.scores, stance.pog->names.count);
    ALLOC(task, stance.contacts, stance.pog->names.count);
    touch_contacts(&stance, node, (Contact){.adjacent = true});
    for (size_t i = 0; i < stance.pog->neighbours[node].count; i++)
        touch_contacts(&stance, stance.pog->neighbours[node].items[i], (Contact){.outside = 1});
    /* Counting first makes a refusal quick. */
    if (stance.pog->neighbours[node].count > (size_t)__builtin_ctz(CLASS_MAX_CLIQUES))
        TRY(list_stances(task, NULL, &stance, 0, &(size_t){0}));
    TRY(list_stances(task, search->lister, &stance, 0, &own->stances));
    own->bytes = own->arena.bytes;
    size_t bytes = atomic_fetch_add(&search->bytes, own->bytes) + own->bytes;
    return task_afford(task, (double)bytes, "The moves that raise the score");
}

Status class_search_refresh(Task *task, ClassSearch *search) {
    for (size_t i = 0; i < search->stale.count; i++)
        search->bytes -= search->nodes[search->stale.items[i]].bytes;
    TRY(task_parallel(task, search->stale.count, list_node, search));
    for (size_t i = 0; i < search->stale.count; i++)
        search->work += search->nodes[search->stale.items[i]].stances;
    search->stale.count = 0;
    return STATUS_OK;
}
