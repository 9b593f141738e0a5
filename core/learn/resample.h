/* Samples with replacement from a view's rows, each as large as the view. */
#pragma once

#include "core/base/random.h"
#include "core/table/view.h"

/* Draws are from the distinct rows, so none depends on the order in which rows came. */
typedef struct {
    View distinct;
    const uint32_t *owners; /* each row, as often as it occurs; NULL where that would be long */
} RowPool;

/* The pool borrows the view's names and states. O(cells). */
Status row_pool_init(Task *task, RowPool *pool, const View *view);

/* O(cells of the distinct rows), whatever their weights. */
Status row_pool_draw(Task *task, const RowPool *pool, Random *random, View *resample);
