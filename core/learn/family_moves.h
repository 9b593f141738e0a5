/* The families that a search meets, each scored once, with its most promising changes. */
#pragma once

#include "core/base/interner.h"
#include "core/learn/objective.h"

/* Takes a parent away, gives one, or both. NODE_NONE stands for neither. */
typedef struct {
    Score gain;
    Node child, removed, added;
    bool reverses; /* the removed parent gets the child as its parent */
} Move;

typedef LIST(Move) MoveList;

typedef struct {
    Node child;
    NodeSet parents;
    Score score;   /* bonuses included */
    uint64_t hash; /* class_family_hash */
    bool explored;
    MoveList moves; /* once explored: best first, and admitted but for cycles */
} Family;

typedef struct {
    const Objective *objective;
    uint32_t moves_kept;
    Interner keys;
    LIST(Family) list;
    NodeSet key; /* scratch */
} Families;

/* The family's place in the list, where it is put if it is new. The list may move. */
Status families_find(Task *task, Families *families, Node child, const NodeSet *parents,
                     uint32_t *number);

/* As families_find, for a family with one parent removed, one added, or both. */
Status families_find_changed(Task *task, Families *families, uint32_t from, Node removed,
                             Node added, uint32_t *number);

/* Lists the moves of those of the `count` families that have none yet, in parallel. */
Status families_explore(Task *task, Families *families, const uint32_t *numbers, size_t count);

/* For qsort: best first, and then by the nodes. */
int move_compare(const void *first, const void *second);
