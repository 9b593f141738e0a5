/* The counts behind terms_extended, by the cheapest route that the caches allow. */
#pragma once

#include "core/score/terms.h"

/* The most counts that are held at once for one set. */
enum {
    EXTENSION_MOST_COUNTS = 1 << 17
};

/* The set's cells that occur, in any order, and the extender's counts for each. Where those would
 * be too many, `counts` is NULL and the parts hold their rows, to be counted a few at a time.
 * The partition's states are those of the variables in `*order`. */
Status extension_count(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                       Partition *partition, const Node **order, const uint64_t **counts);
