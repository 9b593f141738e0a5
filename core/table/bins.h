/* Cutting numbers into bins of about equal weight, at round cut points. */
#pragma once

#include "core/table/treatment.h"

typedef struct {
    double value;
    uint64_t weight;
} Point;

/* Sorts the points and merges equal values. `count` becomes how many are left. O(points). */
Status points_sort(Task *task, Point *points, size_t *count);

/* At most `bins` bins over sorted points, none of them empty. Each cut is the roundest number
 * near its quantile: within a twelfth of a bin's weight. O(points). */
Status bins_choose(Task *task, const Point *points, size_t count, uint32_t bins, Cuts *cuts);

/* Whether bins_choose is certain to give the same cuts after points of this much weight in all have
 * come or gone. O(points). */
bool bins_are_firm(const Point *points, size_t count, uint32_t bins, Cuts cuts, uint64_t weight);

/* "<30", "30 to <45" and ">=45". */
Status bins_label(Task *task, Cuts cuts, Words *labels);
