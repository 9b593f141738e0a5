/* The score of every parent set of every variable, for problems small enough to list them. */
#pragma once

#include "core/learn/objective.h"

enum {
    PARENT_SETS_MAX_VARIABLES = 26
};

typedef struct {
    Score score;      /* bonuses included */
    uint32_t members; /* bit u: u is a parent */
} ParentSet;

/* Best first; of equals, the lower `members` first. */
typedef LIST(ParentSet) ParentSets;

/* (*sets)[child] lists the parent sets that the knowledge admits, but for those that score `margin`
 * or more below an admitted subset of theirs. So a margin of 0 keeps what one best DAG needs, any
 * other keeps every DAG that is less than `margin` below the best, and INFINITY keeps all.
 * Too many variables, or too much memory, is refused at once. Parallel;
 * O(2^n * (n^2 + distinct rows)) at worst. */
Status parent_sets_list(Task *task, const Objective *objective, double margin, ParentSets **sets);

/* The refusal of too many variables, for a caller that has work to do before the list. */
Status parent_sets_admit(Task *task, uint32_t variables);
