/* A situation cut down to what matters in it: the candidates that are still possible, and the
 * questions that are still open. Every solver starts from this. */
#pragma once

#include "core/policy/finding.h"
#include "core/policy/policy.h"

typedef struct {
    uint32_t pair, open;
    double cost;
    double mass[ANSWER_COUNT]; /* the belief in each link */
} Question;

typedef struct {
    const PolicyProblem *problem;
    double likelihood[ANSWER_COUNT][ANSWER_COUNT]; /* [answer][link] */
    double
        contrast[ANSWER_COUNT]; /* how well an answer tells apart the two links other than this */

    Weighted belief; /* the possible candidates */
    Holds holds;     /* of those alone, in the same order */

    /* The open pairs. Ranked, they are all here, in their order; otherwise only those on which the
     * possible candidates differ. */
    Question *questions;
    uint32_t question_count;
    uint32_t open; /* the sum of their open answers */

    const double *losses; /* of each decision, among all candidates */
    double stop;          /* the least of them */
    double unavoidable;   /* the loss that knowing the truth would leave */
    double worst;         /* no loss is greater */
} Focus;

/* A real plan. One that does not ask decides at once. */
typedef struct {
    bool asks;
    uint32_t pair; /* its first question */
    double cost;
    double margin; /* the part of `cost` that allows for sampling error */
    double questions;
} Plan;

/* O(M K). */
Status focus_make(Task *task, const PolicyProblem *problem, const Situation *situation,
                  Focus *focus);

/* The most that any decision can lose. O(1), or O(M²) for a matrix. */
double problem_worst_loss(const PolicyProblem *problem);

/* The link that is believed most. */
Link question_favourite(const Question *question);

/* The belief that the pair holds another link than that. */
double question_doubt(const Question *question);

/* What an answer promises to tell: the chance that two draws from the belief hold different links,
 * each difference weighed by its contrast. It ranks questions as mutual information does, nearly,
 * and needs no logarithm. */
static inline double focus_gain(const Focus *focus, const double mass[ANSWER_COUNT]) {
    return focus->contrast[0] * mass[1] * mass[2] + focus->contrast[1] * mass[0] * mass[2] +
           focus->contrast[2] * mass[0] * mass[1];
}

/* How close two costs of about this size must be to tie, where they are joint with this
 * probability. A large cost is not known to within COST_TIE. */
static inline double cost_tie(double cost, double probability) {
    return COST_TIE * probability + 1e-14 * cost;
}

/* A cost to divide by, which is not 0. */
static inline double focus_price(const Focus *focus, double cost) {
    return cost + 1e-6 * (focus->stop - focus->unavoidable);
}
