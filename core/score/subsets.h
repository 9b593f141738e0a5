/* The terms of many subsets of a few variables at once. Each table is made from a larger one, never
 * from the rows again, so a subset costs about as much as it has cells that occur. */
#pragma once

#include "core/score/scorer.h"

/* A subset is a mask: bit v stands for variable v. */
typedef struct {
    bool (*wanted)(const void *context, uint32_t subset); /* true of a wanted set's subsets too */
    const void *context;
    Node observed; /* rows that set it by intervention are left out; or NODE_NONE */

    /* terms[i][subset] is to hold T with child_states[i] in its TermShape. */
    size_t kinds;
    const uint32_t *child_states;
    Score **terms;
} SubsetTerms;

/* Fills in the wanted terms. The view has fewer than 32 variables, and the rule has a form.
 * Parallel; O(wanted subsets * distinct rows) at worst. */
Status subset_terms_fill(Task *task, Scorer *scorer, const SubsetTerms *request);
