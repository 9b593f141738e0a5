/* The counts behind terms_extended, kept so that a larger set can subtract from them. */
#pragma once

#include "core/score/terms.h"

typedef struct {
    const Node *order; /* in which the set's variables split the rows */
    uint32_t depth;    /* how many they are */
    size_t cells;
    const uint64_t *counts; /* the extender's, for each cell; NULL: nothing was found */
} Extension;

/* The counts of the set itself, of the set less one variable (`newest` is tried first), or of one
 * of its variables, whichever is found first. They are in the task's arena. */
Status extension_recall(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                        Extension *found);

Status extension_keep(Task *task, Scorer *scorer, const TermSet *set, const Extension *extension);
