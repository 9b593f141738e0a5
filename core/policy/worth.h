/* Looking one answer past a situation. */
#pragma once

#include "core/policy/finding.h"
#include "core/policy/policy.h"

typedef struct {
    Situation situation; /* not usable if the chance is 0 */
    double chance;
} Outcome;

/* Where one answer on an open pair leads. O(M + K). */
Status situation_after(Task *task, const PolicyProblem *problem, const Situation *situation,
                       uint32_t pair, Finding answer, Outcome *outcome);

/* policy_worths, given the situation's advice. It looks into the 32 most informative pairs, in
 * parallel. */
Status worths_find(Task *task, const PolicyProblem *problem, const Situation *situation,
                   const Advice *advice, QuestionWorths *worths);
