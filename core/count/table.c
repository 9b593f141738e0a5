/* Whole tables: from bit vectors while cells are few, by a histogram over rows while the full
 * table is no larger than the rows, and from the cells that occur after that. */
#include "core/count/partition.h"

#include <string.h>

enum {
    HISTOGRAM_FROM_CELLS = 160,
    HISTOGRAM_BLOCK_ROWS = 1024,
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

/* Each row's place in the table, which means nothing where the row lacks a cell. */
static void locate_rows(const View *view, const Node *nodes, size_t count, size_t first,
                        size_t rows, uint32_t *restrict places) {
    memset(places, 0, rows * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        const Variable *variable = &view->variables[nodes[i]];
        const uint8_t *cells = variable->cells + first;
        uint32_t states = variable->state_count;
        for (size_t row = 0; row < rows; row++)
            places[row] = places[row] * states + cells[row];
    }
}

static void add_rows(const View *view, const uint64_t *mask, size_t first, size_t rows,
                     const uint32_t *places, uint64_t *table) {
    for (size_t start = 0; start < rows; start += 64) {
        uint64_t word = mask[(first + start) / 64];
        if (word == UINT64_MAX && !view->weights) {
            for (size_t row = start; row < start + 64; row++)
                table[places[row]]++;
            continue;
        }
        for (; word; word &= word - 1) {
            size_t row = start + (size_t)__builtin_ctzll(word);
            table[places[row]] += view_weight(view, first + row);
        }
    }
}

static Status fill_by_histogram(Task *task, const Counter *counter, const Node *nodes, size_t count,
                                const RowFilter *filter, uint64_t *table) {
    const View *view = counter->view;
    Part all;
    TRY(counter_select(task, counter, nodes, count, filter, &all));
    for (size_t first = 0; first < view->rows; first += HISTOGRAM_BLOCK_ROWS) {
        size_t left = view->rows - first;
        size_t rows = left < HISTOGRAM_BLOCK_ROWS ? left : HISTOGRAM_BLOCK_ROWS;
        uint32_t places[HISTOGRAM_BLOCK_ROWS];
        locate_rows(view, nodes, count, first, rows, places);
        add_rows(view, all.mask, first, rows, places, table);
    }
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
    ALLOC(task, *table, (size_t)size);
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
