/* Candidates' scores as sums of terms. A family's score is T(parents and child) - T(parents), so
 * what two DAGs have in common cancels before any number is computed, and Markov-equivalent DAGs
 * come out as the same sum unless experiments tell them apart. */
#pragma once

#include "core/decide/candidates.h"
#include "core/decide/tally.h"

typedef struct {
    uint32_t term;
    int32_t times;
} TermUse;

/* By rising term, and none of them 0 times. */
typedef LIST(TermUse) TermSum;

typedef struct {
    LIST(TallyKey) terms; /* on the tallies' variables; `complete` is empty */
    LIST(TermSum) sums;   /* distinct */
    uint32_t *sum_of;     /* by candidate */
} Terms;

typedef enum {
    TERMS_DISPUTED, /* leaves out the families that every candidate holds */
    TERMS_ALL,      /* covers every variable of the tallies; one that the set lacks has no edges */
} TermScope;

/* `columns` gives the tallies' variable for each node of the set. The result holds until the next
 * of the tallies' flags goes up. O(families + sums × nodes in scope × log). */
Status terms_of_candidates(Task *task, const CandidateSet *set, const Node *columns,
                           const Tallies *tallies, TermScope scope, Terms *terms);

/* Replaces the contents of `difference` by a - b. O(their lengths). */
Status term_sum_subtract(Task *task, const TermSum *a, const TermSum *b, TermSum *difference);
