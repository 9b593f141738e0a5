#include "core/learn/resample.h"

#include "core/base/distributions.h"
#include "core/count/distinct.h"

enum {
    /* Up to this mean weight, drawing row by row beats one binomial for each distinct row. */
    DRAW_SINGLY_UP_TO = 16,
    /* Up to this mean weight, counting repeated rows beats counting weighted ones. */
    REPEAT_UP_TO = 5,
};

Status row_pool_init(Task *task, RowPool *pool, const View *view) {
    *pool = (RowPool){0};
    TRY(view_distinct(task, view, &pool->distinct));
    size_t rows = pool->distinct.rows;
    if (view->total > DRAW_SINGLY_UP_TO * rows)
        return STATUS_OK;
    return rows_repeat(task, pool->distinct.weights, rows, view->total, &pool->owners);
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
        TRY(rows_repeat(task, counts, view->rows, view->total, &repeated));
        return view_pick_rows(task, view, repeated, NULL, view->total, resample);
    }
    uint32_t *rows;
    ALLOC_RAW(task, rows, view->rows);
    size_t drawn = 0;
    for (uint32_t row = 0; row < view->rows; row++) {
        rows[drawn] = row;
        counts[drawn] = counts[row];
        drawn += counts[row] > 0;
    }
    return view_pick_rows(task, view, rows, counts, drawn, resample);
}
