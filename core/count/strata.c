#include "core/count/strata.h"

#include "core/count/partition.h"

struct Strata {
    const Counter *counter;
    Partition partition;
    bool whole; /* the one stratum is all the rows */
};

/* One call of strata_cross. */
typedef struct {
    const Counter *counter;
    Node x;
    const Node *ys;
    size_t count;
    Contingency *tables;
    uint64_t *mask;
    bool whole;
} Crossing;

Status strata_new(Task *task, const Counter *counter, const Node *given, size_t count,
                  const RowFilter *filter, const Strata **strata) {
    Strata *made;
    ALLOC(task, made, 1);
    made->counter = counter;
    made->whole = !count && !filter;
    *strata = made;
    return partition_new(task, counter, given, count, filter, KEEP_ROWS, &made->partition);
}

static uint64_t *counts_at(const Contingency *table, size_t stratum, uint32_t x_state) {
    return table->counts + (stratum * table->x_states + x_state) * table->y_states;
}

static void cross_rows(const Crossing *crossing, size_t which, size_t stratum, const uint32_t *rows,
                       size_t size) {
    const View *view = crossing->counter->view;
    const Variable *x = &view->variables[crossing->x];
    const Variable *y = &view->variables[crossing->ys[which]];
    uint64_t *restrict counts = counts_at(&crossing->tables[which], stratum, 0);
    size_t y_states = y->state_count;
    if (!x->missing && !y->missing && !view->weights) {
        for (size_t i = 0; i < size; i++)
            counts[x->cells[rows[i]] * y_states + y->cells[rows[i]]]++;
        return;
    }
    for (size_t i = 0; i < size; i++)
        if (x->cells[rows[i]] != VIEW_MISSING && y->cells[rows[i]] != VIEW_MISSING)
            counts[x->cells[rows[i]] * y_states + y->cells[rows[i]]] += view_weight(view, rows[i]);
}

/* Whole columns need no list of rows. */
static Status cross_columns(Task *task, const Crossing *crossing, size_t which) {
    const Contingency *table = &crossing->tables[which];
    Node pair[] = {crossing->x, crossing->ys[which]};
    uint64_t *counts;
    ArenaMark mark = arena_mark(task->arena);
    TRY(count_table(task, crossing->counter, pair, 2, NULL, &counts));
    counts_add(table->counts, counts, (size_t)table->x_states * table->y_states);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static bool is_indexed(const Crossing *crossing, Node node) {
    return crossing->counter->variables[node].states != NULL;
}

static void cross_mask(const Crossing *crossing, size_t stratum, const Part *whole) {
    const Counter *counter = crossing->counter;
    uint32_t states = counter->view->variables[crossing->x].state_count;
    size_t left = whole->size;
    for (uint32_t state = 0; state < states && left > 0; state++) {
        Part part = {.mask = crossing->mask};
        part.size =
            counter->kernels->meet(whole->mask, counter->variables[crossing->x].states[state],
                                   counter->words, crossing->mask);
        if (!part.size)
            continue;
        left -= part.size;
        part.count = mask_weigh(counter, part.mask, part.size);
        for (size_t i = 0; i < crossing->count; i++)
            if (is_indexed(crossing, crossing->ys[i]))
                mask_count_states(counter, &part, crossing->ys[i],
                                  counts_at(&crossing->tables[i], stratum, state));
    }
}

static Status cross_stratum(Task *task, const Crossing *crossing, size_t stratum,
                            const Part *part) {
    bool by_mask = part->mask && is_indexed(crossing, crossing->x);
    if (by_mask)
        cross_mask(crossing, stratum, part);
    const uint32_t *rows = NULL;
    for (size_t i = 0; i < crossing->count; i++) {
        if (by_mask && is_indexed(crossing, crossing->ys[i]))
            continue;
        if (crossing->whole) {
            TRY(cross_columns(task, crossing, i));
            continue;
        }
        if (!rows)
            TRY(part_rows(task, crossing->counter, part, &rows));
        cross_rows(crossing, i, stratum, rows, part->size);
    }
    return STATUS_OK;
}

Status strata_cross(Task *task, const Strata *strata, Node x, const Node *ys, size_t count,
                    Contingency *tables) {
    const Variable *variables = strata->counter->view->variables;
    const Partition *partition = &strata->partition;
    size_t cells = 0;
    for (size_t i = 0; i < count; i++) {
        tables[i] =
            (Contingency){partition->count, variables[x].state_count, variables[ys[i]].state_count};
        cells += partition->count * tables[i].x_states * tables[i].y_states;
    }
    uint64_t *counts;
    TRY(task_afford(task, (double)cells * sizeof *counts, "The tables of a test of independence"));
    ALLOC(task, counts, cells);
    for (size_t i = 0; i < count; i++) {
        tables[i].counts = counts;
        counts = counts_at(&tables[i], partition->count, 0);
    }
    ArenaMark mark = arena_mark(task->arena);
    Crossing crossing = {strata->counter, x, ys, count, tables};
    ALLOC_RAW(task, crossing.mask, strata->counter->words);
    crossing.whole = strata->whole;
    for (size_t stratum = 0; stratum < partition->count; stratum++)
        TRY(cross_stratum(task, &crossing, stratum, &partition->parts[stratum]));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
