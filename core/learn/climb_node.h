/* What a Climb keeps for each node's family, and how that is scored. */
#pragma once

#include "core/learn/climb.h"

typedef struct {
    Score score;  /* of the family */
    Score *gains; /* by variable: of making it a parent, or of dropping it if it is one */

    /* The best legal parent to add, or NODE_NONE, and the bit set among which it was chosen. */
    Node best;
    Score best_gain;
    uint64_t *open;
} Gains;

struct ClimbNode {
    Gains now;
    Score change_bound; /* no removal or reversal of a thawed edge into this node gains more */

    /* Bit sets of variables. */
    uint64_t *frozen; /* their pair with this node may not change */
    uint64_t *barred; /* no parent to add, cycles aside */

    /* The gains as they will be once `foreseen` is added, or NODE_NONE. */
    Gains next;
    Node foreseen;
};

/* An added parent that changes nothing but rounding is no move. There can be any number of them, as
 * for a child with one state, and a walk that took them as level ground would never get off it. */
static inline bool gain_is_idle(Score gain) {
    return gain < SCORE_ONE >> 20 && gain > -(SCORE_ONE >> 20);
}

/* Brings the best parent up to date with what is legal now. O(n / 64) while it stays legal. */
void climb_update_best(Climb *climb, Node child);

/* Brings `now` up to date for nodes whose parents changed. Other threads meanwhile foresee the
 * additions that are likely to come next, which changes nothing but the time that they take. */
Status climb_rescore(Task *task, Climb *climb, const Node *changed, size_t count);
