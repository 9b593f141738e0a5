/* Samples with replacement from a view's rows, each as large as the view. */
#pragma once

#include "core/base/random.h"
#include "core/table/view.h"

/* A view's distinct rows in byte order, weighted by how often each occurs. So no resample depends
 * on the order of rows, nor on whether they came repeated or weighted. */
typedef struct {
    View distinct;
    const uint32_t *owners; /* each row, as often as it occurs; NULL where that would be long */
} RowPool;

/* The pool borrows the view's names and states. O(cells + rows log rows). */
Status row_pool_init(Task *task, RowPool *pool, const View *view);

/* O(cells of the distinct rows), whatever their weights. */
Status row_pool_draw(Task *task, const RowPool *pool, Random *random, View *resample);

/* The view with each distinct row once, weighted, where that is quicker to count; else as it is. */
Status view_merge_repeats(Task *task, const View *view, View *merged);
