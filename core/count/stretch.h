/* A long table as several short ones. Counting one stretch of rows at a time keeps its masks and
 * bands in the cache, and lets threads share the counting of a single set. */
#pragma once

#include "core/count/extension.h"

typedef struct {
    Extender *items; /* each with a counter and a view of its own, which point into the whole's */
    size_t count;    /* 0 where the table is short */
} Stretches;

/* Their number suits the task's threads. O(variables + states) each, and O(rows) with weights. */
Status stretches_new(Task *task, const Extender *whole, Stretches *stretches);

/* As count_table on the whole, in parallel. There must be stretches. */
Status stretches_count(Task *task, const Stretches *stretches, const Node *nodes, size_t count,
                       const RowFilter *filter, uint64_t **table);
