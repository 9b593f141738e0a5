#include "core/network/gaps.h"

#include "core/base/interner.h"

enum {
    POLL_ROWS = 1024
};

/* One thread's scratch. The marks are 0 between uses. */
typedef struct {
    uint32_t *marks;
    Node *members; /* the missing variables that were reached, nearest first */
    size_t member_count;
    uint8_t *key; /* all that was read on the way, which is what tells gaps apart */
    size_t key_size;
} Trail;

struct GapFinder {
    const Network *network;
    const View *view;
    const uint8_t **columns; /* by variable */
    NodeSet *tables;         /* by variable: those that hold it */
    NodeSet *blankets;       /* by variable: the others in those tables */
    bool intervened;
    Trail *trails; /* by slot */
};

static Status link_family(Task *task, GapFinder *finder, Node child) {
    const Network *network = finder->network;
    for (size_t i = 0; i < family_size(network, child); i++) {
        Node member = family_member(network, child, i);
        PUSH(task, &finder->tables[member], child);
        for (size_t j = 0; j < family_size(network, child); j++) {
            Node other = family_member(network, child, j);
            if (other != member && network_states(network, other) > 1)
                TRY(node_set_add(task, &finder->blankets[member], other));
        }
    }
    return STATUS_OK;
}

static Status make_trails(Task *task, GapFinder *finder) {
    size_t count = finder->network->names.count, longest_key = 0;
    for (Node v = 0; v < count; v++)
        longest_key += finder->blankets[v].count + finder->tables[v].count;
    ALLOC(task, finder->trails, task_threads(task));
    for (Trail *trail = finder->trails; trail < finder->trails + task_threads(task); trail++) {
        ALLOC(task, trail->marks, count);
        ALLOC_RAW(task, trail->members, count);
        ALLOC_RAW(task, trail->key, longest_key);
    }
    return STATUS_OK;
}

Status gap_finder_new(Task *task, const Network *network, const View *view, GapFinder **result) {
    GapFinder *finder;
    ALLOC(task, finder, 1);
    *finder = (GapFinder){network, view};
    ALLOC_RAW(task, finder->columns, network->names.count);
    ALLOC(task, finder->tables, network->names.count);
    ALLOC(task, finder->blankets, network->names.count);
    for (Node v = 0; v < network->names.count; v++) {
        finder->columns[v] = view->variables[v].cells;
        finder->intervened |= view->variables[v].intervened != NULL;
        if (network_states(network, v) > 1)
            TRY(link_family(task, finder, v));
    }
    *result = finder;
    return make_trails(task, finder);
}

static bool row_sets(const GapFinder *finder, size_t row, Node v) {
    return variable_intervened(&finder->view->variables[v], row);
}

static void trail_add(Trail *trail, Node v) {
    trail->marks[v] = 1;
    trail->members[trail->member_count++] = v;
}

/* Adds the root's cluster to the trail. False as soon as it meets a lower variable. */
static bool trail_follow(const GapFinder *finder, Trail *trail, Node root, size_t row) {
    uint8_t *key = trail->key + trail->key_size;
    size_t next = trail->member_count;
    for (trail_add(trail, root); next < trail->member_count; next++) {
        NodeSet blanket = finder->blankets[trail->members[next]];
        for (size_t i = 0; i < blanket.count; i++) {
            Node other = blanket.items[i];
            if ((*key++ = finder->columns[other][row]) != VIEW_MISSING || trail->marks[other])
                continue;
            if (other < root)
                return false;
            trail_add(trail, other);
        }
    }
    trail->key_size = (size_t)(key - trail->key);
    return true;
}

static void trail_unmark(Trail *trail) {
    for (size_t i = 0; i < trail->member_count; i++)
        trail->marks[trail->members[i]] = 0;
}

/* Ends the key with the tables that the row lacks, and gives that end. */
static Bytes trail_note_interventions(const GapFinder *finder, Trail *trail, size_t row) {
    size_t start = trail->key_size;
    for (size_t i = 0; finder->intervened && i < trail->member_count; i++) {
        const NodeSet *tables = &finder->tables[trail->members[i]];
        for (size_t t = 0; t < tables->count; t++)
            trail->key[trail->key_size++] = row_sets(finder, row, tables->items[t]);
    }
    return (Bytes){(char *)trail->key + start, trail->key_size - start};
}

/* Summing out the farthest variables first keeps the cliques small where there are few loops. */
static Status part_of_members(Task *task, const GapFinder *finder, const Node *members,
                              size_t count, size_t row, Part *part) {
    uint32_t *listed = finder->trails[task->slot].marks;
    size_t most = 0;
    for (size_t i = 0; i < count; i++)
        most += finder->tables[members[i]].count;
    *part = (Part){0};
    ALLOC_RAW(task, part->tables.items, most);
    ALLOC_RAW(task, part->unknown.items, count);
    for (size_t i = count; i-- > 0;) {
        const NodeSet *tables = &finder->tables[members[i]];
        part->unknown.items[part->unknown.count++] = members[i];
        for (const Node *v = tables->items; v < tables->items + tables->count; v++)
            if (!row_sets(finder, row, *v) && !listed[*v]++)
                part->tables.items[part->tables.count++] = *v;
    }
    for (size_t i = 0; i < part->tables.count; i++)
        listed[part->tables.items[i]] = 0;
    return STATUS_OK;
}

Status gaps_of_row(Task *worker, const GapFinder *finder, size_t row, Excerpt *excerpt) {
    Trail trail = finder->trails[worker->slot];
    for (Node v = 0; v < finder->network->names.count; v++)
        if (finder->columns[v][row] == VIEW_MISSING && !trail.marks[v] &&
            network_states(finder->network, v) > 1)
            trail_follow(finder, &trail, v, row);
    trail_unmark(&trail);
    Part part;
    TRY(part_of_members(worker, finder, trail.members, trail.member_count, row, &part));
    return excerpt_init(worker, excerpt, finder->network, &part, trail.marks);
}

typedef struct {
    uint32_t row, gap;
} Finding;

/* The gaps of one root. A group's key is its members, and then its interventions. */
typedef struct {
    const GapFinder *finder;
    Node root;
    Interner gap_keys, group_keys;
    Text group_key;
    Gap *gaps;
    Finding *findings;
    size_t finding_count;
    LIST(GapGroup) groups;
} Collection;

static Status collect_gap(Task *task, Collection *collection, const Trail *trail,
                          Bytes interventions, Gap *gap) {
    Text *key = &collection->group_key;
    uint32_t number;
    key->count = 0;
    TRY(text_append(task, key,
                    (Bytes){(char *)trail->members, trail->member_count * sizeof(Node)}));
    TRY(text_append(task, key, interventions));
    TRY(interner_add(task, &collection->group_keys, text_bytes(key), &number));
    if (number == collection->groups.count)
        PUSH(task, &collection->groups,
             (GapGroup){collection->root, number, .part.unknown.count = trail->member_count,
                        .scratch = trail->marks});
    GapGroup *group = &collection->groups.items[number];
    *gap = (Gap){group->gaps};
    group->gaps = gap;
    group->count++;
    return STATUS_OK;
}

static Status collect_row(Task *task, Collection *collection, size_t row) {
    const GapFinder *finder = collection->finder;
    Trail trail = finder->trails[task->slot];
    bool owned = trail_follow(finder, &trail, collection->root, row);
    trail_unmark(&trail);
    if (!owned)
        return STATUS_OK;
    Bytes interventions = trail_note_interventions(finder, &trail, row);
    uint32_t number, known = (uint32_t)collection->gap_keys.keys.count;
    TRY(interner_add(task, &collection->gap_keys, (Bytes){(char *)trail.key, trail.key_size},
                     &number));
    Gap *gap = &collection->gaps[number];
    if (number == known)
        TRY(collect_gap(task, collection, &trail, interventions, gap));
    gap->count++;
    collection->findings[collection->finding_count++] = (Finding){(uint32_t)row, number};
    return STATUS_OK;
}

static Status collect_rows(Task *task, Collection *collection) {
    const View *view = collection->finder->view;
    const Variable *variable = &view->variables[collection->root];
    const uint8_t *cell = variable->cells, *end = cell + view->rows;
    ALLOC_RAW(task, collection->gaps, variable->missing);
    ALLOC_RAW(task, collection->findings, variable->missing);
    for (size_t i = 0; (cell = memchr(cell, VIEW_MISSING, (size_t)(end - cell))); cell++, i++) {
        size_t row = (size_t)(cell - variable->cells);
        if (view_weight(view, row))
            TRY(collect_row(task, collection, row));
        if (i % POLL_ROWS)
            continue;
        TRY(task_poll(task));
        TRY(task_afford(task, (double)task->arena->bytes,
                        "The distinct patterns of missing cells"));
    }
    return STATUS_OK;
}

static Status list_rows(Task *task, const Collection *collection) {
    uint32_t *end;
    ALLOC_RAW(task, end, collection->finding_count);
    for (size_t i = 0; i < collection->gap_keys.keys.count; i++)
        collection->gaps[i].rows = end += collection->gaps[i].count;
    for (size_t i = collection->finding_count; i-- > 0;)
        *--collection->gaps[collection->findings[i].gap].rows = collection->findings[i].row;
    return STATUS_OK;
}

typedef struct {
    const GapFinder *finder;
    GapVisitor *visit;
    void *context;
} Tour;

static Status visit_root(Task *worker, void *context, size_t root) {
    const Tour *tour = context;
    const Variable *variable = &tour->finder->view->variables[root];
    if (!variable->missing || variable->state_count < 2)
        return STATUS_OK;
    Collection collection = {tour->finder, (Node)root};
    TRY(collect_rows(worker, &collection));
    TRY(list_rows(worker, &collection));
    for (size_t i = 0; i < collection.groups.count; i++) {
        ArenaMark mark = arena_mark(worker->arena);
        GapGroup *group = &collection.groups.items[i];
        const Node *members = (const Node *)collection.group_keys.keys.items[i].data;
        TRY(task_poll(worker));
        TRY(part_of_members(worker, tour->finder, members, group->part.unknown.count,
                            group->gaps->rows[0], &group->part));
        TRY(tour->visit(worker, tour->context, group));
        arena_rewind(worker->arena, mark);
    }
    return STATUS_OK;
}

Status gaps_visit(Task *task, const GapFinder *finder, GapVisitor *visit, void *context) {
    return task_parallel(task, finder->network->names.count, visit_root,
                         &(Tour){finder, visit, context});
}
