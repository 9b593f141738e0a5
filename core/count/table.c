/* Whole tables: from bit vectors while cells are few, by a histogram over rows while the full
 * table is no larger than the rows, and from the cells that occur after that. */
#include "core/count/partition.h"

#include <string.h>

enum {
    HISTOGRAM_FROM_CELLS = 160,
    HISTOGRAM_BLOCK_ROWS = 1024,
    HISTOGRAM_COPIES = 4,
    ROWS_WORTH_COPIES = 8, /* for each cell */
};

/* 2 GiB of counts, whatever the memory limit. */
static const double MAX_TABLE_CELLS = 1 << 28;

double table_size(const View *view, const Node *nodes, size_t count) {
    double size = 1;
    for (size_t i = 0; i < count; i++) {
        if (!view->variables[nodes[i]].state_count)
            return 0;
        size *= view->variables[nodes[i]].state_count;
    }
    return size;
}

static bool histogram_wins(const Counter *counter, const Node *nodes, size_t count, double size) {
    if (size == 0 || size > MAX_TABLE_CELLS || size > 2 * (double)counter->view->rows)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!counter->variables[nodes[i]].states)
            return true;
    return size * (1 + counter->weight_bit_count) >= HISTOGRAM_FROM_CELLS;
}

/* A histogram in the making. Rows that do not count go to one more place, past the table's end. */
typedef struct {
    const Counter *counter;
    const uint64_t *mask;
    Digits digits;

    /* Adding to the same count twice in a row stalls, so rows take turns among copies. */
    uint64_t *counts;
    size_t copy_step; /* 0: the copies are one */
} Histogram;

static inline __attribute__((always_inline)) void add_places(const Histogram *histogram,
                                                             const uint32_t *places,
                                                             const uint64_t *weights, size_t rows) {
    uint64_t *counts = histogram->counts;
    size_t step = histogram->copy_step, row = 0;
    for (; row + BATCH_ROWS <= rows; row += BATCH_ROWS) {
        uint32_t batch[BATCH_ROWS];
        UNROLL for (size_t i = 0; i < BATCH_ROWS; i++) batch[i] = places[row + i];
        UNROLL for (size_t i = 0; i < BATCH_ROWS; i++) {
            uint64_t *copy = counts + i % HISTOGRAM_COPIES * step;
            copy[batch[i]] += weights ? weights[row + i] : 1;
        }
    }
    for (; row < rows; row++)
        counts[places[row]] += weights ? weights[row] : 1;
}

static void add_block(const Histogram *histogram, size_t first) {
    const View *view = histogram->counter->view;
    size_t rows = MIN(view->rows - first, HISTOGRAM_BLOCK_ROWS);
    uint32_t places[HISTOGRAM_BLOCK_ROWS];
    mask_locate(histogram->counter, histogram->mask, &histogram->digits, first, rows, places);
    if (view->weights)
        add_places(histogram, places, view->weights + first, rows);
    else
        add_places(histogram, places, NULL, rows);
}

/* `table` has room for one more count. */
static Status fill_by_histogram(Task *task, const Counter *counter, const Node *nodes, size_t count,
                                const RowFilter *filter, uint64_t *table) {
    const View *view = counter->view;
    Part all;
    TRY(counter_select(task, counter, nodes, count, filter, &all));
    size_t size = (size_t)table_size(view, nodes, count);
    Digit *digits;
    ALLOC_RAW(task, digits, count);
    Histogram histogram = {counter, all.mask, {digits, count, (uint32_t)size}, table};
    for (size_t i = 0; i < count; i++)
        digits[i] = (Digit){view->variables[nodes[i]].cells, view->variables[nodes[i]].state_count};
    if (size * ROWS_WORTH_COPIES <= view->rows) {
        histogram.copy_step = size + 1;
        ALLOC(task, histogram.counts, HISTOGRAM_COPIES * histogram.copy_step);
    }
    for (size_t first = 0; first < view->rows; first += HISTOGRAM_BLOCK_ROWS)
        add_block(&histogram, first);
    for (size_t copy = 0; histogram.copy_step && copy < HISTOGRAM_COPIES; copy++)
        counts_add(table, histogram.counts + copy * histogram.copy_step, size);
    return task_poll(task);
}

static Status fill_by_partition(Task *task, const Counter *counter, const Node *nodes, size_t count,
                                const RowFilter *filter, uint64_t *table) {
    Partition partition;
    TRY(partition_new(task, counter, nodes, count, filter, KEEP_COUNTS, &partition));
    for (size_t cell = 0; cell < partition.count; cell++) {
        size_t place = 0;
        for (size_t i = 0; i < count; i++)
            place = place * counter->view->variables[nodes[i]].state_count +
                    partition.states[cell * count + i];
        table[place] = partition.parts[cell].count;
    }
    return STATUS_OK;
}

Status count_table(Task *task, const Counter *counter, const Node *nodes, size_t count,
                   const RowFilter *filter, uint64_t **table) {
    double size = table_size(counter->view, nodes, count);
    if (size > MAX_TABLE_CELLS)
        return FAIL(task, LIMIT,
                    "The table of \"%s\" and %zu other variables would have %.6g cells, and the "
                    "limit is %.0f. Use fewer parents, or fewer states.",
                    counter->view->names.items[nodes[count - 1]], count - 1, size, MAX_TABLE_CELLS);
    TRY(task_afford(task, size * sizeof **table, "A table of counts"));
    ALLOC(task, *table, (size_t)size + 1);
    ArenaMark mark = arena_mark(task->arena);
    TRY(histogram_wins(counter, nodes, count, size)
            ? fill_by_histogram(task, counter, nodes, count, filter, *table)
            : fill_by_partition(task, counter, nodes, count, filter, *table));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static Status cells_of_table(Task *task, const View *view, const Node *nodes, size_t count,
                             uint64_t *table, size_t size, Cells *cells) {
    size_t occupied = 0;
    for (size_t place = 0; place < size; place++)
        occupied += table[place] > 0;
    *cells = (Cells){.counts = table};
    uint8_t *states;
    ALLOC(task, states, count);
    ALLOC_RAW(task, cells->states, occupied * count);
    for (size_t place = 0; place < size; place++) {
        if (table[place]) {
            memcpy(cells->states + cells->count * count, states, count);
            cells->total += table[place];
            cells->counts[cells->count++] = table[place];
        }
        for (size_t i = count; i-- > 0 && ++states[i] == view->variables[nodes[i]].state_count;)
            states[i] = 0;
    }
    return STATUS_OK;
}

Status count_cells(Task *task, const Counter *counter, const Node *nodes, size_t count,
                   const RowFilter *filter, Cells *cells) {
    double size = table_size(counter->view, nodes, count);
    if (histogram_wins(counter, nodes, count, size)) {
        uint64_t *table;
        TRY(count_table(task, counter, nodes, count, filter, &table));
        return cells_of_table(task, counter->view, nodes, count, table, (size_t)size, cells);
    }
    size_t most = size < (double)counter->view->rows ? (size_t)size : counter->view->rows;
    *cells = (Cells){0};
    ALLOC_RAW(task, cells->counts, most);
    ALLOC_RAW(task, cells->states, most * count);
    ArenaMark mark = arena_mark(task->arena);
    Partition partition;
    TRY(partition_new(task, counter, nodes, count, filter, KEEP_COUNTS, &partition));
    memcpy(cells->states, partition.states, partition.count * count);
    for (; cells->count < partition.count; cells->count++)
        cells->total += cells->counts[cells->count] = partition.parts[cells->count].count;
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
