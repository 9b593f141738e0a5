/* Pruning by candidate parents, for wide tables. Scoring every addition to a family costs time in
 * proportion to the variables, and nearly all of them are unrelated to the child. So a few related
 * children form a district, whose scorer sees only them and their most promising parents. */
#pragma once

#include "core/graph/knowledge.h"
#include "core/score/scorer.h"

/* Any threads may share it. */
typedef struct Districts Districts;

/* Whether the view is wide enough to gain from districts, and short enough for their indexes. */
bool districts_suit(const View *view);

/* Candidates are chosen by their nearness in `dag` and by their gains, alone and beside its
 * parents. Parallel; two calls of scorer_additions a variable. Even if it fails, call
 * districts_free, and do so before the scorer is freed. */
Status districts_new(Task *task, Scorer *scorer, const Knowledge *knowledge, const Graph *dag,
                     Districts **districts);

/* Accepts NULL. */
void districts_free(Districts *districts);

/* The scores of a family with one more parent, as from scorer_additions. */
typedef struct {
    const Node *nodes; /* the candidates; NULL: all variables, in order */
    Score *scores;     /* one for each */
    uint32_t count;
} Additions;

/* Here and below, `districts` are those of the scorer, or NULL for no pruning. */
Status districts_additions(Task *task, Scorer *scorer, const Districts *districts, Node child,
                           const NodeSet *parents, Additions *additions);

/* Equals scorer_removals. */
Status districts_removals(Task *task, Scorer *scorer, const Districts *districts, Node child,
                          const NodeSet *parents, Score *scores);
