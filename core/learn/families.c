#include "core/learn/families.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/bits.h"
#include "core/graph/class_hash.h"

enum {
    MOST_COSTED_CELLS = 1 << 16
};

typedef struct {
    Score score;
    Family *_Atomic family; /* where it leads, once somebody has gone there */
    Node add, add_too, drop;
} Step;

struct Steps {
    Step *better; /* best first */
    size_t count;
    Step *drops;     /* of STEP_DROP: one for each parent, better or not */
    uint64_t *wants; /* bit u: some better step adds u */
};

typedef LIST(Step) StepList;

/* One child's families, by hash. */
typedef struct {
    pthread_mutex_t mutex;
    Family **buckets;
    size_t bucket_count, count;
} Shelf;

struct Families {
    Objective objective;
    const EdgeList *pairs;
    const Districts *districts;
    uint32_t n;
    Shelf *shelves;
    Arena *arenas; /* by slot */
    unsigned slots;
};

Status families_new(Task *task, const Objective *objective, const EdgeList *pairs,
                    const Districts *districts, Families **families) {
    Families *made;
    ALLOC(task, made, 1);
    *made = (Families){*objective, pairs, districts, objective_view(objective)->names.count,
                       .slots = task_threads(task)};
    ALLOC(task, made->shelves, made->n);
    ALLOC(task, made->arenas, made->slots);
    for (Node child = 0; child < made->n; child++)
        made->shelves[child] = (Shelf){.mutex = PTHREAD_MUTEX_INITIALIZER};
    *families = made;
    return STATUS_OK;
}

void families_free(Families *families) {
    for (unsigned slot = 0; families && slot < families->slots; slot++)
        arena_free(&families->arenas[slot]);
}

size_t families_bytes(const Families *families) {
    size_t bytes = 0;
    for (unsigned slot = 0; slot < families->slots; slot++)
        bytes += families->arenas[slot].bytes;
    return bytes;
}

static Task keeper_of(const Task *task, Families *families) {
    return task_using(task, &families->arenas[task->slot]);
}

static void shelf_link(Family **buckets, size_t bucket_count, Family *family) {
    Family **bucket = &buckets[family->hash & (bucket_count - 1)];
    family->next = *bucket;
    *bucket = family;
}

static Status shelf_grow(Task *keeper, Shelf *shelf) {
    size_t bucket_count = shelf->bucket_count ? 4 * shelf->bucket_count : 64;
    Family **buckets;
    ALLOC(keeper, buckets, bucket_count);
    for (size_t i = 0; i < shelf->bucket_count; i++)
        for (Family *family = shelf->buckets[i], *next; family; family = next) {
            next = family->next;
            shelf_link(buckets, bucket_count, family);
        }
    shelf->buckets = buckets;
    shelf->bucket_count = bucket_count;
    return STATUS_OK;
}

static uint64_t cost_of(const View *view, Node child, const NodeSet *parents) {
    double cells =
        table_size(view, parents->items, parents->count) * view->variables[child].state_count;
    return (uint64_t)fmin(cells, fmin((double)view->total, MOST_COSTED_CELLS)) *
           (parents->count + 1);
}

static Status shelf_add(Task *keeper, Shelf *shelf, const View *view, Node child,
                        const NodeSet *parents, Score score, Family **family) {
    if (shelf->count == shelf->bucket_count)
        TRY(shelf_grow(keeper, shelf));
    size_t size = parents->count * sizeof(Node);
    uint64_t hash = 0;
    for (size_t i = 0; i < parents->count; i++)
        hash += class_member_hash(parents->items[i]);
    for (*family = shelf->buckets[hash & (shelf->bucket_count - 1)]; *family;
         *family = (*family)->next)
        if ((*family)->hash == hash && (*family)->count == parents->count &&
            memcmp((*family)->parents, parents->items, size) == 0)
            return STATUS_OK;
    NEED(keeper, *family = arena_take(keeper->arena, 1, sizeof(Family) + size));
    **family = (Family){score, .hash = hash, .cost = cost_of(view, child, parents), .child = child,
                        .count = (uint32_t)parents->count};
    memcpy((*family)->parents, parents->items, size);
    shelf_link(shelf->buckets, shelf->bucket_count, *family);
    shelf->count++;
    return STATUS_OK;
}

static Status family_intern(Task *task, Families *families, Node child, const NodeSet *parents,
                            Score score, Family **family) {
    Task keeper = keeper_of(task, families);
    Shelf *shelf = &families->shelves[child];
    pthread_mutex_lock(&shelf->mutex);
    Status status = shelf_add(&keeper, shelf, objective_view(&families->objective), child, parents,
                              score, family);
    pthread_mutex_unlock(&shelf->mutex);
    return status;
}

Status family_find(Task *task, Families *families, Node child, const NodeSet *wished,
                   Family **family) {
    const Objective *objective = &families->objective;
    const Knowledge *knowledge = objective->knowledge;
    NodeSet parents = {0};
    TRY(node_set_copy(task, &knowledge->required.parents[child], &parents));
    RESERVE(task, &parents, wished->count);
    for (size_t i = 0; i < wished->count && parents.count < knowledge->max_parents; i++)
        if (knowledge_allows(knowledge, wished->items[i], child))
            TRY(node_set_add(task, &parents, wished->items[i]));
    Score score;
    TRY(scorer_family(task, objective->scorer, child, &parents, &score));
    score += objective_family_bonus(objective, child, &parents);
    return family_intern(task, families, child, &parents, score, family);
}

static Status parents_after(Task *task, Family *family, const Step *step, NodeSet *parents) {
    NodeSet before = family_parents(family);
    *parents = (NodeSet){0};
    RESERVE(task, parents, before.count + 2);
    for (size_t i = 0; i < before.count; i++)
        if (before.items[i] != step->drop)
            parents->items[parents->count++] = before.items[i];
    if (step->add != NODE_NONE)
        TRY(node_set_add(task, parents, step->add));
    if (step->add_too != NODE_NONE)
        TRY(node_set_add(task, parents, step->add_too));
    return STATUS_OK;
}

static Status step_take(Task *task, Families *families, Step *step, Family **family) {
    Family *next = atomic_load_explicit(&step->family, memory_order_acquire);
    if (!next) {
        ArenaMark mark = arena_mark(task->arena);
        NodeSet parents;
        TRY(parents_after(task, *family, step, &parents));
        TRY(family_intern(task, families, (*family)->child, &parents, step->score, &next));
        atomic_store_explicit(&step->family, next, memory_order_release);
        arena_rewind(task->arena, mark);
    }
    *family = next;
    return STATUS_OK;
}

/* The better families that have one new parent, beside or in place of `drop`. */
static Status list_additions(Task *task, Families *families, Family *family, Node drop,
                             StepList *list) {
    const Objective *objective = &families->objective;
    Node child = family->child;
    NodeSet kept;
    TRY(parents_after(task, family, &(Step){.add = NODE_NONE, NODE_NONE, drop}, &kept));
    if (kept.count >= objective->knowledge->max_parents)
        return STATUS_OK;
    Score *scores, bonus = objective_family_bonus(objective, child, &kept);
    ALLOC_RAW(task, scores, families->n);
    TRY(families->districts ? districts_additions(task, families->districts, child, &kept, scores)
                            : scorer_additions(task, objective->scorer, child, &kept, scores));
    for (Node add = 0; add < families->n; add++) {
        if (scores[add] == SCORE_NONE)
            continue;
        Score score = scores[add] + bonus + objective_bonus(objective, add, child);
        if (score > family->score && knowledge_allows(objective->knowledge, add, child) &&
            !family_has(family, add))
            PUSH(task, list, (Step){score, .add = add, NODE_NONE, drop});
    }
    return STATUS_OK;
}

static Status list_pairs(Task *task, Families *families, Family *family, StepList *list) {
    const Objective *objective = &families->objective;
    const EdgeList *pairs = &families->pairs[family->child];
    for (size_t i = 0; i < pairs->count && family->count + 2 <= objective->knowledge->max_parents;
         i++) {
        Step step = {.add = pairs->items[i].from, pairs->items[i].to, NODE_NONE};
        if (family_has(family, step.add) || family_has(family, step.add_too))
            continue;
        NodeSet parents;
        TRY(parents_after(task, family, &step, &parents));
        TRY(scorer_family(task, objective->scorer, family->child, &parents, &step.score));
        step.score += objective_family_bonus(objective, family->child, &parents);
        if (step.score > family->score)
            PUSH(task, list, step);
    }
    return STATUS_OK;
}

static Status list_drops(Task *task, Families *families, Family *family, Step *drops,
                         StepList *list) {
    const Objective *objective = &families->objective;
    NodeSet parents = family_parents(family);
    Score *scores, bonus = objective_family_bonus(objective, family->child, &parents);
    ALLOC_RAW(task, scores, parents.count);
    TRY(families->districts
            ? districts_removals(task, families->districts, family->child, &parents, scores)
            : scorer_removals(task, objective->scorer, family->child, &parents, scores));
    for (size_t i = 0; i < parents.count; i++) {
        Node drop = parents.items[i];
        Score score = scores[i] + bonus - objective_bonus(objective, drop, family->child);
        drops[i] = (Step){score, .add = NODE_NONE, NODE_NONE, drop};
        /* A parent that adds nothing goes too. Every other step is a strict gain, so none loops. */
        if (score >= family->score &&
            !knowledge_requires(objective->knowledge, drop, family->child))
            PUSH(task, list, drops[i]);
    }
    return STATUS_OK;
}

static int step_compare(const void *left, const void *right) {
    const Step *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->add != b->add)
        return a->add < b->add ? -1 : 1;
    if (a->add_too != b->add_too)
        return a->add_too < b->add_too ? -1 : 1;
    return (a->drop > b->drop) - (a->drop < b->drop);
}

static Status steps_keep(Task *keeper, const StepList *list, uint32_t n, Steps *steps) {
    ALLOC_RAW(keeper, steps->better, list->count);
    ALLOC(keeper, steps->wants, bit_words(n));
    for (; steps->count < list->count; steps->count++) {
        const Step *step = &list->items[steps->count];
        steps->better[steps->count] = *step;
        if (step->add != NODE_NONE)
            bit_set(steps->wants, step->add);
        if (step->add_too != NODE_NONE)
            bit_set(steps->wants, step->add_too);
    }
    qsort(steps->better, steps->count, sizeof(Step), step_compare);
    return STATUS_OK;
}

/* Two threads may both do this for one family. They find the same steps, so either may win. */
static Status steps_find(Task *task, Families *families, Family *family, StepKind kind) {
    TRY(task_poll(task));
    ArenaMark mark = arena_mark(task->arena);
    Task keeper = keeper_of(task, families);
    TRY(task_afford(task, (double)keeper.arena->bytes, "The search's parent sets"));
    StepList list = {0};
    Steps *steps;
    ALLOC(&keeper, steps, 1);
    if (kind == STEP_ADD) {
        TRY(list_additions(task, families, family, NODE_NONE, &list));
        TRY(list_pairs(task, families, family, &list));
    } else if (kind == STEP_DROP) {
        ALLOC_RAW(&keeper, steps->drops, family->count);
        TRY(list_drops(task, families, family, steps->drops, &list));
    } else {
        for (uint32_t i = 0; i < family->count; i++)
            if (!knowledge_requires(families->objective.knowledge, family->parents[i],
                                    family->child))
                TRY(list_additions(task, families, family, family->parents[i], &list));
    }
    TRY(steps_keep(&keeper, &list, families->n, steps));
    atomic_store_explicit(&family->steps[kind], steps, memory_order_release);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static inline Status steps_of(Task *task, Families *families, Family *family, StepKind kind,
                              const Steps **steps) {
    while (!(*steps = atomic_load_explicit(&family->steps[kind], memory_order_acquire)))
        TRY(steps_find(task, families, family, kind));
    return STATUS_OK;
}

static Step *steps_best(const Steps *steps, const uint32_t *ranks, Node child) {
    for (Step *step = steps->better; step < steps->better + steps->count; step++)
        if ((step->add == NODE_NONE || ranks[step->add] < ranks[child]) &&
            (step->add_too == NODE_NONE || ranks[step->add_too] < ranks[child]))
            return step;
    return NULL;
}

static StepKind first_kind(Reach reach, const Family *family) {
    return family->count < reach.room[family->child] ? STEP_ADD : STEP_DROP;
}

Status family_climb(Task *task, Families *families, Reach reach, Family **family) {
    for (StepKind kind = first_kind(reach, *family); kind < STEP_KINDS;) {
        const Steps *steps;
        TRY(steps_of(task, families, *family, kind, &steps));
        Step *step = steps_best(steps, reach.ranks, (*family)->child);
        if (step) {
            TRY(step_take(task, families, step, family));
            *reach.work += (*family)->cost;
        }
        kind = step ? first_kind(reach, *family) : kind + 1;
    }
    return STATUS_OK;
}

Status family_trim(Task *task, Families *families, Reach reach, Family **family) {
    for (uint32_t i = (*family)->count; i-- > 0;) {
        if (reach.ranks[(*family)->parents[i]] < reach.ranks[(*family)->child])
            continue;
        const Steps *steps;
        TRY(steps_of(task, families, *family, STEP_DROP, &steps));
        TRY(step_take(task, families, &steps->drops[i], family));
    }
    return STATUS_OK;
}

Status family_reconsider(Task *task, Families *families, Reach reach, Node parent,
                         Family **family) {
    for (StepKind kind = first_kind(reach, *family); kind < STEP_KINDS; kind++) {
        const Steps *steps;
        TRY(steps_of(task, families, *family, kind, &steps));
        if (bit_get(steps->wants, parent))
            return family_climb(task, families, reach, family);
    }
    return STATUS_OK;
}
