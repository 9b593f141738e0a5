/* Any search by score, on a view with missing cells: it runs on the rows that view_complete makes.
 */
#pragma once

#include "core/learn/learn.h"

/* Sets result->used too, and result->score: on those rows, or SCORE_NONE if it cannot be held. */
Status learn_with_missing(Task *task, Search *search, const LearnProblem *problem,
                          LearnResult *result);

/* As learn_score, for any DAG, on the same completed rows. */
Status missing_score(Task *task, const LearnProblem *problem, LearnResult *result);
