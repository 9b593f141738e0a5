/* The log-likelihood, less half of log(rows) for each free parameter. */
#include "core/score/score.h"

#include <math.h>

static TermForm bic_form(const TermShape *shape) {
    return (TermForm){.penalty = shape->rows ? shape->cells * log((double)shape->rows) / 2 : 0};
}

const ScoreRule score_bic = {"bic", &score_by_terms, .equivalent = true, .form = bic_form};
