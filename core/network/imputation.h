/* Fills the missing cells of rows with draws from a network, each given the rest of its row. */
#pragma once

#include "core/network/network.h"

/* A heavy row can be filled in as many ways as it has weight. Where those would far outnumber the
 * rows, this lowers the weights to those of a sample for which they do not. O(cells). */
Status view_make_fillable(Task *task, View *distinct);

/* `distinct` is from view_distinct, perhaps with some weights set to 0, and has the network's
 * variables and states. No table may hold a zero. A light row is filled once for each unit of its
 * weight, and a heavy one's weight is shared among its completions in proportion. The result has
 * weights only where they make it quicker to count. Parallel; O(cells + the gaps' trees). */
Status network_impute(Task *task, const Network *network, const View *distinct, uint64_t seed,
                      View *completed);
