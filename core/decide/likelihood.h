/* What the rows say of each candidate.
 *
 * Two scores compare only on the same rows. So each candidate is weighed against one leader, on the
 * rows that are complete in the terms that do not cancel between the two. The leader is found by
 * starting from the candidate with the first list of links, and moving to the one that beats it
 * most until none does or one comes round again. With no cell missing the leader does not matter,
 * and the result is exact. It never depends on the order of rows or candidates, or on batches. */
#pragma once

#include "core/decide/terms.h"

typedef struct Round Round;

/* Fill in the first four fields, which are borrowed. The rest is what it keeps between updates. */
typedef struct {
    const CandidateSet *set;
    const Node *columns; /* by node of the set: the tallies' variable */
    Tallies *tallies;
    ScoreSpec spec; /* its rule ties equivalent DAGs */

    Arena arena;
    uint32_t marked; /* the tallies' flags when `terms` was made */
    Terms terms;
    uint32_t *first_member; /* by sum: its candidate with the first list of links */
    Round **rounds;         /* by sum, once it has led; NULL until there is a plan */
} Likelihood;

typedef struct {
    Score *ratios;      /* by candidate: log P(rows | it) - log P(rows | the leader) */
    uint64_t *rows;     /* by candidate: the weight of the rows behind that ratio */
    uint64_t rows_used; /* the least of those */
} RowEvidence;

/* The evidence of the tallies' present rows. While the leader is one that has led before, the time
 * is O(terms that do not cancel) for each new row, plus O(candidates). */
Status likelihood_update(Task *task, Likelihood *likelihood, RowEvidence *evidence);

/* Frees what it keeps. It stays usable. */
void likelihood_clear(Likelihood *likelihood);

/* Each candidate's whole score, over all the tallies' variables. Where one of the set's lacks cells
 * such scores do not compare, and `*scores` is NULL. */
Status likelihood_scores(Task *task, const Likelihood *likelihood, Score **scores);
