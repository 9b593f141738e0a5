#include "core/learn/missing.h"

#include "core/learn/completion.h"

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
    return learn_score(task, &completed, problem->score, result);
}

Status missing_score(Task *task, const LearnProblem *problem, LearnResult *result) {
    View completed;
    Status status = view_complete(task, problem->view, problem->seed, &completed);
    if (status != STATUS_OK)
        return status == STATUS_LIMIT ? STATUS_OK : status;
    return learn_score(task, &completed, problem->score, result);
}
