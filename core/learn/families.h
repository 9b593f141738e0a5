/* The families that an order search has met, each linked to the better ones next to it, so that
 * choosing a variable's parents again is a walk along pointers. They generalise the grow-shrink
 * trees of BOSS: a walk may start at any family, and may swap a parent too. */
#pragma once

#include "core/learn/districts.h"
#include "core/learn/objective.h"

/* Any threads may share one. It only remembers, so no result depends on what it holds. */
typedef struct Families Families;
typedef struct Steps Steps;

/* A climb takes a step of the first kind that has one. Each kind costs more to list. */
typedef enum {
    STEP_ADD,
    STEP_DROP,
    STEP_SWAP,
    STEP_KINDS
} StepKind;

/* One child's parents. Equal families are one object. */
typedef struct Family {
    Score score; /* bonuses included */
    const Steps *_Atomic steps[STEP_KINDS];
    struct Family *next; /* in its bucket */
    uint64_t hash;       /* the sum of the parents' class_member_hash */
    uint64_t cost;       /* roughly the work of listing its steps, in cells */
    Node child;
    uint32_t count;
    Node parents[]; /* rising */
} Family;

/* How far a climb may go. */
typedef struct {
    const uint32_t *ranks; /* by node; a parent must have a lower rank than its child */
    const uint32_t *room;  /* by node; a family with this many parents takes no more */
    uint64_t *work; /* gains the cost of each family that a climb steps to, remembered or not */
} Reach;

/* `pairs[child]` are parents to try two at a time, and `districts` may be NULL. The families live
 * outside the task's arena, for use by the task's workers only, so call families_free. */
Status families_new(Task *task, const Objective *objective, const EdgeList *pairs,
                    const Districts *districts, Families **families);

/* Accepts NULL. */
void families_free(Families *families);

/* Not while workers use it. */
size_t families_bytes(const Families *families);

/* The family with the child's required parents, and as many of `wished` as may join them. */
Status family_find(Task *task, Families *families, Node child, const NodeSet *wished,
                   Family **family);

/* Takes the best step within reach again and again, until none raises the score. */
Status family_climb(Task *task, Families *families, Reach reach, Family **family);

/* Drops the parents that are out of reach. None may be required. */
Status family_trim(Task *task, Families *families, Reach reach, Family **family);

/* As family_climb, for a family that had climbed already before `parent` came within reach. */
Status family_reconsider(Task *task, Families *families, Reach reach, Node parent, Family **family);

static inline NodeSet family_parents(Family *family) {
    return (NodeSet){family->parents, family->count, family->count};
}

static inline bool family_has(const Family *family, Node parent) {
    for (uint32_t i = 0; i < family->count; i++)
        if (family->parents[i] == parent)
            return true;
    return false;
}
