/* The best of all plans that ask only the questions of a shortlist, by backward induction. */
#pragma once

#include "core/policy/shortlist.h"

/* It stops on a tie, and otherwise prefers the earlier topic. O(states × topics), after
 * lattice_make; it leaves nothing in the arena. */
Status exact_plan(Task *task, const Focus *focus, const Shortlist *shortlist, Plan *plan);
