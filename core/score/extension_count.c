#include "core/score/extension_count.h"

#include "core/score/extension_cache.h"

enum {
    KEPT_FROM_ROWS = 300 /* for each cell: counting fewer again is as quick as keeping the counts */
};

/* The base's variables in its own order, then the set's others. */
static void order_after(const TermSet *set, const Extension *base, Node *order) {
    uint32_t placed = 0;
    for (; placed < base->depth; placed++)
        order[placed] = base->order[placed];
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t at = 0;
        while (at < base->depth && order[at] != set->nodes[i])
            at++;
        if (at == base->depth)
            order[placed++] = set->nodes[i];
    }
}

/* Counts the rows of one extender: the whole table, or a stretch. */
static Status count_rows(Task *task, Scorer *scorer, const Extender *extender, const TermSet *set,
                         Node newest, Partition *partition, Extension *result) {
    ExtensionCache cache = {&scorer->extensions, extender};
    Extension base = {0};
    /* Only a rule that is not equivalent asks for one set in several ways. */
    if (!scorer->spec.rule->equivalent)
        TRY(extension_recall(task, cache, set, &base));
    bool known = base.counts;
    if (!known)
        TRY(extension_recall_subset(task, cache, set, newest, &base));
    Node *order;
    ALLOC_RAW(task, order, set->count);
    order_after(set, &base, order);
    RowFilter filter = term_set_filter(set);
    TRY(partition_new(task, extender->counter, order, set->count, &filter,
                      known ? KEEP_COUNTS : KEEP_ROWS, partition));
    *result = (Extension){order, set->count, partition->count, known ? base.counts : NULL};
    if (known || partition->count * extender->width > EXTENSION_MOST_COUNTS)
        return STATUS_OK;
    uint64_t *counts;
    ALLOC_RAW(task, counts, partition->count * extender->width);
    result->counts = counts;
    TRY(base.counts ? extend_refinement(task, extender, partition, base.depth, base.counts, counts)
                    : extend_parts(task, extender, partition->parts, partition->count, counts));
    size_t rows = extender->counter->counted_rows;
    return rows < KEPT_FROM_ROWS * partition->count ? STATUS_OK
                                                    : extension_keep(task, cache, set, result);
}

/* The stretches' counts meet here. A cell gets its place when it is first seen. */
typedef struct {
    Scorer *scorer;
    const TermSet *set;
    Node newest;
    pthread_mutex_t mutex;
    uint32_t *places; /* by cell of the set's full table: its place plus one, or 0 */
    Partition *partition;
    uint64_t *counts;
} Meeting;

/* How far apart the states of each of `order` lie in the set's table. */
static void find_steps(const View *view, const TermSet *set, const Node *order, size_t *steps) {
    for (uint32_t i = 0; i < set->count; i++) {
        steps[i] = 1;
        for (uint32_t j = 0; j < set->count; j++)
            if (order[j] > order[i])
                steps[i] *= view->variables[order[j]].state_count;
    }
}

static void add_cell(Meeting *meeting, size_t cell, uint64_t total, const uint64_t *counts) {
    size_t width = meeting->scorer->extender.width;
    bool first = !meeting->places[cell];
    if (first)
        meeting->places[cell] = (uint32_t)++meeting->partition->count;
    size_t place = meeting->places[cell] - 1;
    meeting->partition->parts[place].count += total;
    for (size_t count = meeting->set->count, i = count; first && i-- > 0;) {
        size_t states = meeting->scorer->view->variables[meeting->set->nodes[i]].state_count;
        meeting->partition->states[place * count + i] = (uint8_t)(cell % states);
        cell /= states;
    }
    if (first)
        memcpy(meeting->counts + place * width, counts, width * sizeof *counts);
    else
        counts_add(meeting->counts + place * width, counts, width);
}

static Status add_stretch(Task *task, void *context, size_t index) {
    Meeting *meeting = context;
    Scorer *scorer = meeting->scorer;
    const TermSet *set = meeting->set;
    Partition partition;
    Extension own;
    TRY(count_rows(task, scorer, &scorer->stretches.items[index], set, meeting->newest, &partition,
                   &own));
    size_t *steps;
    ALLOC_RAW(task, steps, set->count);
    find_steps(scorer->view, set, own.order, steps);
    pthread_mutex_lock(&meeting->mutex);
    for (size_t part = 0; part < partition.count; part++) {
        size_t cell = 0;
        for (uint32_t i = 0; i < set->count; i++)
            cell += steps[i] * partition.states[part * set->count + i];
        add_cell(meeting, cell, partition.parts[part].count,
                 own.counts + part * scorer->extender.width);
    }
    pthread_mutex_unlock(&meeting->mutex);
    return STATUS_OK;
}

Status extension_count(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                       Partition *partition, const Node **order, const uint64_t **counts) {
    size_t width = scorer->extender.width;
    double size = table_size(scorer->view, set->nodes, set->count);
    if (!scorer->stretches.count || size * (double)width > EXTENSION_MOST_COUNTS) {
        Extension whole;
        TRY(count_rows(task, scorer, &scorer->extender, set, newest, partition, &whole));
        *order = whole.order;
        *counts = whole.counts;
        return STATUS_OK;
    }
    Meeting meeting = {scorer, set, newest, PTHREAD_MUTEX_INITIALIZER, .partition = partition};
    *partition = (Partition){0};
    ALLOC(task, partition->parts, (size_t)size);
    ALLOC(task, meeting.places, (size_t)size);
    ALLOC_RAW(task, meeting.counts, (size_t)size * width);
    ALLOC_RAW(task, partition->states, (size_t)size * set->count);
    *order = set->nodes;
    *counts = meeting.counts;
    return task_parallel(task, scorer->stretches.count, add_stretch, &meeting);
}
