/* The family scores. Each is one file with a ScoreRule, and one row of the table in score.c.
 *
 * Most are T(parents and child) - T(parents), where the term T of a set of variables is the sum of
 * cell_score(prior, n) over its table's cells, less a penalty. Such a score only states that prior
 * and penalty. Any other brings a ScoreMethod of its own. */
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

typedef struct ScoreMethod ScoreMethod; /* in method.h */
extern const ScoreMethod score_by_terms;

typedef struct {
    const char *name;
    const ScoreMethod *method;
    bool equivalent; /* Markov-equivalent DAGs tie: T ignores child_states */
    bool uses_ess;
    TermForm (*form)(const TermShape *shape); /* T, under score_by_terms; else NULL */
} ScoreRule;

extern const ScoreRule score_adaptive, score_aic, score_bdeu, score_bic, score_k2, score_qnml;

/* The table. It ends with NULL. */
extern const ScoreRule *const score_rules[];

/* An unknown name is an error that lists the known ones. */
Status score_rule_find(Task *task, const char *name, const ScoreRule **rule);

typedef struct {
    const ScoreRule *rule;
    double ess; /* the equivalent sample size, above 0, where the rule uses one */
} ScoreSpec;

/* The rule's form, or STATUS_LIMIT for a table so large that its term cannot be held: a penalty
 * above 2^76, or more than 1e250 cells. */
Status score_form(Task *task, const ScoreRule *rule, const TermShape *shape, TermForm *form);
