/* Best-first search over classes. Every member of a class that is found (or a sample, in a large
 * class) offers its moves in falling order, and the best offer of all is taken next. So the classes
 * come nearly in order, and the search goes on a while longer to cross shallow valleys. */
#include <stdlib.h>

#include "core/base/heap.h"
#include "core/graph/dags.h"
#include "core/learn/family_moves.h"
#include "core/learn/ranking.h"

enum {
    MEMBERS_EXPLORED = 48, /* of one class */
    EXTRA_MEMBERS = 600,
    MOVES_KEPT = 128,
};

typedef struct {
    Score score;
    uint64_t hash;
    uint32_t *families; /* by node */
    uint8_t *taken;     /* by node: how many of its family's moves have been tried */
    Node *winners;      /* a tournament of the nodes by their next moves; 1 is its root */
    MoveList reversals; /* the best last */
} Member;

typedef struct {
    Score score;
    uint32_t member;
    Move move;
} Offer;

typedef struct {
    Score score;
    uint32_t best_member, size;
} Class;

typedef struct {
    Task *task; /* whose arena lasts, unlike that of a class's listing */
    Names names;
    Families families;
    LIST(Member) members;
    LIST(Class) classes;
    Interner hashes; /* of the classes */
    Heap offers;
    Node *stack;
    uint32_t *visited, visit;
    uint32_t *changed; /* the families of the DAG that a move leads to */
} Explorer;

static bool offer_before(const void *first, const void *second) {
    const Offer *a = first, *b = second;
    return a->score != b->score ? a->score > b->score : a->member < b->member;
}

static const Family *family_at(const Explorer *explorer, uint32_t number) {
    return &explorer->families.list.items[number];
}

/* The node's best untried move, or NULL. */
static const Move *next_move(const Explorer *explorer, const Member *member, Node node) {
    const MoveList *moves = &family_at(explorer, member->families[node])->moves;
    return member->taken[node] < moves->count ? &moves->items[member->taken[node]] : NULL;
}

/* Place n + v is the leaf of node v. */
static Node winner_at(const Explorer *explorer, const Member *member, size_t place) {
    size_t count = explorer->names.count;
    return place < count ? member->winners[place] : (Node)(place - count);
}

static void play_match(const Explorer *explorer, Member *member, size_t place) {
    Node a = winner_at(explorer, member, 2 * place), b = winner_at(explorer, member, 2 * place + 1);
    const Move *first = next_move(explorer, member, a), *second = next_move(explorer, member, b);
    member->winners[place] = !second || (first && move_compare(first, second) < 0) ? a : b;
}

/* Puts the member's best untried move among the offers. O(log n). */
static Status offer_next(Explorer *explorer, uint32_t number) {
    Member *member = &explorer->members.items[number];
    MoveList *reversals = &member->reversals;
    const Move *best = next_move(explorer, member, winner_at(explorer, member, 1));
    if (reversals->count && (!best || reversals->items[reversals->count - 1].gain >= best->gain)) {
        best = &reversals->items[--reversals->count];
    } else if (best) {
        member->taken[best->child]++;
        for (size_t place = (explorer->names.count + best->child) / 2; place; place /= 2)
            play_match(explorer, member, place);
    } else {
        return STATUS_OK;
    }
    return heap_push(explorer->task, &explorer->offers,
                     &(Offer){member->score + best->gain, number, *best});
}

/* The numbers of the one or two families that a move makes. */
static Status families_after(Explorer *explorer, const uint32_t *families, Move move,
                             uint32_t *of_child, uint32_t *of_removed) {
    TRY(families_find_changed(explorer->task, &explorer->families, families[move.child],
                              move.removed, move.added, of_child));
    if (!move.reverses)
        return STATUS_OK;
    return families_find_changed(explorer->task, &explorer->families, families[move.removed],
                                 NODE_NONE, move.child, of_removed);
}

static int worse_move_first(const void *a, const void *b) {
    return move_compare(b, a);
}

static Status list_reversals(Explorer *explorer, const Graph *dag, Member *member) {
    const Knowledge *knowledge = explorer->families.objective->knowledge;
    for (Node v = 0; v < dag->names.count; v++)
        for (size_t i = 0; i < dag->parents[v].count; i++) {
            Node u = dag->parents[v].items[i];
            if (!knowledge_allows(knowledge, v, u) ||
                dag->parents[u].count >= knowledge->max_parents)
                continue;
            Move move = {0, v, u, NODE_NONE, .reverses = true};
            uint32_t of_v, of_u;
            TRY(families_after(explorer, member->families, move, &of_v, &of_u));
            move.gain = family_at(explorer, of_v)->score + family_at(explorer, of_u)->score -
                        family_at(explorer, member->families[v])->score -
                        family_at(explorer, member->families[u])->score;
            PUSH(explorer->task, &member->reversals, move);
        }
    if (member->reversals.count)
        qsort(member->reversals.items, member->reversals.count, sizeof(Move), worse_move_first);
    return STATUS_OK;
}

static Status describe(Explorer *explorer, const Graph *dag, Member *member) {
    *member = (Member){0};
    ALLOC_RAW(explorer->task, member->families, dag->names.count);
    ALLOC(explorer->task, member->taken, dag->names.count);
    for (Node v = 0; v < dag->names.count; v++) {
        TRY(families_find(explorer->task, &explorer->families, v, &dag->parents[v],
                          &member->families[v]));
        member->score += family_at(explorer, member->families[v])->score;
        member->hash += family_at(explorer, member->families[v])->hash;
    }
    return STATUS_OK;
}

/* A DagVisitor, for the members of the class found last. */
static Status add_member(Task *scratch, void *context, const Graph *dag) {
    (void)scratch;
    Explorer *explorer = context;
    Member member;
    TRY(describe(explorer, dag, &member));
    TRY(families_explore(explorer->task, &explorer->families, member.families, dag->names.count));
    TRY(list_reversals(explorer, dag, &member));
    ALLOC_RAW(explorer->task, member.winners, dag->names.count);
    for (size_t place = dag->names.count; place-- > 1;)
        play_match(explorer, &member, place);
    uint32_t number = (uint32_t)explorer->members.count;
    Class *class = &explorer->classes.items[explorer->classes.count - 1];
    if (member.score > class->score) {
        class->score = member.score;
        class->best_member = number;
    }
    PUSH(explorer->task, &explorer->members, member);
    return offer_next(explorer, number);
}

static Status build_dag(Task *task, const Explorer *explorer, const uint32_t *families,
                        Graph *dag) {
    TRY(graph_init(task, dag, explorer->names));
    for (Node v = 0; v < explorer->names.count; v++) {
        const NodeSet *parents = &family_at(explorer, families[v])->parents;
        for (size_t i = 0; i < parents->count; i++)
            TRY(graph_set_link(task, dag, parents->items[i], v, LINK_FORWARD));
    }
    return STATUS_OK;
}

static Status add_members(Task *scratch, Explorer *explorer, const uint32_t *families,
                          uint64_t hash) {
    Graph dag, pog;
    DagCount count;
    TRY(build_dag(scratch, explorer, families, &dag));
    TRY(knowledge_pog(scratch, explorer->families.objective->knowledge, &dag, &pog));
    TRY(dags_count(scratch, &pog, &count));
    PUSH(explorer->task, &explorer->classes, (Class){SCORE_NONE, 0, class_size_of(&count)});
    if (count.saturated <= MEMBERS_EXPLORED)
        return dags_list(scratch, &pog, MEMBERS_EXPLORED, add_member, explorer);
    TRY(add_member(scratch, explorer, &dag));
    Random random = random_new(hash, 0);
    return dags_sample(scratch, &count, MEMBERS_EXPLORED - 1, &random, add_member, explorer);
}

static Bytes hash_bytes(const uint64_t *hash) {
    return (Bytes){(const char *)hash, sizeof *hash};
}

static Status add_class_if_new(Explorer *explorer, const uint32_t *families, uint64_t hash) {
    uint32_t number;
    TRY(interner_add(explorer->task, &explorer->hashes, hash_bytes(&hash), &number));
    if (number < explorer->classes.count)
        return STATUS_OK;
    Arena arena = {0};
    Task scratch = task_using(explorer->task, &arena);
    Status status = add_members(&scratch, explorer, families, hash);
    arena_free(&arena);
    return status;
}

static bool is_own_ancestor(Explorer *explorer, const uint32_t *families, Node node) {
    size_t depth = 0;
    explorer->visit++;
    for (explorer->stack[depth++] = node; depth;) {
        const NodeSet *parents = &family_at(explorer, families[explorer->stack[--depth]])->parents;
        for (size_t i = 0; i < parents->count; i++) {
            Node parent = parents->items[i];
            if (parent == node)
                return true;
            if (explorer->visited[parent] != explorer->visit)
                explorer->stack[depth++] = parent;
            explorer->visited[parent] = explorer->visit;
        }
    }
    return false;
}

static uint64_t hash_change(const Explorer *explorer, uint32_t from, uint32_t to) {
    return family_at(explorer, to)->hash - family_at(explorer, from)->hash;
}

/* Most moves lead to a class that is known, which takes no pass over the nodes to see. */
static Status try_move(Explorer *explorer, Member member, Move move) {
    uint32_t of_child, of_removed = 0, *changed = explorer->changed;
    TRY(families_after(explorer, member.families, move, &of_child, &of_removed));
    uint64_t hash = member.hash + hash_change(explorer, member.families[move.child], of_child);
    if (move.reverses)
        hash += hash_change(explorer, member.families[move.removed], of_removed);
    if (interner_find(&explorer->hashes, hash_bytes(&hash)) != INTERNER_ABSENT)
        return STATUS_OK;
    memcpy(changed, member.families, explorer->names.count * sizeof *changed);
    changed[move.child] = of_child;
    if (move.reverses)
        changed[move.removed] = of_removed;
    return is_own_ancestor(explorer, changed, move.reverses ? move.removed : move.child)
               ? STATUS_OK
               : add_class_if_new(explorer, changed, hash);
}

static int class_compare(const void *first, const void *second) {
    const Class *a = first, *b = second;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->best_member < b->best_member ? -1 : 1;
}

static Status rank_classes(Explorer *explorer, uint32_t wanted, Ranking *ranking) {
    if (explorer->classes.count)
        qsort(explorer->classes.items, explorer->classes.count, sizeof(Class), class_compare);
    for (size_t i = 0, held = 0; i < explorer->classes.count && held < wanted; i++) {
        const Class *class = &explorer->classes.items[i];
        ScoredDag best = {.score = class->score};
        TRY(build_dag(explorer->task, explorer,
                      explorer->members.items[class->best_member].families, &best.dag));
        PUSH(explorer->task, ranking, best);
        held += class->size;
    }
    return STATUS_OK;
}

Status ranking_search(Task *task, const Objective *objective, const Optima *optima, uint32_t wanted,
                      Ranking *ranking) {
    Explorer explorer = {task,
                         objective->knowledge->required.names,
                         {objective, MOVES_KEPT},
                         .offers = HEAP_OF(Offer, offer_before)};
    ALLOC(task, explorer.stack, explorer.names.count);
    ALLOC(task, explorer.visited, explorer.names.count);
    ALLOC(task, explorer.changed, explorer.names.count);
    for (size_t i = 0; i < optima->count; i++) {
        Member optimum;
        TRY(describe(&explorer, &optima->items[i].dag, &optimum));
        TRY(add_class_if_new(&explorer, optimum.families, optimum.hash));
    }
    size_t enough = explorer.members.count + 2 * (size_t)wanted + EXTRA_MEMBERS;
    for (Offer offer; explorer.members.count < enough && heap_pop(&explorer.offers, &offer);) {
        TRY(task_poll(task));
        TRY(try_move(&explorer, explorer.members.items[offer.member], offer.move));
        TRY(offer_next(&explorer, offer.member));
    }
    return rank_classes(&explorer, wanted, ranking);
}
