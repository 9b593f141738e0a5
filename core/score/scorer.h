/* Scores of families on one view, for searches. A row that set a variable by intervention does not
 * count in that variable's own family. */
#pragma once

#include "core/count/counter.h"
#include "core/score/score.h"

/* Any threads may share one. Calls use their task's arena as scratch and leave it as it was. */
typedef struct Scorer Scorer;

/* Indexes the view, which it borrows. Missing cells are refused: scores
 * compare only on the same rows. The scorer lives in the task's arena, but its cache does not, so
 * call scorer_free. */
Status scorer_new(Task *task, const View *view, ScoreSpec spec, Scorer **scorer);

/* A scorer of only these variables, numbered by their places in the set, which gives the same
 * scores to the bit. It borrows from the whole, and takes one of `peers` equal shares of a cache.
 */
Status scorer_narrow(Task *task, Scorer *whole, const NodeSet *nodes, size_t peers,
                     Scorer **narrow);

/* Accepts NULL. */
void scorer_free(Scorer *scorer);

const Counter *scorer_counter(const Scorer *scorer);
ScoreSpec scorer_spec(const Scorer *scorer);

/* Whether the table is so long that a single call shares its work among the task's threads. */
bool scorer_uses_threads(const Scorer *scorer);

/* Cached, up to a bound on memory, like the two below. O(rows * parents) at worst. */
Status scorer_family(Task *task, Scorer *scorer, Node child, const NodeSet *parents, Score *score);

/* scores[x], for every variable x, is the family's score with x as one more parent. For the child
 * and its present parents it is the family's score as it stands. This is the fast path: all of
 * them cost about as much as a few calls of scorer_family. */
Status scorer_additions(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                        Score *scores);

/* scores[i] is the family's score without parents->items[i]. */
Status scorer_removals(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                       Score *scores);

/* The sum of the families of a DAG on the view's variables. */
Status scorer_dag(Task *task, Scorer *scorer, const Graph *dag, Score *score);

/* The same number without a scorer, which is cheaper for a single DAG. */
Status score_dag(Task *task, const View *view, ScoreSpec spec, const Graph *dag, Score *score);
