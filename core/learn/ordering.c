#include "core/learn/ordering.h"

#include <string.h>

enum {
    SHAKEN_MOST = 5,
    GROWTH_MOST = 2,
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
    ALLOC(task, ordering->trial_own, n);
    ALLOC(task, ordering->trial_passed, n);
    ALLOC(task, ordering->scratch, n);
    return STATUS_OK;
}

static bool place_after_ancestors(Ordering *ordering, Node node, uint32_t *placed) {
    if (ordering->ranks[node] != RANK_UNSEEN)
        return ordering->ranks[node] != RANK_OPEN;
    ordering->ranks[node] = RANK_OPEN;
    const Family *family = ordering->family[node];
    uint32_t first = (uint32_t)random_below(&ordering->random, family->count);
    for (uint32_t i = 0; i < family->count; i++)
        if (!place_after_ancestors(ordering, family->parents[(first + i) % family->count], placed))
            return false;
    put(ordering, node, (*placed)++);
    return true;
}

bool ordering_adopt(Ordering *ordering, Family *const *family) {
    ordering->score = 0;
    for (Node node = 0; node < ordering->n; node++) {
        ordering->family[node] = family[node];
        ordering->score += family[node]->score;
        ordering->ranks[node] = RANK_UNSEEN;
        ordering->room[node] = family[node]->count + GROWTH_MOST;
        ordering->scratch[node] = node;
    }
    random_shuffle(&ordering->random, ordering->scratch, ordering->n);
    uint32_t placed = 0;
    for (uint32_t i = 0; i < ordering->n; i++)
        if (!place_after_ancestors(ordering, ordering->scratch[i], &placed))
            return false;
    return true;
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
    for (uint32_t i = 0; i < family->count; i++)
        unsettle(ordering, family->parents[i]);
}

static void assign(Ordering *ordering, Family *family, bool unsettles) {
    Family *before = ordering->family[family->child];
    if (family == before)
        return;
    ordering->family[family->child] = family;
    ordering->score += family->score - before->score;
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

static Reach reach_of(Ordering *ordering) {
    return (Reach){ordering->ranks, ordering->room, &ordering->work};
}

static Status refit(Task *task, Ordering *ordering, Family **family) {
    TRY(family_trim(task, ordering->families, reach_of(ordering), family));
    return family_climb(task, ordering->families, reach_of(ordering), family);
}

/* Two neighbours in the order have changed places: one loses a possible parent, one gains it. */
static Status cross(Task *task, Ordering *ordering, Family **now_first, Family **now_second) {
    if (family_has(*now_first, (*now_second)->child))
        TRY(refit(task, ordering, now_first));
    return family_reconsider(task, ordering->families, reach_of(ordering), (*now_first)->child,
                             now_second);
}

typedef struct {
    Score gain;
    uint32_t place, ties;
} Destination;

static void destination_consider(Destination *best, Random *random, Score gain, uint32_t place) {
    if (gain > best->gain)
        *best = (Destination){gain, place, 1};
    else if (gain == best->gain && random_below(random, ++best->ties) == 0)
        best->place = place;
}

/* Tries the node in each place on one side of its own. It stops at a required edge, and once
 * the score is lower than at home: what lies beyond is rarely better, and its families are large.
 */
static Status sweep(Task *task, Ordering *ordering, Node node, bool forward, Destination *best) {
    uint32_t home = place_of(ordering, node), end = forward ? ordering->n - 1 : 0;
    const NodeSet *stops =
        &(forward ? ordering->required->children : ordering->required->parents)[node];
    Family *own = ordering->family[node];
    Score gain = 0;
    for (uint32_t place = home; place != end && gain >= 0;) {
        place = forward ? place + 1 : place - 1;
        Family *passed = ordering->family[ordering->order[place]];
        if (stops->count && node_set_has(stops, passed->child))
            break;
        ordering->ranks[node] = forward ? 2 * place + 2 : 2 * place;
        Score before = own->score + passed->score;
        TRY(cross(task, ordering, forward ? &passed : &own, forward ? &own : &passed));
        gain += own->score + passed->score - before;
        ordering->trial_own[place] = own;
        ordering->trial_passed[place] = passed;
        destination_consider(best, &ordering->random, gain, place);
    }
    ordering->ranks[node] = 2 * home + 1;
    return STATUS_OK;
}

static Status relocate(Task *task, Ordering *ordering, Node node) {
    uint32_t home = place_of(ordering, node);
    Destination best = {0, home, 1};
    TRY(sweep(task, ordering, node, false, &best));
    TRY(sweep(task, ordering, node, true, &best));
    for (uint32_t place = best.place; place != home; place = place < home ? place + 1 : place - 1)
        assign(ordering, ordering->trial_passed[place], best.gain > 0);
    if (best.place != home)
        assign(ordering, ordering->trial_own[best.place], best.gain > 0);
    shift(ordering, node, best.place);
    return STATUS_OK;
}

/* In the chain's own order, so that two threads seldom count the same family at once. */
static Status refit_all(Task *task, Ordering *ordering) {
    for (uint32_t place = 0; place < ordering->n; place++) {
        Family *family = ordering->family[ordering->order[place]];
        TRY(refit(task, ordering, &family));
        assign(ordering, family, true);
    }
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
    uint32_t count = family->count;
    memcpy(ordering->scratch, family->parents, count * sizeof(Node));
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
    Node shaken[SHAKEN_MOST] = {centre};
    uint32_t count = 1 + (uint32_t)random_below(&ordering->random, SHAKEN_MOST);
    for (uint32_t i = 1; i < count; i++)
        shaken[i] = random_neighbour(ordering, shaken[random_below(&ordering->random, i)]);
    for (uint32_t i = 0; i < count; i++)
        move_to_front(ordering, shaken[i]);
}

static Node group_of(Node *groups, Node node) {
    while (groups[node] != node)
        node = groups[node] = groups[groups[node]];
    return node;
}

/* Joins the child to those of its parents in `a` that it lacks in `b` and that differ too. */
static void join_changed(Node *groups, Family *const *a, Family *const *b, Node child) {
    for (uint32_t i = 0; i < a[child]->count; i++) {
        Node parent = a[child]->parents[i];
        if (a[parent] == b[parent] || family_has(b[child], parent))
            continue;
        Node group = group_of(groups, child);
        groups[group_of(groups, parent)] = group;
    }
}

Status ordering_graft(Task *task, Ordering *ordering, Family **stock, Score *score,
                      Family *const *donor) {
    uint32_t n = ordering->n;
    Node *groups;
    Score *gains;
    Family **trial;
    ALLOC(task, groups, n);
    ALLOC(task, gains, n);
    ALLOC(task, trial, n);
    for (Node node = 0; node < n; node++)
        groups[node] = node;
    for (Node node = 0; node < n; node++) {
        join_changed(groups, stock, donor, node);
        join_changed(groups, donor, stock, node);
    }
    for (Node node = 0; node < n; node++)
        gains[group_of(groups, node)] += donor[node]->score - stock[node]->score;
    for (Node group = 0; group < n; group++) {
        if (gains[group] <= 0)
            continue;
        for (Node node = 0; node < n; node++)
            trial[node] = group_of(groups, node) == group ? donor[node] : stock[node];
        if (ordering_adopt(ordering, trial)) {
            memcpy(stock, trial, n * sizeof *stock);
            *score = ordering->score;
        }
    }
    return STATUS_OK;
}
