/* The families that a search has met. Each is scored once, and equal ones are one object. */
#pragma once

#include "core/learn/districts.h"
#include "core/learn/objective.h"

typedef struct Shelf Shelf;
typedef struct Steps Steps; /* in family_steps.h */

/* Where a family's new parents come from. Zero is from anywhere, one at a time. */
typedef struct {
    const EdgeList *pairs;      /* NULL, or by child: parents to try two at a time */
    const Districts *districts; /* NULL, or the candidates */
    bool peeks;                 /* also two at a time, where the first just fails to pay */
} ParentChoice;

/* Any threads may share one. It only remembers, so no result depends on what it holds. */
typedef struct {
    Objective objective;
    ParentChoice choice;
    uint32_t n;
    Shelf *shelves; /* by child */
    Arena *arenas;  /* by slot */
    unsigned slots;
} Families;

/* The lists of steps that lead from a family. A climb takes a step of the first kind that has one,
 * since each costs more to list than the one before. */
typedef enum {
    STEP_ADD,
    STEP_DROP,
    STEP_SWAP,
    STEP_NEAR, /* not for climbs: the best few of those kinds, whether they gain or lose */
    STEP_KINDS
} StepKind;

/* One child's parents. */
typedef struct Family {
    Score score; /* bonuses included */
    const Steps *_Atomic steps[STEP_KINDS];
    struct Family *next; /* in its bucket */
    uint64_t hash;       /* class_family_hash */
    uint64_t cost;       /* roughly the work of listing its steps, in cells */
    NodeSet parents;
    Node child;
    _Atomic uint64_t concerns[]; /* see family_concerns */
} Family;

/* The families live outside the task's arena, for use by the task and its workers only, so call
 * families_free. */
Status families_new(Task *task, const Objective *objective, ParentChoice choice,
                    Families **families);

/* Accepts NULL. */
void families_free(Families *families);

/* Not while workers use it. */
size_t families_bytes(const Families *families);

/* The same task with its results going where the families are. */
static inline Task families_keeper(const Task *task, Families *families) {
    return task_using(task, &families->arenas[task->slot]);
}

/* The family with just these parents. `score` is its score if the caller knows it, or else NULL. */
Status family_find(Task *task, Families *families, Node child, const NodeSet *parents,
                   const Score *score, Family **family);

/* Sets family[v], for each node, to its required parents and as many of those in the DAG as may
 * join them. */
Status families_of_dag(Task *task, Families *families, const Graph *dag, Family **family);

/* The DAG of one family for each node. O(n + e). */
Status families_to_dag(Task *task, const Families *families, Family *const *family, Graph *dag);

static inline bool family_has(const Family *family, Node parent) {
    for (size_t i = 0; i < family->parents.count; i++)
        if (family->parents.items[i] == parent)
            return true;
    return false;
}

/* Whether the node is a parent, or is added by a step that a climb has listed. If not, a family
 * that has climbed stays as it is when the node comes within its reach, or leaves it. */
static inline bool family_concerns(const Family *family, Node node) {
    return atomic_load_explicit(&family->concerns[node / 64], memory_order_relaxed) >> node % 64 &
           1;
}

static inline void family_concern(Family *family, Node node) {
    if (node != NODE_NONE && !family_concerns(family, node))
        family->concerns[node / 64] |= UINT64_C(1) << node % 64;
}
