/* The answering half of query_json.h. */
#include <math.h>

#include "server/api/graph_json.h"
#include "server/api/json_text.h"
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

typedef Status CellPrinter(Task *task, Text *text, const Answer *answer, size_t cell);

static Status print_probability(Task *task, Text *text, const Answer *answer, size_t cell) {
    return json_text_number(task, text, answer->estimate.probabilities[cell]);
}

static Status print_error(Task *task, Text *text, const Answer *answer, size_t cell) {
    return json_text_number(task, text, estimate_error(&answer->estimate, cell));
}

static Status print_bounds(Task *task, Text *text, const Answer *answer, size_t cell) {
    return json_text_numbers(task, text, (double[]){answer->lower[cell], answer->upper[cell]}, 2);
}

static Status print_key(Task *task, Text *text, const char *key) {
    if (text->items[text->count - 1] != '{')
        PUSH(task, text, ',');
    TRY(json_text_string(task, text, key));
    PUSH(task, text, ':');
    return STATUS_OK;
}

/* Adds a member, by target and state, to the object that is open at the end of the text. */
static Status print_cells(Task *task, Text *text, const Printing *printing, const char *key,
                          CellPrinter *print) {
    const Targets *targets = &printing->query->targets;
    TRY(print_key(task, text, key));
    PUSH(task, text, '{');
    for (size_t i = 0; i < targets->nodes.count; i++) {
        Node v = targets->nodes.items[i];
        const Variable *variable = &printing->network->variables[v];
        TRY(print_key(task, text, printing->network->names.items[v]));
        PUSH(task, text, '{');
        for (uint32_t state = 0; state < variable->state_count; state++) {
            TRY(print_key(task, text, variable->states[state]));
            TRY(print(task, text, printing->answer, targets->starts[i] + state));
        }
        PUSH(task, text, '}');
    }
    PUSH(task, text, '}');
    return STATUS_OK;
}

/* Prints the object, which is not empty, without its closing brace. */
static Status print_open(Task *task, Text *text, const json_t *object) {
    TRY(json_print(task, object, text));
    text->count--;
    return STATUS_OK;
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

static Status print_interval(Task *task, Text *text, const Printing *printing) {
    static const char *const sources[] = {"tables", "structure"};
    IntervalSpec spec = printing->options->interval;
    TRY(print_key(task, text, "interval"));
    TRY(print_open(task, text,
                   json_pack("{sf si so}", "level", spec.level, "draws", spec.draws, "covers",
                             json_strings(sources, printing->averaged ? 2 : 1))));
    TRY(print_cells(task, text, printing, "bounds", print_bounds));
    PUSH(task, text, '}');
    return STATUS_OK;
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
    json_object_set_new(object, "effective_samples", json_double(effective));
    json_object_set_new(object, "warnings", warnings);
}

/* The members of `object` come first. */
static Status print_answer(Task *task, Text *text, const Printing *printing, json_t *object) {
    double log_evidence = fmin(printing->answer->estimate.log_evidence, 0);
    bool sampled = printing->options->method != METHOD_EXACT;
    if (printing->averaged)
        json_object_set_new(object, "networks", json_count(printing->answer->members));
    json_object_set_new(object, "evidence_probability", json_double(exp(log_evidence)));
    json_object_set_new(object, "log_evidence_probability", json_double(log_evidence));
    add_bearing(printing, object);
    if (printing->options->most_probable)
        json_object_set_new(object, "most_probable", explanation_json(printing));
    if (sampled)
        add_sampling_error(printing, object);
    TRY(print_open(task, text, object));
    TRY(print_cells(task, text, printing, "marginals", print_probability));
    if (sampled)
        TRY(print_cells(task, text, printing, "standard_errors", print_error));
    if (printing->options->interval.level > 0)
        TRY(print_interval(task, text, printing));
    PUSH(task, text, '}');
    return STATUS_OK;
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
        TRY(print_answer(task, &text, &printing, json_object()));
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
    Text text = {0};
    TRY(print_answer(call->task, &text, &printing, head));
    PUSH(call->task, &text, '\n');
    return call_reply_bytes(call, JSON_TYPE, text_bytes(&text));
}
