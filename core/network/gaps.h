/* Missing cells that share a table depend on each other, and given the rest of their row on no
 * other. Such a cluster, with the states around it, is a gap: a small inference of its own. Few
 * gaps are distinct, and those with the same missing variables can share a junction tree. */
#pragma once

#include "core/network/excerpt.h"

typedef struct Gap {
    const struct Gap *next; /* in its group */
    uint32_t *rows, count;  /* those that have it */
} Gap;

/* Gaps that differ only in the states around them. */
typedef struct {
    Node root;     /* the lowest of the missing variables */
    size_t number; /* among the groups of that root */
    Part part;     /* the unknown variables are in a fair order to sum them out in */
    const Gap *gaps;
    size_t count;
    uint32_t *scratch; /* for excerpt_init */
} GapGroup;

/* The view has the network's variables and states. Both are borrowed. A variable of one state is
 * never missing, and a row lacks the table of a variable that it set by intervention. */
typedef struct GapFinder GapFinder;

/* It serves one loop of the task's threads at a time. O(sum of the families' squares). */
Status gap_finder_new(Task *task, const Network *network, const View *view, GapFinder **result);

/* What it allocates in the worker's arena lasts for that call. */
typedef Status GapVisitor(Task *worker, void *context, const GapGroup *group);

/* Visits each group of gaps in the rows that have weight. Roots run in parallel, and one root's
 * groups in turn. O(cells + missing cells × their Markov blankets). */
Status gaps_visit(Task *task, const GapFinder *finder, GapVisitor *visit, void *context);

/* All the gaps of one row together. */
Status gaps_of_row(Task *worker, const GapFinder *finder, size_t row, Excerpt *excerpt);
