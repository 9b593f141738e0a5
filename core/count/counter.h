/* From rows to 64-bit counts. A row counts as often as its weight, and never in a table of which
 * it lacks a cell. Results live in the task's arena. */
#pragma once

#include "core/graph/graph.h"
#include "core/table/view.h"

/* An index of a view, which it borrows. It never changes, so any threads may share it. */
typedef struct Counter Counter;

/* One bit vector for each state of each few-state variable. O(cells of the view), at about the
 * speed of copying them. */
Status counter_new(Task *task, const View *view, const Counter **counter);

/* An index of only these variables, numbered by their places in the set. It borrows the bit
 * vectors of the whole. O(nodes). */
Status counter_narrow(Task *task, const Counter *whole, const NodeSet *nodes,
                      const Counter **narrow);

const View *counter_view(const Counter *counter);

/* Further conditions on the rows that count. NULL and zero set none. */
typedef struct {
    NodeSet complete; /* none of these is missing */
    NodeSet observed; /* none of these was set by intervention */
} RowFilter;

/* The size of the full table of these variables. It is a double, since it can pass 2^64. */
double table_size(const View *view, const Node *nodes, size_t count);

/* The full table of distinct `nodes`, in which the last one's state runs fastest. One that is too
 * large is refused, with its size, before any allocation. O(rows * count + size) at worst. */
Status count_table(Task *task, const Counter *counter, const Node *nodes, size_t count,
                   const RowFilter *filter, uint64_t **table);

/* The cells of a table that occur, in the table's order. */
typedef struct {
    size_t count;
    uint64_t *counts; /* each above 0 */
    uint8_t *states;  /* a cell's states, one for each variable, then the next cell's */
    uint64_t total;
} Cells;

/* As count_table, for tables of any size. O(rows * count) at worst. */
Status count_cells(Task *task, const Counter *counter, const Node *nodes, size_t count,
                   const RowFilter *filter, Cells *cells);
