/* Most of a search's work goes into families that it gives up again. So the rough shape is found
 * cheaply first, by BIC and on a sample of the rows, and each later stage starts from the last. */
#include "core/learn/learn.h"
#include "core/learn/order_search.h"
#include "core/learn/patterns.h"

enum {
    SAMPLE_ROWS = 1 << 14,
    SAMPLED_FROM = 1 << 16,
};

typedef struct {
    const View *view;
    ScoreSpec score;
    double effort;
} Stage;

static Status stage_run(Task *task, const LearnProblem *problem, Stage stage, const Graph *start,
                        Graph *dag) {
    SCOPED_ARENA arena = {0};
    Task own = task_using(task, &arena);
    Objective objective = {.knowledge = problem->knowledge};
    /* An XOR that an earlier stage found is in the start already. */
    double lookahead = start == problem->start ? problem->effort : 0;
    OrderSearch settings = {problem->seed, stage.effort * problem->effort, lookahead, start};
    Optima optima;
    TRY(scorer_new(&own, stage.view, stage.score, &objective.scorer));
    Status status = order_search(&own, &objective, settings, &optima);
    scorer_free(objective.scorer);
    return status == STATUS_OK ? graph_copy(task, &optima.items[0].dag, dag) : status;
}

/* Where the last stage starts. */
static Status sketch(Task *task, const LearnProblem *problem, bool sampled, Graph *dag) {
    SCOPED_ARENA arena = {0};
    Task quiet = *task;
    quiet.quiet = true;
    Task sampling = task_using(&quiet, &arena);
    View rows = *problem->view;
    if (sampled)
        TRY(view_thin(&sampling, problem->view, SAMPLE_ROWS, &rows));
    if (problem->score.rule != &score_adaptive)
        return stage_run(&quiet, problem, (Stage){&rows, problem->score, 1}, NULL, dag);
    TRY(stage_run(&quiet, problem, (Stage){&rows, {&score_bic}, 0.5}, NULL, dag));
    return sampled ? stage_run(&quiet, problem, (Stage){&rows, problem->score, 0.125}, dag, dag)
                   : STATUS_OK;
}

Status learn_auto(Task *task, const LearnProblem *problem, LearnResult *result) {
    /* The adaptive score is several times dearer than the others, and has fewer local optima. */
    bool adaptive = problem->score.rule == &score_adaptive;
    bool sampled = problem->view->total >= SAMPLED_FROM;
    Stage last = {problem->view, problem->score, (adaptive ? 0.25 : 1) * (sampled ? 0.25 : 1)};
    if (problem->start || !(adaptive || sampled))
        return stage_run(task, problem, last, problem->start, &result->dag);
    Graph start;
    TRY(sketch(task, problem, sampled, &start));
    return stage_run(task, problem, last, &start, &result->dag);
}
