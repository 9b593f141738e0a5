/* The marginal likelihood under a Dirichlet prior of one row in each cell of the family's table. */
#include "core/score/score.h"

static TermForm k2_form(const TermShape *shape) {
    return (TermForm){.prior = shape->child_states ? shape->child_states : 1};
}

const ScoreRule score_k2 = {"k2", &score_by_terms, .form = k2_form};
