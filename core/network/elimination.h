/* The order in which variables are summed out, which decides the size of a junction tree. */
#pragma once

#include "core/network/part.h"

enum {
    CLIQUE_MAX_WIDTH = 48 /* a wider one has 2^48 cells or more */
};

/* Puts the part's unknown variables in a good order: the best of several greedy ones (least fill,
 * least weighted fill, smallest clique, then shaken copies of those). It tries again until it has
 * spent about the time of `runs` propagations through its best tree, or a fraction of a second.
 * The result depends on the arguments alone. Each try is O(n² / 64 + n width³). */
Status elimination_search(Task *task, const Network *network, const Part *part, double runs,
                          Node *order, double *tree_cells);

/* Compiles the junction tree of the whole network, in the form of its `ranks`. */
Status network_compile(Task *task, Network *network);
