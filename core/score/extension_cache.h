/* The counts behind terms_extended, kept so that a larger set can subtract from them. */
#pragma once

#include "core/score/terms.h"

typedef struct {
    const Node *order; /* in which the set's variables split the rows */
    uint32_t depth;    /* how many they are */
    size_t cells;
    const uint64_t *counts; /* the extender's, for each cell; NULL: nothing was found */
} Extension;

/* Counts are kept apart for each extender: the whole table's, and each stretch's. */
typedef struct {
    Memo *memo;
    const Extender *extender;
} ExtensionCache;

Status extension_keep(Task *task, ExtensionCache cache, const TermSet *set,
                      const Extension *extension);

/* A copy in the task's arena. Leaves `found` as it is, if the set's counts are not kept. */
Status extension_recall(Task *task, ExtensionCache cache, const TermSet *set, Extension *found);

/* The same for the set less one variable (`newest` is tried first), or else for one variable. */
Status extension_recall_subset(Task *task, ExtensionCache cache, const TermSet *set, Node newest,
                               Extension *found);
