#include "core/learn/resample.h"

#include <stdlib.h>

#include "core/base/bits.h"
#include "core/base/distributions.h"
#include "core/base/interner.h"

enum {
    /* Up to this mean weight, drawing row by row beats one binomial for each distinct row. */
    DRAW_SINGLY_UP_TO = 16,
    /* Up to this mean weight, counting repeated rows beats counting weighted ones. */
    REPEAT_UP_TO = 5,
};

static Status pick_variable(Task *task, const Variable *from, const uint32_t *restrict rows,
                            size_t count, Variable *picked) {
    uint8_t *cells;
    ALLOC_RAW(task, cells, count);
    const uint8_t *source = from->cells;
    for (size_t i = 0; i < count; i++)
        cells[i] = source[rows[i]];
    *picked = (Variable){from->state_count, from->states, from->cuts, cells};
    for (size_t i = 0; from->missing && i < count; i++)
        picked->missing += cells[i] == VIEW_MISSING;
    if (!from->intervened)
        return STATUS_OK;
    uint64_t *intervened;
    ALLOC(task, intervened, bit_words(count));
    for (size_t i = 0; i < count; i++)
        intervened[i / 64] |= (uint64_t)variable_intervened(from, rows[i]) << (i % 64);
    picked->intervened = intervened;
    return STATUS_OK;
}

/* A view of these rows, whose weights (NULL: once) have the same sum as the view's. */
static Status pick_rows(Task *task, const View *view, const uint32_t *rows, const uint64_t *weights,
                        size_t count, View *picked) {
    Variable *variables;
    ALLOC_RAW(task, variables, view->names.count);
    for (Node node = 0; node < view->names.count; node++)
        TRY(pick_variable(task, &view->variables[node], rows, count, &variables[node]));
    *picked = (View){view->names, variables, count, weights, view->total};
    return STATUS_OK;
}

typedef struct {
    Bytes content;
    uint32_t row; /* one that has it */
    uint64_t weight;
} DistinctRow;
typedef LIST(DistinctRow) DistinctRows;

static int compare_content(const void *a, const void *b) {
    const DistinctRow *first = a;
    const DistinctRow *second = b;
    return memcmp(first->content.data, second->content.data, first->content.size);
}

/* Sorting is the longest step before a search of a long table can start. */
static Status sort_half(Task *task, void *context, size_t half) {
    (void)task;
    DistinctRows *rows = context;
    size_t middle = rows->count / 2;
    qsort(rows->items + half * middle, half ? rows->count - middle : middle, sizeof *rows->items,
          compare_content);
    return STATUS_OK;
}

static Status sort_distinct(Task *task, DistinctRows *rows) {
    DistinctRow *merged;
    ALLOC_RAW(task, merged, rows->count);
    TRY(task_parallel(task, 2, sort_half, rows));
    const DistinctRow *end = rows->items + rows->count, *middle = rows->items + rows->count / 2;
    const DistinctRow *left = rows->items, *right = middle;
    for (size_t i = 0; i < rows->count; i++)
        merged[i] = right == end || (left < middle && compare_content(left, right) < 0) ? *left++
                                                                                        : *right++;
    *rows = (DistinctRows){merged, rows->count, rows->count};
    return STATUS_OK;
}

/* The row's cells, and a mark after each that could have been set by intervention. */
static Bytes spell_row(const View *view, size_t row, char *buffer) {
    size_t size = 0;
    for (Node node = 0; node < view->names.count; node++) {
        const Variable *variable = &view->variables[node];
        buffer[size++] = (char)variable->cells[row];
        if (variable->intervened)
            buffer[size++] = (char)variable_intervened(variable, row);
    }
    return (Bytes){buffer, size};
}

/* It gives up once it has found more than `most`. */
static Status find_distinct(Task *task, const View *view, size_t most, DistinctRows *distinct) {
    Interner contents = {0};
    char *buffer;
    ALLOC_RAW(task, buffer, 2 * (size_t)view->names.count);
    RESERVE(task, distinct, 0);
    for (size_t row = 0; row < view->rows; row++) {
        if (distinct->count > most)
            return STATUS_OK;
        if (!view_weight(view, row))
            continue;
        uint32_t number;
        TRY(interner_add(task, &contents, spell_row(view, row, buffer), &number));
        if (number == distinct->count)
            PUSH(task, distinct, (DistinctRow){contents.keys.items[number], (uint32_t)row});
        distinct->items[number].weight += view_weight(view, row);
        TRY(task_poll(task));
    }
    return sort_distinct(task, distinct);
}

static Status keep_distinct(Task *task, const View *view, const DistinctRows *distinct,
                            View *kept) {
    uint32_t *rows;
    uint64_t *weights;
    ALLOC_RAW(task, rows, distinct->count);
    ALLOC_RAW(task, weights, distinct->count);
    for (size_t i = 0; i < distinct->count; i++) {
        rows[i] = distinct->items[i].row;
        weights[i] = distinct->items[i].weight;
    }
    return pick_rows(task, view, rows, weights, distinct->count, kept);
}

Status view_merge_repeats(Task *task, const View *view, View *merged) {
    SCOPED_ARENA scratch = {0};
    Task finder = task_using(task, &scratch);
    DistinctRows distinct = {0};
    size_t most = view->rows / REPEAT_UP_TO;
    *merged = *view;
    TRY(find_distinct(&finder, view, most, &distinct));
    return distinct.count && distinct.count <= most ? keep_distinct(task, view, &distinct, merged)
                                                    : STATUS_OK;
}

/* Each of the view's rows, as many times as `counts` says. They add up to the view's total. */
static Status repeat_rows(Task *task, const View *view, const uint64_t *counts,
                          const uint32_t **repeated) {
    enum {
        AT_ONCE = 4 /* written whatever the count, to spare a branch that is hard to predict */
    };
    uint32_t *rows;
    ALLOC_RAW(task, rows, view->total + AT_ONCE);
    *repeated = rows;
    for (uint32_t row = 0; row < view->rows; rows += counts[row++]) {
        for (unsigned i = 0; i < AT_ONCE; i++)
            rows[i] = row;
        for (uint64_t i = AT_ONCE; i < counts[row]; i++)
            rows[i] = row;
    }
    return STATUS_OK;
}

Status row_pool_init(Task *task, RowPool *pool, const View *view) {
    *pool = (RowPool){0};
    Arena scratch = {0};
    Task finder = task_using(task, &scratch);
    DistinctRows distinct = {0};
    Status status = find_distinct(&finder, view, SIZE_MAX, &distinct);
    if (status == STATUS_OK)
        status = keep_distinct(task, view, &distinct, &pool->distinct);
    arena_free(&scratch);
    if (status != STATUS_OK || view->total > DRAW_SINGLY_UP_TO * distinct.count)
        return status;
    return repeat_rows(task, &pool->distinct, pool->distinct.weights, &pool->owners);
}

static void draw_counts(const RowPool *pool, Random *random, uint64_t *restrict counts) {
    const View *view = &pool->distinct;
    if (pool->owners) {
        for (uint64_t i = 0; i < view->total; i++)
            counts[pool->owners[random_below(random, view->total)]]++;
        return;
    }
    uint64_t draws = view->total;
    uint64_t weight = view->total;
    for (size_t row = 0; row < view->rows; row++) {
        counts[row] = random_binomial(random, draws, (double)view->weights[row] / (double)weight);
        draws -= counts[row];
        weight -= view->weights[row];
    }
}

Status row_pool_draw(Task *task, const RowPool *pool, Random *random, View *resample) {
    const View *view = &pool->distinct;
    uint64_t *counts;
    ALLOC(task, counts, view->rows);
    draw_counts(pool, random, counts);
    if (view->total <= REPEAT_UP_TO * view->rows) {
        const uint32_t *repeated;
        TRY(repeat_rows(task, view, counts, &repeated));
        return pick_rows(task, view, repeated, NULL, view->total, resample);
    }
    uint32_t *rows;
    ALLOC_RAW(task, rows, view->rows);
    size_t drawn = 0;
    for (uint32_t row = 0; row < view->rows; row++) {
        rows[drawn] = row;
        counts[drawn] = counts[row];
        drawn += counts[row] > 0;
    }
    return pick_rows(task, view, rows, counts, drawn, resample);
}
