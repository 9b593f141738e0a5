/* Best-first search over classes. Every member of a class that is found (or a sample, in a large
 * class) offers its moves in falling order, and the best offer of all is taken next. So the classes
 * come nearly in order, and the search goes on a while longer to cross shallow valleys. */
#include <stdlib.h>
#include <sys/param.h>

#include "core/base/heap.h"
#include "core/base/interner.h"
#include "core/learn/family_steps.h"
#include "core/learn/ranking.h"

enum {
    MEMBERS_EXPLORED = 48, /* of one class */
    EXTRA_MEMBERS = 600,
    /* A move depends on a few families, and a wide table's members differ in many at once. So fewer
     * are needed there, where each costs more. */
    NODES_EXPLORED = 128 * MEMBERS_EXPLORED,
    LEAST_MEMBERS = 4,
};

/* The new family of one node, and that of a second if an edge is turned round. */
typedef struct {
    Score gain;
    Family *first, *second;
} Move;

typedef struct {
    Score score;
    uint64_t hash;
    Family **family;      /* by node */
    uint8_t *taken;       /* by node: how many of its family's steps have been tried */
    Node *winners;        /* a tournament of the nodes by their next steps; 1 is its root */
    LIST(Move) reversals; /* the best last */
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
    Families *families;
    uint32_t n;
    LIST(Member) members;
    LIST(Class) classes;
    size_t met;      /* DAGs of those classes, up to MEMBERS_EXPLORED of each */
    Interner hashes; /* of the classes */
    Heap offers;
    NodeSet parents; /* scratch, like the rest */
    Node *queue;
    uint32_t *visited, visit;
    Family **changed;
} Explorer;

static bool offer_before(const void *first, const void *second) {
    const Offer *a = first, *b = second;
    return a->score != b->score ? a->score > b->score : a->member < b->member;
}

/* The node's best untried step, or NULL. */
static Step *next_step(const Member *member, Node node) {
    const Steps *steps = member->family[node]->steps[STEP_NEAR];
    return member->taken[node] < steps->count ? &steps->items[member->taken[node]] : NULL;
}

static Score next_gain(const Member *member, Node node) {
    const Step *step = next_step(member, node);
    return step ? step->score - member->family[node]->score : SCORE_NONE;
}

/* Place n + v is the leaf of node v. */
static Node winner_at(const Member *member, size_t n, size_t place) {
    return place < n ? member->winners[place] : (Node)(place - n);
}

static void play_match(Member *member, size_t n, size_t place) {
    Node a = winner_at(member, n, 2 * place), b = winner_at(member, n, 2 * place + 1);
    member->winners[place] = next_gain(member, a) >= next_gain(member, b) ? a : b;
}

/* Puts the member's best untried move among the offers. O(log n). */
static Status offer_next(Explorer *explorer, uint32_t number) {
    Member *member = &explorer->members.items[number];
    size_t n = explorer->n, reversals = member->reversals.count;
    Node node = winner_at(member, n, 1);
    Move move = {next_gain(member, node), member->family[node]};
    if (reversals && member->reversals.items[reversals - 1].gain >= move.gain) {
        move = member->reversals.items[--member->reversals.count];
    } else if (move.gain != SCORE_NONE) {
        TRY(family_step(explorer->task, explorer->families, next_step(member, node), &move.first));
        member->taken[node]++;
        for (size_t place = (n + node) / 2; place; place /= 2)
            play_match(member, n, place);
    } else {
        return STATUS_OK;
    }
    return heap_push(explorer->task, &explorer->offers,
                     &(Offer){member->score + move.gain, number, move});
}

static int worse_reversal_first(const void *left, const void *right) {
    const Move *a = left, *b = right;
    if (a->gain != b->gain)
        return a->gain < b->gain ? -1 : 1;
    if (a->first->child != b->first->child)
        return a->first->child > b->first->child ? -1 : 1;
    return a->second->child > b->second->child ? -1 : 1;
}

/* Turns round the edge from the family's parent number `index`, unless the class stays the same. */
static Status add_reversal(Explorer *explorer, Member *member, Family *family, size_t index) {
    Task *task = explorer->task;
    const Knowledge *knowledge = explorer->families->objective.knowledge;
    const Family *parent = member->family[family->parents.items[index]];
    if (!knowledge_allows(knowledge, family->child, parent->child) ||
        parent->parents.count >= knowledge->max_parents)
        return STATUS_OK;
    Move move = {.first = family};
    TRY(family_step(task, explorer->families, &family->steps[STEP_NEAR]->drops[index],
                    &move.first));
    if (node_set_equal(&move.first->parents, &parent->parents))
        return STATUS_OK;
    explorer->parents.count = 0;
    TRY(node_set_add_all(task, &explorer->parents, &parent->parents));
    TRY(node_set_add(task, &explorer->parents, family->child));
    TRY(family_find(task, explorer->families, parent->child, &explorer->parents, NULL,
                    &move.second));
    move.gain = move.first->score + move.second->score - family->score - parent->score;
    PUSH(task, &member->reversals, move);
    return STATUS_OK;
}

static Status list_reversals(Explorer *explorer, Member *member) {
    for (Node node = 0; node < explorer->n; node++)
        for (size_t i = 0; i < member->family[node]->parents.count; i++)
            TRY(add_reversal(explorer, member, member->family[node], i));
    if (member->reversals.count)
        qsort(member->reversals.items, member->reversals.count, sizeof(Move), worse_reversal_first);
    return STATUS_OK;
}

static Status describe(Explorer *explorer, const Graph *dag, Member *member) {
    *member = (Member){0};
    ALLOC_RAW(explorer->task, member->family, explorer->n);
    for (Node node = 0; node < explorer->n; node++) {
        TRY(family_find(explorer->task, explorer->families, node, &dag->parents[node], NULL,
                        &member->family[node]));
        member->score += member->family[node]->score;
        member->hash += member->family[node]->hash;
    }
    return STATUS_OK;
}

typedef struct {
    Families *families;
    LIST(Family *) fresh;
} Exploration;

static Status explore_family(Task *task, void *context, size_t index) {
    const Exploration *exploration = context;
    const Steps *steps;
    return family_steps(task, exploration->families, exploration->fresh.items[index], STEP_NEAR,
                        &steps);
}

static Status explore(Task *scratch, const Explorer *explorer, const Member *member) {
    Exploration exploration = {explorer->families};
    for (Node node = 0; node < explorer->n; node++)
        if (!member->family[node]->steps[STEP_NEAR])
            PUSH(scratch, &exploration.fresh, member->family[node]);
    return task_parallel(scratch, exploration.fresh.count, explore_family, &exploration);
}

/* A DagVisitor, for the members of the class found last. */
static Status add_member(Task *scratch, void *context, const Graph *dag) {
    Explorer *explorer = context;
    Member member;
    TRY(describe(explorer, dag, &member));
    TRY(explore(scratch, explorer, &member));
    TRY(list_reversals(explorer, &member));
    ALLOC(explorer->task, member.taken, explorer->n);
    ALLOC_RAW(explorer->task, member.winners, explorer->n);
    for (size_t place = explorer->n; place-- > 1;)
        play_match(&member, explorer->n, place);
    uint32_t number = (uint32_t)explorer->members.count;
    Class *class = &explorer->classes.items[explorer->classes.count - 1];
    if (member.score > class->score) {
        class->score = member.score;
        class->best_member = number;
    }
    PUSH(explorer->task, &explorer->members, member);
    return offer_next(explorer, number);
}

static Status add_members(Task *scratch, Explorer *explorer, Family *const *family, uint64_t hash) {
    Graph dag, pog;
    DagCount count;
    TRY(families_to_dag(scratch, explorer->families, family, &dag));
    TRY(knowledge_pog(scratch, explorer->families->objective.knowledge, &dag, &pog));
    TRY(dags_count(scratch, &pog, &count));
    PUSH(explorer->task, &explorer->classes, (Class){SCORE_NONE, 0, class_size_of(&count)});
    explorer->met += MIN(count.saturated, MEMBERS_EXPLORED);
    size_t most = MIN(MEMBERS_EXPLORED, MAX(LEAST_MEMBERS, NODES_EXPLORED / explorer->n));
    if (count.saturated <= most)
        return dags_list(scratch, &pog, most, add_member, explorer);
    TRY(add_member(scratch, explorer, &dag));
    Random random = random_new(hash, 0);
    return dags_sample(scratch, &count, most - 1, &random, add_member, explorer);
}

static Bytes hash_bytes(const uint64_t *hash) {
    return (Bytes){(const char *)hash, sizeof *hash};
}

static Status add_class_if_new(Explorer *explorer, Family *const *family, uint64_t hash) {
    uint32_t number;
    TRY(interner_add(explorer->task, &explorer->hashes, hash_bytes(&hash), &number));
    if (number < explorer->classes.count)
        return STATUS_OK;
    SCOPED_ARENA arena = {0};
    Task scratch = task_using(explorer->task, &arena);
    return add_members(&scratch, explorer, family, hash);
}

static Family *family_after(const Member *member, Move move, Node node) {
    if (move.second && node == move.second->child)
        return move.second;
    return node == move.first->child ? move.first : member->family[node];
}

/* Breadth first, since the cycles that moves with a gain close are mostly short. */
static bool closes_cycle(Explorer *explorer, const Member *member, Move move) {
    Node grown = explorer->queue[0] = (move.second ? move.second : move.first)->child;
    explorer->visit++;
    for (size_t next = 0, end = 1; next < end; next++) {
        const NodeSet *parents = &family_after(member, move, explorer->queue[next])->parents;
        for (size_t i = 0; i < parents->count; i++) {
            Node parent = parents->items[i];
            if (parent == grown)
                return true;
            if (explorer->visited[parent] != explorer->visit)
                explorer->queue[end++] = parent;
            explorer->visited[parent] = explorer->visit;
        }
    }
    return false;
}

static uint64_t hash_change(const Member *member, const Family *to) {
    return to ? to->hash - member->family[to->child]->hash : 0;
}

/* Most moves lead to a class that is known, which takes no pass over the nodes to see. */
static Status try_move(Explorer *explorer, const Member *member, Move move) {
    uint64_t hash =
        member->hash + hash_change(member, move.first) + hash_change(member, move.second);
    if (interner_find(&explorer->hashes, hash_bytes(&hash)) != INTERNER_ABSENT ||
        closes_cycle(explorer, member, move))
        return STATUS_OK;
    for (Node node = 0; node < explorer->n; node++)
        explorer->changed[node] = family_after(member, move, node);
    return add_class_if_new(explorer, explorer->changed, hash);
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
        TRY(families_to_dag(explorer->task, explorer->families,
                            explorer->members.items[class->best_member].family, &best.dag));
        PUSH(explorer->task, ranking, best);
        held += class->size;
    }
    return STATUS_OK;
}

static Status explorer_run(Explorer *explorer, const Optima *optima, uint32_t wanted,
                           Ranking *ranking) {
    for (size_t i = 0; i < optima->count; i++) {
        Member optimum;
        TRY(describe(explorer, &optima->items[i].dag, &optimum));
        TRY(add_class_if_new(explorer, optimum.family, optimum.hash));
    }
    size_t enough = explorer->met + 2 * (size_t)wanted + EXTRA_MEMBERS;
    for (Offer offer; explorer->met < enough && heap_pop(&explorer->offers, &offer);) {
        TRY(task_poll(explorer->task));
        TRY(try_move(explorer, &explorer->members.items[offer.member], offer.move));
        TRY(offer_next(explorer, offer.member));
    }
    return rank_classes(explorer, wanted, ranking);
}

Status ranking_search(Task *task, const Objective *objective, const Optima *optima, uint32_t wanted,
                      Ranking *ranking) {
    Task own = *task;
    own.slot = 0; /* as in order_search */
    Explorer explorer = {&own, .n = objective_view(objective)->names.count,
                         .offers = HEAP_OF(Offer, offer_before)};
    ALLOC(task, explorer.queue, explorer.n);
    ALLOC(task, explorer.visited, explorer.n);
    ALLOC(task, explorer.changed, explorer.n);
    TRY(families_new(task, objective, (ParentChoice){0}, &explorer.families));
    Status status = explorer_run(&explorer, optima, wanted, ranking);
    families_free(explorer.families);
    return status;
}
