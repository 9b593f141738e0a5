/* The heaviest forest of directed edges in which no node has two parents. */
#pragma once

#include "core/base/names.h"

#define BRANCHING_NO_EDGE INT64_MIN

/* weights[child * (count + 1) + parent] is an edge's weight, within +-2^60, or BRANCHING_NO_EDGE.
 * Parent `count` stands for having none. Some forest must exist. The weights are used up.
 * Sets parents[child], to NODE_NONE for a root. Edmonds' algorithm, O(count^2). */
Status branching_find(Task *task, uint32_t count, int64_t *weights, Node *parents);
