/* An order of the variables, with parents for each among those before it, and the moves of a local
 * search on it. Every move keeps to the knowledge. */
#pragma once

#include "core/base/random.h"
#include "core/learn/family_steps.h"

enum {
    SHAKEN_MOST = 5
};

/* What becomes of two families when a node that is on the move passes another. */
typedef struct {
    Family *own, *passed;
} Crossing;

typedef struct {
    Families *families;
    const Graph *required;
    uint32_t n;
    Random random;

    Family **family; /* by node */
    Score score;
    uint64_t hash; /* of the DAG's class */
    Node *order;
    uint32_t *ranks; /* by node: twice its place, plus one, so that another fits in between */

    uint32_t *room; /* by node: the most parents that it may have for now */

    uint64_t work, allowance; /* see Reach; settling ends early once the work is past this */

    /* Why families may now have better parents within reach. */
    bool adopted;
    Node shaken[SHAKEN_MOST];
    uint32_t shaken_count;

    /* The nodes that may now have a better place, as a set. */
    Node *unsettled;
    uint32_t unsettled_count;
    bool *is_unsettled;

    Crossing *crossings; /* while a node tries other places: those that changed a family */
    Node *scratch;
} Ordering;

/* Leaves the families and the order to be set. */
Status ordering_init(Task *task, Ordering *ordering, Families *families, const Graph *required,
                     Random random);

/* Takes these families and a random order that suits them. If they hold a cycle the answer is
 * false, and the ordering is of no use until it adopts others. Until then, too, no family
 * grows by more than a few parents: a bad order calls for large ones, which are slow to score and
 * seldom last. O(n + e). */
bool ordering_adopt(Ordering *ordering, Family *const *family);

/* Takes the families and the order of another, which has no unsettled node. Far quicker than
 * ordering_adopt, but it leaves the room as it was. */
void ordering_copy(Ordering *ordering, const Ordering *from);

/* Marks every node as one that may have a better place. */
void ordering_unsettle(Ordering *ordering);

/* Gives each node the best parents within reach, and moves unsettled nodes to their best places
 * until none is left or the allowance is spent. O(n) steps a move. */
Status ordering_settle(Task *task, Ordering *ordering);

/* Disturbs the order of a few related nodes, round `centre`. Settle it afterwards. */
void ordering_shake(Ordering *ordering, Node centre);

/* Replaces `stock`, whose score is `*score`, by a DAG that is at least as good: it takes over each
 * connected group of families in which `donor` is better, unless that would close a cycle. This
 * gathers the gains that searches made in different parts of a network. `ordering` is scratch. */
Status ordering_graft(Task *task, Ordering *ordering, Family **stock, Score *score,
                      Family *const *donor);
