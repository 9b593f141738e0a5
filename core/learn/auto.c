#include "core/learn/learn.h"
#include "core/learn/order_search.h"

Status learn_auto(Task *task, const LearnProblem *problem, LearnResult *result) {
    Objective objective = {.knowledge = problem->knowledge};
    OrderSearch settings = {problem->seed, problem->effort, problem->start};
    Optima optima;
    TRY(scorer_new(task, problem->view, problem->score, &objective.scorer));
    Status status = order_search(task, &objective, settings, &optima);
    scorer_free(objective.scorer);
    if (status == STATUS_OK)
        result->dag = optima.items[0].dag;
    return status;
}
