/* Rows split by the states of some variables. A large part is a mask, and splits by AND; once it
 * is small it becomes a list, and splits by sorting. Only cells that occur are ever visited. */
#pragma once

#include "core/count/index.h"

typedef struct {
    size_t count;
    Part *parts;     /* the cells that occur, in the order of the variables' table */
    uint8_t *states; /* one for each variable, for each part in turn */
    size_t width;    /* how many variables */
} Partition;

typedef enum {
    KEEP_ROWS,
    KEEP_COUNTS, /* only each part's `count` is set */
} PartitionKeeps;

/* O(rows * count) at worst, and O(cells * rows / 256) while cells are few. */
Status partition_new(Task *task, const Counter *counter, const Node *nodes, size_t count,
                     const RowFilter *filter, PartitionKeeps keeps, Partition *partition);
