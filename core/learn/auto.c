/* Most of an order search's work goes into families that it gives up again. So the rough shape is
 * found cheaply first, by GES, on a sample of the rows and among likely parents, and each stage
 * starts from the last. */
#include "core/learn/auto.h"

#include <math.h>
#include <sys/param.h>

#include "core/count/distinct.h"
#include "core/learn/learn.h"

enum {
    SHORT_TABLE_ROWS = 2500,
    SAMPLE_ROWS = 1 << 14,
    SAMPLED_FROM = 4 * SAMPLE_ROWS,
    SKETCH_MOST_PARENTS = 5,
    SKETCH_VARIABLES = 256,
    /* Further rows make real families a few times dearer. Weights that count no real cases make
     * them grow without end, and each then takes a pass over all the rows. */
    GROWTH_AFTER_SAMPLE = 300,
};

/* A score that is no sum of terms, like the adaptive one, is several times dearer than the others,
 * and has fewer local optima. So has a short table, whose families are small. */
static const double DEAR_SCORE_EFFORT = 0.25, SHORT_TABLE_EFFORT = 0.5;

/* The restarts of GES only make up for a dear score's fewer shakes. Each passes over all variables,
 * so there are fewer past SKETCH_VARIABLES. */
static const double SKETCH_EFFORT = 0.25;

/* An XOR that the sample showed is in the start. A fainter one takes all the rows, where each probe
 * is dear, so only the variables with the fewest ties are tried again. */
static const double LOOKAHEAD_AFTER_SAMPLE = 0.06;

/* In nats for each variable: more than parents outside the districts gain by chance. */
static const double CHANCE_GAIN = 0.25;

static bool is_dear(const Objective *objective) {
    return !scorer_spec(objective->scorer).rule->form;
}

/* A rough start from GES, or none if GES refuses. Small families keep it quick on any table. */
static Status sketch(Task *task, const Objective *objective, OrderSearch *settings) {
    const View *view = objective_view(objective);
    Knowledge knowledge = *objective->knowledge;
    uint32_t most = SKETCH_MOST_PARENTS;
    for (Node node = 0; node < knowledge.required.names.count; node++)
        most = MAX(most, (uint32_t)knowledge.required.parents[node].count);
    knowledge.max_parents = MIN(knowledge.max_parents, most);
    double narrowness = fmin(1, (double)SKETCH_VARIABLES / view->names.count);
    LearnProblem rough = {view,
                          &knowledge,
                          {&score_bic},
                          .seed = settings->seed,
                          .effort =
                              is_dear(objective) ? SKETCH_EFFORT * narrowness * narrowness : 0};
    SCOPED_ARENA arena = {0};
    Task own = task_using(task, &arena);
    own.quiet = true;
    LearnResult result = {0};
    Status status = learn_ges(&own, &rough, &result);
    if (status != STATUS_OK)
        return status == STATUS_LIMIT ? STATUS_OK : status;
    Graph *start;
    ALLOC(task, start, 1);
    settings->start = start;
    return graph_copy(task, &result.dag, start);
}

static Status search_districts(Task *task, const Objective *objective, OrderSearch settings,
                               Optima *optima) {
    const Knowledge *knowledge = objective->knowledge;
    Districts *districts = NULL;
    Status status =
        districts_new(task, objective->scorer, knowledge,
                      settings.start ? settings.start : &knowledge->required, &districts);
    settings.districts = districts;
    if (status == STATUS_OK)
        status = order_search(task, objective, settings, optima);
    districts_free(districts);
    return status;
}

/* Lets each family choose among all variables. If that gains much, the districts were too narrow,
 * and every node seeks a new place as well, which takes half of the effort. */
static Status widen(Task *task, const Objective *objective, OrderSearch *settings, Optima *optima) {
    ScoredDag pruned = optima->items[0];
    OrderSearch wide = {settings->seed, .start = &pruned.dag, .stays = true,
                        .growth = settings->growth};
    TRY(order_search(task, objective, wide, optima));
    if (score_to_double(optima->items[0].score - pruned.score) <
        CHANCE_GAIN * pruned.dag.names.count)
        return STATUS_OK;
    settings->effort /= 2;
    wide.stays = false;
    wide.start = &optima->items[0].dag;
    return order_search(task, objective, wide, optima);
}

/* On a wide table it settles within districts, widens, and shakes within new ones. Shakes in
 * districts that lack real parents would only lead away from them. */
static Status search(Task *task, const Objective *objective, OrderSearch settings, Optima *optima) {
    if (!districts_suit(objective_view(objective)))
        return order_search(task, objective, settings, optima);
    Task quiet = *task;
    quiet.quiet = true;
    settings.alone = false; /* a district's rows are counted by one thread */
    OrderSearch descent = settings;
    descent.effort = 0;
    TRY(search_districts(&quiet, objective, descent, optima));
    TRY(widen(&quiet, objective, &settings, optima));
    settings.start = &optima->items[0].dag;
    settings.lookahead = 0;
    return search_districts(task, objective, settings, optima);
}

static Status search_afresh(Task *task, const Objective *objective, OrderSearch settings,
                            Optima *optima) {
    TRY(sketch(task, objective, &settings));
    return search(task, objective, settings, optima);
}

/* The same sample whatever the order of the rows, and whether they are repeated or weighted. */
static Status search_sample(Task *task, const Objective *objective, OrderSearch settings,
                            Graph *best) {
    SCOPED_ARENA arena = {0};
    Task own = task_using(task, &arena);
    own.quiet = true;
    View distinct, sample;
    Objective thin = *objective;
    Optima optima;
    TRY(view_distinct(&own, objective_view(objective), &distinct));
    TRY(view_thin(&own, &distinct, SAMPLE_ROWS, &sample));
    TRY(scorer_new(&own, &sample, scorer_spec(objective->scorer), &thin.scorer));
    Status status = search_afresh(&own, &thin, settings, &optima);
    scorer_free(thin.scorer);
    return status == STATUS_OK ? graph_copy(task, &optima.items[0].dag, best) : status;
}

Status auto_optima(Task *task, const Objective *objective, OrderSearch settings, Optima *optima) {
    uint64_t rows = objective_view(objective)->total;
    if (settings.start)
        return search(task, objective, settings, optima);
    if (rows < SAMPLED_FROM)
        return search_afresh(task, objective, settings, optima);
    Graph start;
    TRY(search_sample(task, objective, settings, &start));
    /* The shakes cost about what they did on the sample. */
    OrderSearch rest = {settings.seed,
                        settings.effort * SAMPLE_ROWS / (double)rows,
                        settings.lookahead * LOOKAHEAD_AFTER_SAMPLE,
                        .start = &start,
                        .keep = settings.keep,
                        .alone = true,
                        .growth = GROWTH_AFTER_SAMPLE * fmax(1, settings.effort)};
    return search(task, objective, rest, optima);
}

static double usual_effort(const Objective *objective) {
    if (is_dear(objective))
        return DEAR_SCORE_EFFORT;
    return objective_view(objective)->total < SHORT_TABLE_ROWS ? SHORT_TABLE_EFFORT : 1;
}

Status learn_auto(Task *task, const LearnProblem *problem, LearnResult *result) {
    SCOPED_ARENA arena = {0};
    Task own = task_using(task, &arena);
    View view = *problem->view;
    Objective objective = {.knowledge = problem->knowledge};
    Optima optima;
    if (view.total >= SAMPLED_FROM)
        TRY(view_merge_repeats(&own, problem->view, &view));
    TRY(scorer_new(&own, &view, problem->score, &objective.scorer));
    OrderSearch settings = {problem->seed, problem->effort * usual_effort(&objective),
                            problem->effort, problem->start};
    Status status = auto_optima(&own, &objective, settings, &optima);
    scorer_free(objective.scorer);
    return status == STATUS_OK ? graph_copy(task, &optima.items[0].dag, &result->dag) : status;
}
