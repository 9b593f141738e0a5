#include "server/api/learn_json.h"

#include <math.h>

#include "core/learn/framework.h"
#include "core/learn/pc.h"
#include "server/api/graph_json.h"
#include "server/api/json_text.h"

static void put(json_t *object, const char *key, json_t *value) {
    json_object_set_new(object, key, value);
}

static json_t *steps_json(Names names, const FrameworkSteps *steps) {
    json_t *array = json_array();
    for (size_t i = 0; i < steps->list.count; i++) {
        const FrameworkStep *step = &steps->list.items[i];
        json_t *object = json_object();
        put(object, "edge", edge_json(names, step->edge));
        put(object, "collides_with",
            nodes_json(names, step->collides_with.items, step->collides_with.count));
        put(object, "directed", edges_json(names, &step->directed));
        put(object, "undirected", edges_json(names, &step->undirected));
        put(object, "gain", json_double(score_to_double(step->gain)));
        put(object, "score", json_double(score_to_double(step->score)));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *conflicts_json(Names names, const PcDetails *details) {
    static const char *const kinds[] = {[CONFLICT_COLLIDER_DROPPED] = "collider_dropped",
                                        [CONFLICT_COLLIDER_ADDED] = "collider_added",
                                        [CONFLICT_EDGE_DROPPED] = "edge_dropped"};
    json_t *array = json_array();
    for (size_t i = 0; i < details->conflicts.count; i++) {
        const Conflict *conflict = &details->conflicts.items[i];
        json_t *object = json_object();
        put(object, "resolution", json_string(kinds[conflict->kind]));
        put(object, "between", edge_json(names, conflict->pair));
        if (conflict->middle != NODE_NONE)
            put(object, "at", json_string(names.items[conflict->middle]));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *votes_json(Names names, const Bootstrap *bootstrap) {
    json_t *array = json_array();
    for (size_t i = 0; i < bootstrap->edges.count; i++) {
        const EdgeVotes *votes = &bootstrap->edges.items[i];
        EdgeShares shares = bootstrap_shares(bootstrap, votes);
        json_t *object = json_object();
        put(object, "between", edge_json(names, votes->pair));
        put(object, "absent", json_double(shares.absent));
        put(object, "forward", json_double(shares.forward));
        put(object, "backward", json_double(shares.backward));
        put(object, "undirected", json_double((double)votes->undirected / bootstrap->resamples));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *summary_json(const Learning *learning) {
    const LearnResult *result = &learning->result;
    const ScoreSpec *spec = &learning->problem.score;
    json_t *object = json_object();
    put(object, "algorithm", json_string(learning->algorithm->name));
    put(object, "score",
        result->score == SCORE_NONE ? json_null() : json_double(score_to_double(result->score)));
    put(object, "score_name", json_string(spec->rule->name));
    if (spec->rule->uses_ess)
        put(object, "ess", json_double(spec->ess));
    put(object, "rows", json_count(learning->view.total));
    put(object, "rows_used", json_count(result->used.rows));
    put(object, "missing_cells", json_string(result->used.method));
    put(object, "seconds", json_double(round(learning->seconds * 1e6) / 1e6));
    return object;
}

static void put_details(json_t *object, const Learning *learning) {
    const LearnResult *result = &learning->result;
    Names names = learning->view.names;
    if (result->pc) {
        put(object, "test", json_string(independence_test_name(learning->problem.test)));
        put(object, "alpha", json_double(learning->problem.alpha));
        put(object, "tests", json_count(result->pc->tests));
        put(object, "cut_short", json_count(result->pc->cut_short));
        put(object, "conflicts", conflicts_json(names, result->pc));
    }
    if (result->steps)
        put(object, "steps", steps_json(names, result->steps));
    if (learning->bootstrap.resamples)
        put(object, "edges", votes_json(names, &learning->bootstrap));
}

static Status print_nodes(Task *task, const GraphPrinter *printer, const char *opening,
                          const Node *nodes, size_t count, Text *text) {
    TRY(text_append(task, text, bytes_of(opening)));
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            TRY(text_append(task, text, bytes_of(",")));
        TRY(text_append(task, text, printer->quoted[nodes[i]]));
    }
    return STATUS_OK;
}

/* Straight to text, since a large table has tens of thousands of them. */
static Status print_separations(Task *task, const GraphPrinter *printer, const PcDetails *details,
                                Text *text) {
    json_text_reopen(text);
    TRY(text_append(task, text, bytes_of("\"separating_sets\":[")));
    for (size_t i = 0; i < details->separations.count; i++) {
        const SeparatingSet *set = &details->separations.items[i];
        Node pair[] = {set->pair.from, set->pair.to};
        TRY(print_nodes(task, printer, i ? ",{\"between\":[" : "{\"between\":[", pair, 2, text));
        TRY(print_nodes(task, printer, "],\"given\":[", set->given.items, set->given.count, text));
        TRY(text_printf(task, text, "],\"p\":%.9g}", exp(set->log_p)));
    }
    return text_append(task, text, bytes_of("]}"));
}

Status learning_reply(Call *call, const Learning *learning) {
    Task *task = call->task;
    const LearnResult *result = &learning->result;
    json_t *object = summary_json(learning);
    put_details(object, learning);
    Text text = {0};
    GraphPrinter printer;
    TRY(json_print(task, object, &text));
    TRY(graph_printer_init(task, &printer, learning->view.names));
    TRY(graph_print_member(task, &printer, "dag", &result->dag, &text));
    TRY(graph_print_member(task, &printer, "pog", &result->pog, &text));
    if (learning->bootstrap.resamples)
        TRY(graph_print_member(task, &printer, "consensus", &learning->bootstrap.consensus, &text));
    if (result->pc)
        TRY(print_separations(task, &printer, result->pc, &text));
    TRY(text_append(task, &text, bytes_of("\n")));
    return call_reply_bytes(call, JSON_TYPE, text_bytes(&text));
}
