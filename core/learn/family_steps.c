#include "core/learn/family_steps.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* Swaps cost a pass over all variables for each parent. Larger families are rare, except on
     * tables of repeated rows, where all are. */
    NEAR_SWAPS_UP_TO_PARENTS = 6,
    NEAR_MISSES = 2,
    NEAR_MISS_LOSS = 10, /* in nats */
};

/* The steps from one family, while they are listed. */
typedef struct {
    Families *families;
    const Family *family;
    Score floor;   /* a step must score more */
    Score ceiling; /* and no more than this */
    size_t most;
    LIST(Step) steps;
} Listing;

static Step step_dropping(Node drop) {
    return (Step){.add = NODE_NONE, NODE_NONE, drop};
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

static void listing_sort(Listing *listing) {
    if (listing->steps.count > 1)
        qsort(listing->steps.items, listing->steps.count, sizeof(Step), step_compare);
    listing->steps.count = MIN(listing->steps.count, listing->most);
}

static Status listing_add(Task *task, Listing *listing, Step step) {
    PUSH(task, &listing->steps, step);
    if (listing->steps.count / 2 == listing->most) {
        listing_sort(listing);
        listing->floor = listing->steps.items[listing->most - 1].score;
    }
    return STATUS_OK;
}

static Status parents_after(Task *task, const Family *family, const Step *step, NodeSet *parents) {
    *parents = (NodeSet){0};
    RESERVE(task, parents, family->parents.count + 2);
    for (size_t i = 0; i < family->parents.count; i++)
        if (family->parents.items[i] != step->drop)
            parents->items[parents->count++] = family->parents.items[i];
    if (step->add != NODE_NONE)
        TRY(node_set_add(task, parents, step->add));
    if (step->add_too != NODE_NONE)
        TRY(node_set_add(task, parents, step->add_too));
    return STATUS_OK;
}

/* The families that have one new parent beyond what the step `first` adds and drops. */
static Status list_additions(Task *task, Listing *listing, Step first) {
    const Objective *objective = &listing->families->objective;
    Node child = listing->family->child;
    NodeSet kept;
    TRY(parents_after(task, listing->family, &first, &kept));
    if (kept.count >= objective->knowledge->max_parents)
        return STATUS_OK;
    Score bonus = objective_family_bonus(objective, child, &kept);
    Additions additions;
    TRY(districts_additions(task, objective->scorer, listing->families->choice.districts, child,
                            &kept, &additions));
    for (uint32_t i = 0; i < additions.count; i++) {
        Node add = additions.nodes ? additions.nodes[i] : i;
        Score score = additions.scores[i] + bonus + objective_bonus(objective, add, child);
        if (score > listing->floor && score <= listing->ceiling && add != first.add &&
            knowledge_allows(objective->knowledge, add, child) && !family_has(listing->family, add))
            TRY(listing_add(task, listing, (Step){score, .add = add, first.add, first.drop}));
    }
    return STATUS_OK;
}

static Status list_swaps(Task *task, Listing *listing) {
    const Family *family = listing->family;
    for (size_t i = 0; i < family->parents.count; i++)
        if (!knowledge_requires(listing->families->objective.knowledge, family->parents.items[i],
                                family->child))
            TRY(list_additions(task, listing, step_dropping(family->parents.items[i])));
    return STATUS_OK;
}

/* A parent that just fails to pay is often one of two that pay together. */
static Status list_past_near_misses(Task *task, Listing *listing) {
    const Family *family = listing->family;
    Listing misses = {listing->families, family, family->score - NEAR_MISS_LOSS * SCORE_ONE,
                      family->score, NEAR_MISSES};
    TRY(list_additions(task, &misses, step_dropping(NODE_NONE)));
    listing_sort(&misses);
    for (size_t i = 0; i < misses.steps.count; i++)
        TRY(list_additions(task, listing, misses.steps.items[i]));
    return STATUS_OK;
}

static Status list_pairs(Task *task, Listing *listing) {
    const Objective *objective = &listing->families->objective;
    const Family *family = listing->family;
    if (!listing->families->choice.pairs ||
        family->parents.count + 2 > objective->knowledge->max_parents)
        return STATUS_OK;
    const EdgeList *pairs = &listing->families->choice.pairs[family->child];
    for (size_t i = 0; i < pairs->count; i++) {
        Step step = {.add = pairs->items[i].from, pairs->items[i].to, NODE_NONE};
        if (family_has(family, step.add) || family_has(family, step.add_too))
            continue;
        NodeSet parents;
        TRY(parents_after(task, family, &step, &parents));
        TRY(scorer_family(task, objective->scorer, family->child, &parents, &step.score));
        step.score += objective_family_bonus(objective, family->child, &parents);
        if (step.score > listing->floor)
            TRY(listing_add(task, listing, step));
    }
    return STATUS_OK;
}

static Status list_drops(Task *task, Listing *listing, Step **drops) {
    const Objective *objective = &listing->families->objective;
    const NodeSet *parents = &listing->family->parents;
    Node child = listing->family->child;
    Task keeper = families_keeper(task, listing->families);
    Score *scores, bonus = objective_family_bonus(objective, child, parents);
    ALLOC_RAW(task, scores, parents->count);
    ALLOC_RAW(&keeper, *drops, parents->count);
    TRY(districts_removals(task, objective->scorer, listing->families->choice.districts, child,
                           parents, scores));
    for (size_t i = 0; i < parents->count; i++) {
        Node drop = parents->items[i];
        Score score = scores[i] + bonus - objective_bonus(objective, drop, child);
        (*drops)[i] = (Step){score, .add = NODE_NONE, NODE_NONE, drop};
        /* A parent that adds nothing goes too. Every other step is a strict gain, so none loops. */
        if (score >= listing->floor && !knowledge_requires(objective->knowledge, drop, child))
            TRY(listing_add(task, listing, (*drops)[i]));
    }
    return STATUS_OK;
}

static Status list_kind(Task *task, Listing *listing, StepKind kind, Step **drops) {
    if (kind == STEP_DROP)
        return list_drops(task, listing, drops);
    if (kind == STEP_SWAP)
        return list_swaps(task, listing);
    if (kind == STEP_NEAR) {
        listing->floor = SCORE_NONE;
        listing->most = NEAR_STEPS;
        TRY(list_drops(task, listing, drops));
        if (listing->family->parents.count <= NEAR_SWAPS_UP_TO_PARENTS)
            TRY(list_swaps(task, listing));
    }
    TRY(list_additions(task, listing, step_dropping(NODE_NONE)));
    if (listing->families->choice.peeks)
        TRY(list_past_near_misses(task, listing));
    return list_pairs(task, listing);
}

/* Two threads may both do this for one family. They find the same steps, so either may win. */
static Status steps_find(Task *task, Families *families, Family *family, StepKind kind) {
    TRY(task_poll(task));
    ArenaMark mark = arena_mark(task->arena);
    Task keeper = families_keeper(task, families);
    TRY(task_afford(task, (double)keeper.arena->bytes, "The search's parent sets"));
    Listing listing = {families, family, family->score, -SCORE_NONE, SIZE_MAX};
    Steps *steps;
    ALLOC(&keeper, steps, 1);
    TRY(list_kind(task, &listing, kind, &steps->drops));
    listing_sort(&listing);
    ALLOC_RAW(&keeper, steps->items, listing.steps.count);
    for (; steps->count < listing.steps.count; steps->count++) {
        const Step *step = &listing.steps.items[steps->count];
        steps->items[steps->count] = *step;
        family_concern(family, kind == STEP_NEAR ? NODE_NONE : step->add);
        family_concern(family, step->add_too);
    }
    atomic_store_explicit(&family->steps[kind], steps, memory_order_release);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status family_steps(Task *task, Families *families, Family *family, StepKind kind,
                    const Steps **steps) {
    while (!(*steps = atomic_load_explicit(&family->steps[kind], memory_order_acquire)))
        TRY(steps_find(task, families, family, kind));
    return STATUS_OK;
}

static Status step_link(Task *task, Families *families, const Family *from, Step *step) {
    ArenaMark mark = arena_mark(task->arena);
    NodeSet parents;
    Family *to;
    TRY(parents_after(task, from, step, &parents));
    TRY(family_find(task, families, from->child, &parents, &step->score, &to));
    atomic_store_explicit(&step->family, to, memory_order_release);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status family_step(Task *task, Families *families, Step *step, Family **family) {
    Family *next;
    while (!(next = atomic_load_explicit(&step->family, memory_order_acquire)))
        TRY(step_link(task, families, *family, step));
    *family = next;
    return STATUS_OK;
}

static Step *steps_best(const Steps *steps, const uint32_t *ranks, Node child) {
    for (Step *step = steps->items; step < steps->items + steps->count; step++)
        if ((step->add == NODE_NONE || ranks[step->add] < ranks[child]) &&
            (step->add_too == NODE_NONE || ranks[step->add_too] < ranks[child]))
            return step;
    return NULL;
}

static StepKind first_kind(const Reach *reach, const Family *family) {
    return family->parents.count < reach->room[family->child] ? STEP_ADD : STEP_DROP;
}

Status family_refit(Task *task, Families *families, const Reach *reach, Family **family) {
    Node child = (*family)->child;
    const Steps *steps;
    for (size_t i = (*family)->parents.count; i-- > 0;) {
        if (reach->ranks[(*family)->parents.items[i]] < reach->ranks[child])
            continue;
        TRY(family_steps(task, families, *family, STEP_DROP, &steps));
        TRY(family_step(task, families, &steps->drops[i], family));
    }
    for (StepKind kind = first_kind(reach, *family); kind < STEP_NEAR;) {
        TRY(family_steps(task, families, *family, kind, &steps));
        Step *step = steps_best(steps, reach->ranks, child);
        if (step) {
            TRY(family_step(task, families, step, family));
            *reach->work += (*family)->cost;
        }
        kind = step ? first_kind(reach, *family) : kind + 1;
    }
    return STATUS_OK;
}
