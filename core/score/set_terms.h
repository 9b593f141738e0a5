/* What earlier G² tests prove about a later one.
 *
 * With T(S) the sum of n log n over the table of S, the entropy of x given S is T(S) - T(S, x) for
 * all rows together, and G²(x, y | Z) is twice the fall in it from Z to Z and y. Tests around one
 * node share most of their sets, and giving fewer variables never lowers an entropy. So terms that
 * are already known often bound a statistic from below, with no need to count. */
#pragma once

#include "core/score/independence.h"
#include "core/score/memo.h"

/* Any threads may share it. It is for sets without missing cells. */
typedef struct {
    size_t variables;
    double *pairs; /* [x * variables + y], x at most y; the diagonal has the single variables */
    double slack;  /* more than rounding can add to a bound */
    Memo larger;
} SetTerms;

/* `cells` is a table of n log n. Free it unless this fails. O(n²) memory, and a bounded memo. */
Status set_terms_init(Task *task, SetTerms *terms, const Counter *counter, const CellTable *cells);
void set_terms_free(SetTerms *terms);

/* Every pair must be noted, once, before the calls below. */
void set_terms_note_pair(SetTerms *terms, Edge pair, const TestTerms *found);

/* `given` is not empty, and may be in any order. Both calls leave scratch in the task's arena. */
Status set_terms_note(Task *task, SetTerms *terms, Edge pair, const NodeSet *given,
                      const TestTerms *found);

/* A number that G²(pair | given) is not below. O(size of the set squared). */
Status set_terms_bound(Task *task, SetTerms *terms, Edge pair, const NodeSet *given,
                       double *statistic);
