/* The answering half of query_json.h. */
#include <math.h>

#include "server/api/graph_json.h"
#include "server/api/query_json.h"

static const double QUICK_CELLS = 2e6; /* a few milliseconds */
static const double FEWEST_TRUSTED_SAMPLES = 100;

typedef struct {
    const Network *network;
    const QueryOptions *options;
    bool averaged;
    const Query *query;
    const Answer *answer;
} Printing;

typedef json_t *CellPrinter(const Answer *answer, size_t cell);

static json_t *probability_json(const Answer *answer, size_t cell) {
    return json_double(answer->estimate.probabilities[cell]);
}

static json_t *error_json(const Answer *answer, size_t cell) {
    return json_double(estimate_error(&answer->estimate, cell));
}

static json_t *bounds_json(const Answer *answer, size_t cell) {
    return json_doubles((double[]){answer->lower[cell], answer->upper[cell]}, 2);
}

static json_t *cells_json(const Printing *printing, CellPrinter *print) {
    const Targets *targets = &printing->query->targets;
    json_t *by_target = json_object();
    for (size_t i = 0; i < targets->nodes.count; i++) {
        Node v = targets->nodes.items[i];
        const Variable *variable = &printing->network->variables[v];
        json_t *by_state = json_object();
        for (uint32_t state = 0; state < variable->state_count; state++)
            json_object_set_new_nocheck(by_state, variable->states[state],
                                        print(printing->answer, targets->starts[i] + state));
        json_object_set_new_nocheck(by_target, printing->network->names.items[v], by_state);
    }
    return by_target;
}

static void add_bearing(const Printing *printing, json_t *object) {
    const Answer *answer = printing->answer;
    const NodeSet *targets = &printing->query->targets.nodes;
    Names names = printing->network->names;
    json_object_set_new(object, "no_bearing",
                        nodes_json(names, answer->no_bearing.items, answer->no_bearing.count));
    if (!printing->options->bearing_by_target)
        return;
    json_t *by_target = json_object();
    for (size_t i = 0; i < targets->count; i++)
        json_object_set_new(
            by_target, names.items[targets->items[i]],
            nodes_json(names, answer->no_bearing_on[i].items, answer->no_bearing_on[i].count));
    json_object_set_new(object, "no_bearing_on", by_target);
}

static json_t *interval_json(const Printing *printing) {
    static const char *const sources[] = {"tables", "structure"};
    return json_pack("{sf si so so}", "level", printing->options->interval.level, "draws",
                     printing->options->interval.draws, "covers",
                     json_strings(sources, printing->averaged ? 2 : 1), "bounds",
                     cells_json(printing, bounds_json));
}

static json_t *explanation_json(const Printing *printing) {
    const Network *network = printing->network;
    const Explanation *explanation = &printing->answer->explanation;
    json_t *states = json_object();
    for (Node v = 0; v < network->names.count; v++)
        if (printing->query->evidence.states[v] == VIEW_MISSING)
            json_object_set_new(states, network->names.items[v],
                                json_string(network->variables[v].states[explanation->states[v]]));
    double logarithm =
        fmin(explanation->log_probability - printing->answer->estimate.log_evidence, 0);
    return json_pack("{so sf sf sb}", "states", states, "probability", exp(logarithm),
                     "log_probability", logarithm, "proven", explanation->proven);
}

static void add_sampling_error(const Printing *printing, json_t *object) {
    double effective = 1 / printing->answer->estimate.all_squares;
    json_t *warnings = json_array();
    if (effective < FEWEST_TRUSTED_SAMPLES)
        json_array_append_new(
            warnings, json_sprintf("The samples weigh as much as only %.0f, so the answer and its "
                                   "errors may both be far off. Raise \"samples\".",
                                   effective));
    json_object_set_new(object, "standard_errors", cells_json(printing, error_json));
    json_object_set_new(object, "effective_samples", json_double(effective));
    json_object_set_new(object, "warnings", warnings);
}

static json_t *add_answer(const Printing *printing, json_t *object) {
    double log_evidence = fmin(printing->answer->estimate.log_evidence, 0);
    json_object_set_new(object, "marginals", cells_json(printing, probability_json));
    json_object_set_new(object, "evidence_probability", json_double(exp(log_evidence)));
    json_object_set_new(object, "log_evidence_probability", json_double(log_evidence));
    add_bearing(printing, object);
    if (printing->averaged)
        json_object_set_new(object, "networks", json_count(printing->answer->members));
    if (printing->options->interval.level > 0)
        json_object_set_new(object, "interval", interval_json(printing));
    if (printing->options->most_probable)
        json_object_set_new(object, "most_probable", explanation_json(printing));
    if (printing->options->method != METHOD_EXACT)
        add_sampling_error(printing, object);
    return object;
}

static Status reply_batch(Call *call, Printing printing, size_t count, json_t *head) {
    Task *task = call->task;
    Sink sink = call_sink(call, JSON_TYPE);
    Text text = {0};
    TRY(json_print(task, head, &text));
    json_text_reopen(&text);
    TRY(text_append(task, &text, bytes_of("\"results\":[")));
    for (size_t i = 0; i < count; i++, printing.query++, printing.answer++) {
        ArenaMark mark = json_mark();
        TRY(text_append(task, &text, bytes_of(i ? "," : "")));
        TRY(json_print(task, add_answer(&printing, json_object()), &text));
        json_rewind(mark);
        TRY(sink.write(task, sink.context, text_bytes(&text)));
        text.count = 0;
    }
    TRY(text_append(task, &text, bytes_of("]}\n")));
    return sink.write(task, sink.context, text_bytes(&text));
}

Status inquiry_reply(Call *call, const Inquiry *inquiry, const Mixture *mixture,
                     const Query *queries, bool averaged, json_t *head) {
    double cells;
    Answer *answers;
    TRY(inquiry_cost(call->task, inquiry, mixture, queries, &cells));
    if (cells > QUICK_CELLS)
        TRY(call_defer(call));
    TRY(inquiry_answer(call->task, inquiry, mixture, queries, &answers));
    Printing printing = {&mixture->items[0].network, &inquiry->options, averaged, queries, answers};
    json_object_set(head, "method", json_object_get(call->body, "method"));
    if (inquiry->batch)
        return reply_batch(call, printing, inquiry->cases.count, head);
    return call_reply(call, add_answer(&printing, head));
}
