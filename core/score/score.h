/* The family scores. Each is T(parents and child) - T(parents), where the term T of a set of
 * variables is the sum of cell_score(prior, n) over its table's cells, less a penalty. A score is
 * thus a rule for the prior and the penalty: one file, and one row of the table in score.c. */
#pragma once

#include "core/score/fixed.h"

typedef struct {
    double cells;          /* in the set's full table, seen or not; 1 for the empty set */
    uint32_t members;      /* variables in the set */
    uint32_t child_states; /* in T(parents), the child's; 0 in T(parents and child) */
    uint64_t rows;         /* the sum of the counts */
    double ess;
} TermShape;

typedef struct {
    double prior, penalty;
} TermForm;

typedef struct {
    const char *name;
    bool equivalent; /* T ignores child_states, so Markov-equivalent DAGs tie */
    bool uses_ess;
    TermForm (*form)(const TermShape *shape); /* NULL for the score of adaptive.h, which has no T */
} ScoreRule;

extern const ScoreRule score_adaptive, score_aic, score_bdeu, score_bic, score_k2, score_qnml;

/* An unknown name is an error that lists the known ones. */
Status score_rule_find(Task *task, const char *name, const ScoreRule **rule);

typedef struct {
    const ScoreRule *rule;
    double ess; /* the equivalent sample size, above 0, where the rule uses one */
} ScoreSpec;

/* The rule's form, or STATUS_LIMIT for a table so large that its term cannot be held: a penalty
 * above 2^76, or more than 1e250 cells. */
Status score_form(Task *task, const ScoreRule *rule, const TermShape *shape, TermForm *form);
