#include "core/learn/ordering.h"

#include <string.h>
#include <sys/param.h>

enum {
    GROWTH_MOST = 2,
    FEW_VARIABLES = 12, /* among so few no family gets very dear, so it may grow twice as much */
    LEAST_ROOM = 3,
    SWEEP_SLACK = 5, /* in nats */
};

/* Marks for the depth-first search that makes an order. */
enum {
    RANK_UNSEEN = 0,
    RANK_OPEN = 2, /* no place has an even rank */
};

static uint32_t place_of(const Ordering *ordering, Node node) {
    return ordering->ranks[node] / 2;
}

static void put(Ordering *ordering, Node node, uint32_t place) {
    ordering->order[place] = node;
    ordering->ranks[node] = 2 * place + 1;
}

Status ordering_init(Task *task, Ordering *ordering, Families *families, const Graph *required,
                     Random random) {
    uint32_t n = required->names.count;
    *ordering = (Ordering){families, required, n, random, .allowance = UINT64_MAX};
    ALLOC(task, ordering->family, n);
    ALLOC(task, ordering->order, n);
    ALLOC(task, ordering->ranks, n);
    ALLOC(task, ordering->room, n);
    ALLOC(task, ordering->unsettled, n);
    ALLOC(task, ordering->is_unsettled, n);
    ALLOC(task, ordering->crossings, n);
    ALLOC(task, ordering->scratch, n);
    return STATUS_OK;
}

static bool place_after_ancestors(Ordering *ordering, Node node, uint32_t *placed) {
    if (ordering->ranks[node] != RANK_UNSEEN)
        return ordering->ranks[node] != RANK_OPEN;
    ordering->ranks[node] = RANK_OPEN;
    const NodeSet *parents = &ordering->family[node]->parents;
    size_t count = parents->count, first = count > 1 ? random_below(&ordering->random, count) : 0;
    for (size_t i = first; i < first + count; i++)
        if (!place_after_ancestors(ordering, parents->items[i < count ? i : i - count], placed))
            return false;
    put(ordering, node, (*placed)++);
    return true;
}

bool ordering_adopt(Ordering *ordering, Family *const *family) {
    uint32_t growth = ordering->n <= FEW_VARIABLES ? 2 * GROWTH_MOST : GROWTH_MOST;
    ordering->score = 0;
    ordering->hash = 0;
    ordering->adopted = true;
    for (Node node = 0; node < ordering->n; node++) {
        ordering->family[node] = family[node];
        ordering->score += family[node]->score;
        ordering->hash += family[node]->hash;
        ordering->ranks[node] = RANK_UNSEEN;
        ordering->room[node] = MAX(LEAST_ROOM, (uint32_t)family[node]->parents.count + growth);
        ordering->scratch[node] = node;
    }
    random_shuffle(&ordering->random, ordering->scratch, ordering->n);
    uint32_t placed = 0;
    for (uint32_t i = 0; i < ordering->n; i++)
        if (!place_after_ancestors(ordering, ordering->scratch[i], &placed))
            return false;
    return true;
}

void ordering_copy(Ordering *ordering, const Ordering *from) {
    memcpy(ordering->family, from->family, from->n * sizeof *from->family);
    memcpy(ordering->order, from->order, from->n * sizeof *from->order);
    memcpy(ordering->ranks, from->ranks, from->n * sizeof *from->ranks);
    ordering->score = from->score;
    ordering->hash = from->hash;
    ordering->adopted = from->adopted;
}

static void unsettle(Ordering *ordering, Node node) {
    if (!ordering->is_unsettled[node])
        ordering->unsettled[ordering->unsettled_count++] = node;
    ordering->is_unsettled[node] = true;
}

void ordering_unsettle(Ordering *ordering) {
    for (Node node = 0; node < ordering->n; node++)
        unsettle(ordering, node);
}

static void unsettle_family(Ordering *ordering, const Family *family) {
    unsettle(ordering, family->child);
    for (size_t i = 0; i < family->parents.count; i++)
        unsettle(ordering, family->parents.items[i]);
}

static void assign(Ordering *ordering, Family *family, bool unsettles) {
    Family *before = ordering->family[family->child];
    if (family == before)
        return;
    ordering->family[family->child] = family;
    ordering->score += family->score - before->score;
    ordering->hash += family->hash - before->hash;
    if (unsettles) {
        unsettle_family(ordering, before);
        unsettle_family(ordering, family);
    }
}

static void shift(Ordering *ordering, Node node, uint32_t to) {
    uint32_t place = place_of(ordering, node);
    for (; place < to; place++)
        put(ordering, ordering->order[place + 1], place);
    for (; place > to; place--)
        put(ordering, ordering->order[place - 1], place);
    put(ordering, node, to);
}

static Status refit(Task *task, Ordering *ordering, Family **family) {
    Reach reach = {ordering->ranks, ordering->room, &ordering->work};
    return family_refit(task, ordering->families, &reach, family);
}

/* A node on the move, and the best of the places that it has tried: one at random among equals. */
typedef struct {
    Node node;
    uint32_t home;
    Crossing *end; /* of those that were noted */
    Score gain;
    uint32_t place, ties;
    const Crossing *first, *last; /* the way to that place; `last` is one past it */
} Journey;

/* `count` places in a row, all with the same families, starting from `place`. */
static void journey_consider(Journey *journey, Random *random, const Crossing *first, Score gain,
                             uint32_t place, uint32_t count, int step) {
    if (gain < journey->gain || count == 0)
        return;
    journey->ties = count + (gain == journey->gain ? journey->ties : 0);
    journey->gain = gain;
    uint64_t pick = random_below(random, journey->ties);
    if (pick < count) {
        journey->place = place + (uint32_t)((int)pick * step);
        journey->first = first;
        journey->last = journey->end;
    }
}

/* The first place from this one on whose node matters to the family, or the other way round. Most
 * of a wide table's nodes do not. Past either end of the order, it is n or more. */
static uint32_t next_encounter(const Ordering *ordering, const Family *own, uint32_t place,
                               int step) {
    Node node = own->child;
    for (; place < ordering->n; place += (uint32_t)step) {
        Node other = ordering->order[place];
        if (family_concerns(own, other) || family_concerns(ordering->family[other], node))
            break;
    }
    return place;
}

/* The node passes another: one of them loses a possible parent, and one gains it. */
static Status cross(Task *task, Ordering *ordering, Crossing *crossing, int step) {
    Family **now_first = step > 0 ? &crossing->passed : &crossing->own;
    Family **now_second = step > 0 ? &crossing->own : &crossing->passed;
    ordering->ranks[crossing->own->child] =
        ordering->ranks[crossing->passed->child] + (uint32_t)step;
    if (family_has(*now_first, (*now_second)->child))
        TRY(refit(task, ordering, now_first));
    bool wanted = family_concerns(*now_second, (*now_first)->child);
    return wanted ? refit(task, ordering, now_second) : STATUS_OK;
}

/* Tries the node in each place on one side of its own; `step` is 1 or -1. It stops at a required
 * edge, and once the score is clearly lower than at home: what lies beyond is rarely better, and
 * its families are large. */
static Status sweep(Task *task, Ordering *ordering, Journey *journey, int step) {
    const Graph *required = ordering->required;
    const NodeSet *stops = &(step > 0 ? required->children : required->parents)[journey->node];
    const Crossing *first = journey->end;
    Family *own = ordering->family[journey->node];
    Score gain = 0;
    for (uint32_t since = journey->home + (uint32_t)step, place = since;
         gain >= -SWEEP_SLACK * SCORE_ONE; place += (uint32_t)step) {
        place = next_encounter(ordering, own, place, step);
        Family *passed = place < ordering->n ? ordering->family[ordering->order[place]] : NULL;
        bool blocked = !passed || (stops->count && node_set_has(stops, passed->child));
        Crossing crossing = {own, passed};
        if (!blocked)
            TRY(cross(task, ordering, &crossing, step));
        if (!blocked && crossing.own == own && crossing.passed == passed)
            continue;
        journey_consider(journey, &ordering->random, first, gain, since,
                         (place - since) * (uint32_t)step, step);
        if (blocked)
            break;
        gain += crossing.own->score - own->score + crossing.passed->score - passed->score;
        own = crossing.own;
        *journey->end++ = crossing;
        since = place;
    }
    ordering->ranks[journey->node] = 2 * journey->home + 1;
    return STATUS_OK;
}

static Status relocate(Task *task, Ordering *ordering, Node node) {
    uint32_t home = place_of(ordering, node);
    Journey journey = {node, home, ordering->crossings, .place = home, .ties = 1};
    TRY(sweep(task, ordering, &journey, -1));
    TRY(sweep(task, ordering, &journey, 1));
    for (const Crossing *crossing = journey.first; crossing != journey.last; crossing++)
        assign(ordering, crossing->passed, journey.gain > 0);
    if (journey.first != journey.last)
        assign(ordering, journey.last[-1].own, journey.gain > 0);
    shift(ordering, node, journey.place);
    return STATUS_OK;
}

static bool is_disturbed(const Ordering *ordering, const Family *family) {
    for (uint32_t i = 0; i < ordering->shaken_count; i++)
        if (family->child == ordering->shaken[i] || family_concerns(family, ordering->shaken[i]))
            return true;
    return false;
}

/* In the chain's own order, so that two threads seldom count the same family at once. */
static Status refit_all(Task *task, Ordering *ordering) {
    for (uint32_t place = 0; place < ordering->n; place++) {
        Family *family = ordering->family[ordering->order[place]];
        if (!ordering->adopted && !is_disturbed(ordering, family))
            continue;
        TRY(refit(task, ordering, &family));
        assign(ordering, family, true);
    }
    ordering->adopted = false;
    ordering->shaken_count = 0;
    return STATUS_OK;
}

Status ordering_settle(Task *task, Ordering *ordering) {
    TRY(refit_all(task, ordering));
    while (ordering->unsettled_count) {
        TRY(task_poll(task));
        Node *pick =
            &ordering->unsettled[random_below(&ordering->random, ordering->unsettled_count)];
        Node node = *pick;
        *pick = ordering->unsettled[--ordering->unsettled_count];
        ordering->is_unsettled[node] = false;
        if (ordering->work < ordering->allowance)
            TRY(relocate(task, ordering, node));
    }
    return STATUS_OK;
}

/* A parent or a child of the node, or any node if it has neither. */
static Node random_neighbour(Ordering *ordering, Node node) {
    const Family *family = ordering->family[node];
    size_t count = family->parents.count;
    memcpy(ordering->scratch, family->parents.items, count * sizeof(Node));
    for (uint32_t place = place_of(ordering, node) + 1; place < ordering->n; place++)
        if (family_has(ordering->family[ordering->order[place]], node))
            ordering->scratch[count++] = ordering->order[place];
    return count ? ordering->scratch[random_below(&ordering->random, count)]
                 : (Node)random_below(&ordering->random, ordering->n);
}

static void move_to_front(Ordering *ordering, Node node) {
    const NodeSet *parents = &ordering->required->parents[node];
    uint32_t to = 0;
    for (size_t i = 0; i < parents->count; i++)
        if (to <= place_of(ordering, parents->items[i]))
            to = place_of(ordering, parents->items[i]) + 1;
    shift(ordering, node, to);
}

/* Making roots of them turns their edges round together, which no single move would. */
void ordering_shake(Ordering *ordering, Node centre) {
    Node *shaken = ordering->shaken;
    uint32_t count = 1 + (uint32_t)random_below(&ordering->random, SHAKEN_MOST);
    shaken[0] = centre;
    ordering->shaken_count = count;
    for (uint32_t i = 1; i < count; i++)
        shaken[i] = random_neighbour(ordering, shaken[random_below(&ordering->random, i)]);
    for (uint32_t i = 0; i < count; i++)
        move_to_front(ordering, shaken[i]);
}
