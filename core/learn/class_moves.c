/* Each node's list of moves. */
#include "core/learn/class_search.h"

Status stance_offer(const Stance *stance, MoveKind kind, Node from, Score gain) {
    Moves *moves = &stance->moves[kind];
    PUSH(stance->keeper, &moves->list, (Move){gain, kind, {from, stance->node}, stance->clique});
    if (gain > moves->top)
        moves->top = gain;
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
        touch_contacts(stance, neighbours->items[i], (Contact){.in_clique = 1, .outside = -1});
        TRY(list_stances(task, lister, &grown, i + 1));
        touch_contacts(stance, neighbours->items[i], (Contact){.in_clique = -1, .outside = 1});
    }
    return STATUS_OK;
}

/* This clique, and those that add neighbours from the `first` on. It gives up past `most`. */
static size_t count_cliques(const Graph *pog, Node node, NodeSet *clique, size_t first,
                            size_t most) {
    const NodeSet *neighbours = &pog->neighbours[node];
    size_t count = 1;
    for (size_t i = first; i < neighbours->count && count <= most; i++) {
        if (!joins_clique(pog, clique, neighbours->items[i]))
            continue;
        clique->items[clique->count++] = neighbours->items[i];
        count += count_cliques(pog, node, clique, i + 1, most - count);
        clique->count--;
    }
    return count;
}

static Status count_stances(Task *task, const Graph *pog, Node node, size_t *stances) {
    NodeSet clique = {0};
    size_t most = 1 + pog->neighbours[node].count + CLASS_MAX_CLIQUES;
    ALLOC_RAW(task, clique.items, pog->neighbours[node].count);
    *stances = count_cliques(pog, node, &clique, 0, most);
    if (*stances <= most)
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
    arena_rewind(&own->arena, (ArenaMark){0});
    *own = (NodeMoves){.arena = own->arena};
    TRY(count_stances(task, &search->now.pog, node, &own->stances));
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
    ALLOC(task, stance.contacts, stance.pog->names.count);
    touch_contacts(&stance, node, (Contact){.adjacent = true});
    for (size_t i = 0; i < stance.pog->neighbours[node].count; i++)
        touch_contacts(&stance, stance.pog->neighbours[node].items[i], (Contact){.outside = 1});
    return list_stances(task, search->lister, &stance, 0);
}

Status class_search_refresh(Task *task, ClassSearch *search) {
    TRY(task_parallel(task, search->stale.count, list_node, search));
    for (size_t i = 0; i < search->stale.count; i++)
        search->work += search->nodes[search->stale.items[i]].stances;
    search->stale.count = 0;
    return STATUS_OK;
}
