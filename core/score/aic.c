/* The log-likelihood, less one for each free parameter. */
#include "core/score/score.h"

static TermForm aic_form(const TermShape *shape) {
    return (TermForm){.penalty = shape->cells};
}

const ScoreRule score_aic = {"aic", &score_by_terms, .equivalent = true, .form = aic_form};
