/* Views made of another's rows. They borrow its names and states. */
#pragma once

#include "core/table/view.h"

enum {
    MERGED_FROM_COPIES = 5 /* from here, weights are counted faster than copies */
};

/* These rows, in this order, with `weights` (NULL: once each), which it borrows. Parallel;
 * O(count * variables). */
Status view_pick_rows(Task *task, const View *view, const uint32_t *rows, const uint64_t *weights,
                      size_t count, View *picked);

/* The number of each of `rows` rows, as often as `counts` says. Those add up to `total`. */
Status rows_repeat(Task *task, const uint64_t *counts, size_t rows, uint64_t total,
                   const uint32_t **repeated);

/* Each distinct row once, in byte order of its cells, with the sum of its weights, which is above
 * 0. A missing cell or an intervention makes a row distinct. So what is done with the result cannot
 * depend on the order of rows, nor on whether they came repeated or weighted. O(cells). */
Status view_distinct(Task *task, const View *view, View *distinct);

/* The distinct rows where they are few enough to be quicker to count, else the view as it is. */
Status view_merge_repeats(Task *task, const View *view, View *merged);

/* The result of view_distinct with lower weights, which add up to about `total`. Each row's share
 * is rounded up or down at random, perhaps to 0. O(distinct rows). */
Status view_lighten(Task *task, const View *distinct, uint64_t total, View *light);

/* The same sample as rows without weights. O(distinct rows + its cells). */
Status view_thin(Task *task, const View *distinct, uint64_t rows, View *thin);
