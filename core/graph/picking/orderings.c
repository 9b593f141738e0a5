#include "core/graph/picking/orderings.h"

#include "core/graph/picking/cliques.h"

typedef LIST(NodeSet) Groups;

Status orderings_init(Task *task, Effort *effort, Orderings *orderings, const NodeSet *before,
                      size_t largest) {
    *orderings = (Orderings){before, .home = task->arena};
    ALLOC(task, orderings->factorials, largest + 1);
    orderings->factorials[0] = big_one();
    for (uint32_t n = 1; n <= largest; n++) {
        TRY(big_of(task, n, &orderings->factorials[n]));
        TRY(big_multiply(task, effort, &orderings->factorials[n], orderings->factorials[n - 1]));
    }
    return STATUS_OK;
}

static bool has_arrow_into(const Orderings *orderings, Node node, const NodeSet *set) {
    const NodeSet *tails = &orderings->before[node];
    for (size_t i = 0; i < tails->count; i++)
        if (node_set_has(set, tails->items[i]))
            return true;
    return false;
}

bool orderings_can_lead(const Orderings *orderings, const NodeSet *first, const NodeSet *set) {
    for (size_t i = 0; i < first->count; i++) {
        const NodeSet *tails = &orderings->before[first->items[i]];
        for (size_t k = 0; k < tails->count; k++)
            if (node_set_has(set, tails->items[k]) && !node_set_has(first, tails->items[k]))
                return false;
    }
    return true;
}

/* The cost of one look at every arrow into the set. */
static uint64_t scan_steps(const Orderings *orderings, const NodeSet *set) {
    uint64_t steps = 0;
    for (size_t i = 0; i < set->count; i++)
        steps += 2 + 16 * orderings->before[set->items[i]].count;
    return steps;
}

static bool has_arrows(const Orderings *orderings, const NodeSet *set) {
    for (size_t i = 0; i < set->count; i++)
        if (has_arrow_into(orderings, set->items[i], set))
            return true;
    return false;
}

static size_t find_root(size_t *links, size_t at) {
    while (links[at] != at)
        at = links[at] = links[links[at]];
    return at;
}

/* Links each position to one in its group, so that the root of a group is its first. */
static void link_related(const Orderings *orderings, const NodeSet *set, size_t *links) {
    for (size_t i = 0; i < set->count; i++)
        links[i] = i;
    for (size_t i = 0; i < set->count; i++) {
        const NodeSet *tails = &orderings->before[set->items[i]];
        for (size_t k = 0, at = 0; k < tails->count; k++) {
            while (at + 1 < set->count && set->items[at] < tails->items[k])
                at++;
            if (set->items[at] != tails->items[k])
                continue;
            size_t a = find_root(links, i), b = find_root(links, at);
            links[a > b ? a : b] = a > b ? b : a;
        }
    }
}

/* The groups of nodes that no arrow joins. */
static Status split(Task *task, const Orderings *orderings, const NodeSet *set, Groups *groups) {
    size_t *links, *group_of;
    ALLOC_RAW(task, links, set->count);
    ALLOC_RAW(task, group_of, set->count);
    link_related(orderings, set, links);
    *groups = (Groups){0};
    for (size_t i = 0; i < set->count; i++) {
        size_t root = find_root(links, i);
        if (root == i) {
            group_of[i] = groups->count;
            PUSH(task, groups, (NodeSet){0});
        }
        PUSH(task, &groups->items[group_of[root]], set->items[i]);
    }
    return STATUS_OK;
}

static Status without_node(Task *task, const NodeSet *set, Node node, NodeSet *rest) {
    return node_set_without(task, set, &(NodeSet){&node, 1}, rest);
}

/* totals[i] counts the orders that start with one of the set's first i + 1 nodes. */
static Status count_by_first(Task *task, Effort *effort, Orderings *orderings, const NodeSet *set,
                             Big **totals) {
    ALLOC(task, *totals, set->count);
    Big total = {0};
    for (size_t i = 0; i < set->count; i++) {
        if (!has_arrow_into(orderings, set->items[i], set)) {
            NodeSet rest;
            Big count;
            TRY(without_node(task, set, set->items[i], &rest));
            TRY(orderings_count(task, effort, orderings, &rest, &count));
            TRY(big_add(task, effort, &total, count));
        }
        (*totals)[i] = total;
    }
    return STATUS_OK;
}

static Status count_afresh(Task *task, Effort *effort, Orderings *orderings, const NodeSet *set,
                           Big *count) {
    Groups groups;
    TRY(effort_spend(task, effort, 500 + 32 * set->count + scan_steps(orderings, set)));
    TRY(split(task, orderings, set, &groups));
    if (groups.count == 1) {
        Big *totals;
        TRY(count_by_first(task, effort, orderings, set, &totals));
        *count = totals[set->count - 1];
        return STATUS_OK;
    }
    *count = orderings->factorials[set->count];
    for (size_t g = 0; g < groups.count; g++) {
        Big within;
        TRY(orderings_count(task, effort, orderings, &groups.items[g], &within));
        TRY(big_divide(task, effort, count, orderings->factorials[groups.items[g].count]));
        TRY(big_multiply(task, effort, count, within));
    }
    return STATUS_OK;
}

Status orderings_count(Task *task, Effort *effort, Orderings *orderings, const NodeSet *set,
                       Big *count) {
    TRY(effort_spend(task, effort, scan_steps(orderings, set)));
    *count = orderings->factorials[set->count];
    if (!has_arrows(orderings, set))
        return STATUS_OK;
    Bytes key = {(const char *)set->items, set->count * sizeof *set->items};
    uint32_t number = interner_find(&orderings->sets, key);
    if (number == INTERNER_ABSENT) {
        Task keep = task_using(task, orderings->home);
        ArenaMark mark = arena_mark(task->arena);
        TRY(count_afresh(task, effort, orderings, set, count));
        TRY(big_copy(&keep, *count, count));
        arena_rewind(task->arena, mark);
        PUSH(&keep, &orderings->counts, *count);
        TRY(interner_add(&keep, &orderings->sets, key, &number));
    }
    *count = orderings->counts.items[number];
    return STATUS_OK;
}

/* Shuffling the set deals out places to the groups; each then fills its own in its own order. */
static Status draw_interleaved(Task *task, Effort *effort, Orderings *orderings,
                               const Groups *groups, size_t size, Random *random, Node *order) {
    uint32_t *group_at;
    Node **next;
    ALLOC_RAW(task, group_at, size);
    ALLOC_RAW(task, next, groups->count);
    for (uint32_t g = 0, dealt = 0; g < groups->count; g++) {
        ALLOC_RAW(task, next[g], groups->items[g].count);
        TRY(orderings_draw(task, effort, orderings, &groups->items[g], random, next[g]));
        for (size_t i = 0; i < groups->items[g].count; i++)
            group_at[dealt++] = g;
    }
    random_shuffle(random, group_at, (uint32_t)size);
    for (size_t i = 0; i < size; i++)
        order[i] = *next[group_at[i]]++;
    return STATUS_OK;
}

Status orderings_draw(Task *task, Effort *effort, Orderings *orderings, const NodeSet *set,
                      Random *random, Node *order) {
    TRY(effort_spend(task, effort, 8 * set->count + scan_steps(orderings, set)));
    if (!has_arrows(orderings, set)) {
        memcpy(order, set->items, set->count * sizeof *order);
        random_shuffle(random, order, (uint32_t)set->count);
        return STATUS_OK;
    }
    Groups groups;
    TRY(split(task, orderings, set, &groups));
    if (groups.count > 1)
        return draw_interleaved(task, effort, orderings, &groups, set->count, random, order);
    Big *totals;
    size_t first;
    NodeSet rest;
    TRY(count_by_first(task, effort, orderings, set, &totals));
    TRY(big_draw(task, totals, set->count, random, &first));
    order[0] = set->items[first];
    TRY(without_node(task, set, order[0], &rest));
    return orderings_draw(task, effort, orderings, &rest, random, order + 1);
}
