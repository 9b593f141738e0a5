/* The marginal likelihood under a Dirichlet prior that spreads `ess` rows evenly over a table. */
#include "core/score/score.h"

static TermForm bdeu_form(const TermShape *shape) {
    return (TermForm){.prior = shape->ess / shape->cells};
}

const ScoreRule score_bdeu = {"bdeu", &score_by_terms, .equivalent = true, .uses_ess = true,
                              .form = bdeu_form};
