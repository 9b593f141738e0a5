#include "core/score/score.h"

#include "core/base/text.h"

const ScoreRule *const score_rules[] = {
    &score_bic, &score_bdeu, &score_k2, &score_aic, &score_qnml, &score_adaptive, NULL,
};

static const double LEAST_ESS = 1e-9, MOST_ESS = 1e9;
static const double MOST_PENALTY = 0x1p76, MOST_CELLS = 1e250;

Status score_rule_find(Task *task, const char *name, const ScoreRule **rule) {
    Text known = {0};
    for (size_t i = 0; score_rules[i]; i++) {
        *rule = score_rules[i];
        if (strcmp(name, score_rules[i]->name) == 0)
            return STATUS_OK;
        TRY(text_printf(task, &known, "%s%s", i ? ", " : "", score_rules[i]->name));
    }
    return FAIL(task, INVALID, "There is no score \"%s\". The scores are %s.", name, known.items);
}

Status score_form(Task *task, const ScoreRule *rule, const TermShape *shape, TermForm *form) {
    if (rule->uses_ess && !(shape->ess >= LEAST_ESS && shape->ess <= MOST_ESS))
        return FAIL(task, INVALID, "ess is %g, and must be from %g to %g.", shape->ess, LEAST_ESS,
                    MOST_ESS);
    /* A variable without states has no rows either, and scores as a constant one. */
    TermShape held = *shape;
    held.cells = shape->cells < 1 ? 1 : shape->cells;
    if (held.cells <= MOST_CELLS) {
        *form = rule->form(&held);
        if (form->penalty <= MOST_PENALTY)
            return STATUS_OK;
    }
    return FAIL(task, LIMIT,
                "A family of %u variables has %.6g cells, too many for %s: the limits are %g cells "
                "and a penalty of %.3g. Give it fewer parents.",
                shape->members, shape->cells, rule->name, MOST_CELLS, MOST_PENALTY);
}
