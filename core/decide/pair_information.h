/* Pairs of variables by their mutual information in the tallied rows: the order of `ranked`
 * questions, and the input of the first paper's walk. */
#pragma once

#include "core/decide/candidates.h"
#include "core/decide/tally.h"
#include "core/policy/walk.h"

enum {
    WALK_MAX_VARIABLES = 500 /* for a walk, which tallies every pair */
};

/* The set's disputed pairs by falling information, and by name on ties. `columns` gives the
 * tallies' variable for each node. O(cells of their tables), once the tallies are up to date. */
Status information_rank_disputed(Task *task, const CandidateSet *set, const Node *columns,
                                 Tallies *tallies, uint32_t **ranking);

/* Every pair of the tallies' variables, in order of their names, and what a walk needs of each but
 * its cost, with the fewest rows behind any. LIMIT past WALK_MAX_VARIABLES. O(variables²). */
Status information_walk_pairs(Task *task, const CandidateSet *set, Tallies *tallies,
                              EdgeList *pairs, WalkPair **walk_pairs, uint64_t *fewest_rows);
