/* /v1/learn: a structure from a dataset's rows alone. */
#include <string.h>

#include "core/base/clock.h"
#include "server/api/graph_json.h"
#include "server/api/graph_reply.h"
#include "server/api/learn_json.h"
#include "server/api/score_json.h"
#include "server/base/blame.h"
#include "server/service/datasets.h"

static Status read_algorithm(Task *task, const json_t *body, const Algorithm **algorithm) {
    const char *name = json_member_string(body, "algorithm");
    TRY(field_blame(task, learn_find(task, name, algorithm), "algorithm"));
    unsigned given = 0;
    for (unsigned option = 0; learn_option_names[option]; option++)
        if (json_object_get(body, learn_option_names[option]))
            given |= 1U << option;
    return learn_check_options(task, *algorithm, given);
}

static Status read_settings(Task *task, const json_t *body, LearnProblem *problem) {
    const char *test = json_member_string(body, "test");
    if (test)
        TRY(field_blame(task, independence_test_find(task, test, &problem->test), "test"));
    problem->alpha = json_member_number(body, "alpha", problem->alpha);
    problem->effort = json_member_number(body, "effort", problem->effort);
    problem->seed = (uint64_t)json_member_integer(body, "seed", 0);
    return score_spec_read(task, body, &problem->score);
}

static Status view_chosen(Task *task, Dataset *dataset, const json_t *chosen, View *view) {
    if (!chosen)
        return dataset_view(task, dataset, NULL, 0, DATASET_ALL_ROWS, view, NULL);
    const char **strings;
    ALLOC_RAW(task, strings, json_array_size(chosen));
    for (size_t i = 0; i < json_array_size(chosen); i++)
        strings[i] = json_string_value(json_array_get(chosen, i));
    Names names = names_of(strings, json_array_size(chosen));
    return field_blame(task, dataset_view(task, dataset, &names, 0, DATASET_ALL_ROWS, view, NULL),
                       "variables");
}

static Status read_view(Call *call, View *view) {
    Task *task = call->task;
    const char *id = json_member_string(call->body, "dataset");
    SCOPED_DATASET *dataset = NULL;
    TRY(field_blame(task, dataset_acquire(task, call->service, id, &dataset), "dataset"));
    return view_chosen(task, dataset, json_object_get(call->body, "variables"), view);
}

static Status read_request(Call *call, Learning *learning) {
    Task *task = call->task;
    TRY(read_algorithm(task, call->body, &learning->algorithm));
    learning->problem = learn_problem(learning->algorithm, &learning->view, &learning->knowledge);
    TRY(read_settings(task, call->body, &learning->problem));
    TRY(read_view(call, &learning->view));
    TRY(knowledge_read(task, call->body, learning->view.names, &learning->knowledge));
    const json_t *start = json_object_get(call->body, "start");
    if (!start)
        return STATUS_OK;
    Graph graph;
    TRY(graph_read(call, start, "start", &learning->view.names, &graph));
    return field_blame(task, learn_set_start(task, &learning->problem, &graph), "start");
}

/* Where the graph that ?graph= asks for will be, or NULL for the whole reply. */
static Status choose_graph(Call *call, const GraphFormat *format, const Learning *learning,
                           const Graph **graph) {
    const char *name = call_parameter(call, "graph");
    if (!name && format)
        name = graph_format_needs_dag(format) ? "dag" : "pog";
    if (!name)
        *graph = NULL;
    else if (strcmp(name, "pog") == 0)
        *graph = &learning->result.pog;
    else if (strcmp(name, "dag") == 0)
        *graph = &learning->result.dag;
    else if (strcmp(name, "consensus") == 0 && json_member_integer(call->body, "bootstrap", 0))
        *graph = &learning->bootstrap.consensus;
    else
        return FAIL(call->task, INVALID, "?graph= must be pog, dag or, with bootstrap, consensus.");
    return STATUS_OK;
}

static Status run(Task *task, Learning *learning, uint32_t resamples) {
    Task first = *task;
    first.quiet |= resamples > 0;
    TRY(learn_run(&first, learning->algorithm, &learning->problem, &learning->result));
    if (resamples == 0)
        return STATUS_OK;
    return bootstrap_run(task, learning->algorithm, &learning->problem, resamples,
                         &learning->bootstrap);
}

static Status reply_learn(Call *call) {
    Learning learning = {0};
    const GraphFormat *format;
    const Graph *graph;
    double began = clock_seconds();
    TRY(graph_format_choose(call, &format));
    TRY(choose_graph(call, format, &learning, &graph));
    TRY(read_request(call, &learning));
    TRY(run(call->task, &learning, (uint32_t)json_member_integer(call->body, "bootstrap", 0)));
    learning.seconds = clock_seconds() - began;
    return graph ? graph_reply(call, format, graph) : learning_reply(call, &learning);
}

const Route learn_routes[] = {
    {"POST", "/v1/learn", GRAPH_PARAMETERS " graph", "learn.json#/$defs/request", .lane = LANE_SLOW,
     .reply = reply_learn},
    {0},
};
