/* What a Climb keeps for each node's family, and how that is scored. */
#pragma once

#include "core/learn/climb.h"

typedef struct {
    Score *gains;    /* by variable: of making it a parent, or of dropping it if it is one */
    Score *removals; /* the same for the parents alone, in their order */
} Gains;

struct ClimbNode {
    Gains now;

    /* The best legal parent to add, or NODE_NONE. */
    Score best_gain;
    Node best;

    /* Bit sets of variables. */
    uint64_t *frozen; /* their pair with this node may not change */
    uint64_t *barred; /* no parent to add, cycles aside */
    uint64_t *open;   /* those among which `best` was chosen */

    /* The gains as they will be once `foreseen` is added, or NODE_NONE. */
    Gains next;
    Node foreseen;
};

/* Brings `now` up to date for nodes whose parents changed. Other threads meanwhile foresee the
 * additions that are likely to come next, which changes nothing but the time that they take. */
Status climb_rescore(Task *task, Climb *climb, const Node *changed, size_t count);
