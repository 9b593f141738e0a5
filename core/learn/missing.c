#include "core/learn/missing.h"

#include "core/learn/completion.h"
#include "core/score/scorer.h"

Status learn_with_missing(Task *task, Search *search, const LearnProblem *problem,
                          LearnResult *result) {
    View completed;
    LearnProblem filled = *problem;
    filled.view = &completed;
    TRY(view_complete(task, problem->view, problem->seed, &completed));
    if (!completed.total)
        return FAIL(task, INVALID,
                    "Every cell of the dataset is missing. Add rows that hold values.");
    TRY(search(task, &filled, result));
    result->used = (RowsUsed){"structural_em", completed.total};
    Status status = score_dag(task, &completed, problem->score, &result->dag, &result->score);
    if (status != STATUS_LIMIT)
        return status;
    result->score = SCORE_NONE;
    return STATUS_OK;
}

Status missing_score(Task *task, const LearnProblem *problem, const Graph *dag, Score *score) {
    View completed;
    TRY(view_complete(task, problem->view, problem->seed, &completed));
    return score_dag(task, &completed, problem->score, dag, score);
}
