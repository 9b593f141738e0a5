/* Each node's list of moves. */
#include "core/learn/class_search.h"

Status family_offer(const Family *family, MoveKind kind, Node from, Score gain) {
    Moves *moves = &family->moves[kind];
    PUSH(family->keeper, &moves->list, (Move){gain, kind, {from, family->node}, family->clique});
    if (gain > moves->top)
        moves->top = gain;
    return STATUS_OK;
}

bool family_may_add(const Family *family, Node from) {
    return family->parents.count < family->knowledge->max_parents &&
           knowledge_allows(family->knowledge, from, family->node) &&
           !graph_adjacent(family->pog, from, family->node);
}

bool family_shields(const Family *family, Node from) {
    /* A common neighbour is joined to `from` by no arrow from it, or the pog would not be closed.
     */
    const NodeSet *sets[] = {&family->pog->neighbours[from], &family->pog->parents[from]};
    for (size_t s = 0; s < COUNT_OF(sets); s++)
        for (size_t i = 0; i < sets[s]->count; i++)
            if (node_set_has(&family->pog->neighbours[family->node], sets[s]->items[i]) &&
                !node_set_has(family->clique, sets[s]->items[i]))
                return false;
    return true;
}

static bool joins_clique(const Graph *pog, const NodeSet *clique, Node node) {
    for (size_t i = 0; i < clique->count; i++)
        if (!graph_adjacent(pog, clique->items[i], node))
            return false;
    return true;
}

static Status family_grow(Task *task, const Family *family, Node member, Family *grown) {
    NodeSet *clique;
    *grown = *family;
    ALLOC(family->keeper, clique, 1);
    TRY(node_set_copy(family->keeper, family->clique, clique));
    TRY(node_set_add(family->keeper, clique, member));
    grown->clique = clique;
    TRY(node_set_copy(task, &family->parents, &grown->parents));
    return node_set_add(task, &grown->parents, member);
}

/* This family, and those that add neighbours from the `first` on to its clique. */
static Status list_families(Task *task, Lister *lister, const Family *family, size_t first) {
    TRY(task_poll(task));
    TRY(scorer_additions(task, family->scorer, family->node, &family->parents, family->scores));
    TRY(lister(task, family));
    const NodeSet *neighbours = &family->pog->neighbours[family->node];
    for (size_t i = first; i < neighbours->count; i++) {
        if (!joins_clique(family->pog, family->clique, neighbours->items[i]))
            continue;
        Family grown;
        TRY(family_grow(task, family, neighbours->items[i], &grown));
        TRY(list_families(task, lister, &grown, i + 1));
    }
    return STATUS_OK;
}

static Status list_node(Task *task, void *context, size_t index) {
    static const NodeSet nobody = {0};
    const ClassSearch *search = context;
    Node node = search->stale.items[index];
    NodeMoves *own = &search->nodes[node];
    arena_rewind(&own->arena, (ArenaMark){0});
    *own = (NodeMoves){.arena = own->arena};
    Task keeper = task_using(task, &own->arena);
    Family family = {.pog = &search->now.pog,
                     .knowledge = search->knowledge,
                     .scorer = search->scorer,
                     .node = node,
                     .clique = &nobody,
                     .parents = search->now.pog.parents[node],
                     .keeper = &keeper,
                     .moves = own->moves};
    ALLOC_RAW(task, family.scores, family.pog->names.count);
    return list_families(task, search->lister, &family, 0);
}

Status class_search_refresh(Task *task, ClassSearch *search) {
    TRY(task_parallel(task, search->stale.count, list_node, search));
    search->stale.count = 0;
    return STATUS_OK;
}
