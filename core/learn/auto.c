/* Most of an order search's work goes into families that it gives up again. So the rough shape is
 * found cheaply first, by GES and on a sample of the rows, and each stage starts from the last. */
#include <sys/param.h>

#include "core/learn/learn.h"
#include "core/learn/order_search.h"
#include "core/learn/patterns.h"

enum {
    SHORT_TABLE_ROWS = 2500,
    SAMPLE_ROWS = 1 << 14,
    SAMPLED_FROM = 1 << 16,
    SKETCH_MOST_PARENTS = 5,
    CONDENSED_FROM_COPIES = 16, /* from here, weights are counted faster than copies */
};

/* The adaptive score is several times dearer than the others, and has fewer local optima. So
 * has a short table, whose families are small. */
static const double ADAPTIVE_EFFORT = 0.25, SHORT_TABLE_EFFORT = 0.5, AFTER_SAMPLE_EFFORT = 0.25;

/* The restarts of GES use one thread only, so they are few, and only make up for the adaptive
 * score's fewer shakes. */
static const double SKETCH_EFFORT = 0.25;

static double usual_effort(const LearnProblem *problem) {
    if (problem->score.rule == &score_adaptive)
        return ADAPTIVE_EFFORT;
    return problem->view->total < SHORT_TABLE_ROWS ? SHORT_TABLE_EFFORT : 1;
}

static Status search_orders(Task *task, const LearnProblem *problem, double lookahead, Graph *dag) {
    SCOPED_ARENA arena = {0};
    Task own = task_using(task, &arena);
    Objective objective = {.knowledge = problem->knowledge};
    double effort = problem->effort * usual_effort(problem);
    OrderSearch settings = {problem->seed, effort, lookahead, problem->start};
    Optima optima;
    TRY(scorer_new(&own, problem->view, problem->score, &objective.scorer));
    Status status = order_search_pruned(&own, &objective, settings, &optima);
    scorer_free(objective.scorer);
    return status == STATUS_OK ? graph_copy(task, &optima.items[0].dag, dag) : status;
}

/* Small families keep GES quick on any table. */
Status learn_sketch(Task *task, LearnProblem *problem) {
    Knowledge knowledge = *problem->knowledge;
    uint32_t most = SKETCH_MOST_PARENTS;
    for (Node node = 0; node < knowledge.required.names.count; node++)
        if (knowledge.required.parents[node].count > most)
            most = (uint32_t)knowledge.required.parents[node].count;
    knowledge.max_parents = MIN(knowledge.max_parents, most);
    LearnProblem rough = {problem->view,
                          &knowledge,
                          {&score_bic},
                          .seed = problem->seed,
                          .effort = problem->score.rule == &score_adaptive ? SKETCH_EFFORT : 0};
    LearnResult *result;
    ALLOC(task, result, 1);
    Status status = learn_ges(task, &rough, result);
    problem->start = status == STATUS_OK ? &result->dag : NULL;
    return status == STATUS_LIMIT ? STATUS_OK : status;
}

Status learn_auto(Task *task, const LearnProblem *problem, LearnResult *result) {
    if (problem->start)
        return search_orders(task, problem, problem->effort, &result->dag);
    SCOPED_ARENA arena = {0};
    Task early = task_using(task, &arena);
    early.quiet = true;
    LearnProblem stage = *problem;
    if (problem->view->total < SAMPLED_FROM) {
        TRY(learn_sketch(&early, &stage));
        return search_orders(task, &stage, problem->effort, &result->dag);
    }
    Patterns patterns;
    View sample, all = *problem->view;
    Graph start;
    TRY(patterns_of_view(&early, problem->view, &patterns));
    TRY(patterns_thin(&early, &patterns, SAMPLE_ROWS, &sample));
    if (patterns.all.count * CONDENSED_FROM_COPIES <= all.rows)
        TRY(patterns_condense(&early, &patterns, &all));
    stage.view = &sample;
    TRY(learn_sketch(&early, &stage));
    TRY(search_orders(&early, &stage, problem->effort, &start));
    stage.view = &all;
    stage.start = &start;
    stage.effort *= AFTER_SAMPLE_EFFORT;
    /* An XOR that the sample showed is in the start already. */
    return search_orders(task, &stage, 0, &result->dag);
}
