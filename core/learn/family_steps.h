/* Links from each family to those next to it, so that choosing a variable's parents again is a walk
 * along pointers. They generalise the grow-shrink trees of BOSS: a walk may start at any family,
 * and may swap a parent too. */
#pragma once

#include "core/learn/families.h"

enum {
    NEAR_STEPS = 128 /* the most of STEP_NEAR */
};

/* Any of the three nodes may be NODE_NONE. */
typedef struct {
    Score score;            /* of the family that it leads to */
    Family *_Atomic family; /* that family, once somebody has gone there */
    Node add, add_too, drop;
} Step;

struct Steps {
    Step *items; /* best first; the knowledge admits them but for cycles */
    size_t count;
    Step *drops; /* of STEP_DROP: one for each parent, better or not */
};

/* Lists the steps the first time, at the cost of one scorer_additions, or for swaps of one for each
 * parent. Those of a climb's kinds raise the score, or drop a parent for nothing. */
Status family_steps(Task *task, Families *families, Family *family, StepKind kind,
                    const Steps **steps);

/* Replaces the family by the one that a step from it leads to. */
Status family_step(Task *task, Families *families, Step *step, Family **family);

/* How far a climb may go. */
typedef struct {
    const uint32_t *ranks; /* by node; a parent must have a lower rank than its child */
    const uint32_t *room;  /* by node; a family with this many parents takes no more */
    uint64_t *work; /* gains the cost of each family that a climb steps to, remembered or not */
} Reach;

/* Drops the parents that are out of reach, of which none may be required. Then climbs: takes the
 * best step within reach again and again, until none raises the score. */
Status family_refit(Task *task, Families *families, const Reach *reach, Family **family);
