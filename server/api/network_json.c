#include "server/api/network_json.h"

#include "core/format/sketch.h"
#include "server/api/graph_json.h"
#include "server/api/json_text.h"

static Status read_strings(Task *task, const json_t *array, StringList *strings) {
    *strings = (StringList){0};
    for (size_t i = 0; i < json_array_size(array); i++)
        PUSH(task, strings, json_string_value(json_array_get(array, i)));
    return STATUS_OK;
}

static Status read_numbers(Task *task, const json_t *array, NumberList *numbers) {
    numbers->count = 0;
    for (size_t i = 0; i < json_array_size(array); i++)
        PUSH(task, numbers, json_number_value(json_array_get(array, i)));
    return STATUS_OK;
}

static Status read_variable(Task *task, const json_t *object, Sketch *sketch) {
    StringList states;
    NumberList cuts = {0};
    SketchVariable *variable;
    TRY(read_strings(task, json_object_get(object, "states"), &states));
    TRY(sketch_add_variable(task, sketch, json_member_string(object, "name"), states, &variable));
    TRY(read_numbers(task, json_object_get(object, "cuts"), &cuts));
    return json_object_get(object, "cuts") ? sketch_set_cuts(task, variable, cuts) : STATUS_OK;
}

static Status read_table(Task *task, const json_t *object, Sketch *sketch) {
    const json_t *table = json_object_get(object, "table");
    StringList parents;
    NumberList numbers = {0};
    SketchVariable *variable;
    TRY(read_strings(task, json_object_get(object, "parents"), &parents));
    TRY(sketch_add_table(task, sketch, json_member_string(object, "name"), parents, &variable));
    if (json_array_size(table) != variable->rows)
        return FAIL(task, INVALID,
                    "The table of \"%s\" has %zu rows, and needs %zu: one for each combination of "
                    "its parents' states.",
                    variable->name, json_array_size(table), variable->rows);
    for (size_t row = 0; row < variable->rows; row++) {
        TRY(read_numbers(task, json_array_get(table, row), &numbers));
        TRY(sketch_set_row(task, sketch, variable, row, numbers));
    }
    if (!json_object_get(object, "experience"))
        return STATUS_OK;
    TRY(read_numbers(task, json_object_get(object, "experience"), &numbers));
    return sketch_set_experience(task, variable, numbers);
}

static Status read_each(Task *task, const json_t *variables, Sketch *sketch,
                        Status (*read)(Task *task, const json_t *object, Sketch *sketch)) {
    for (size_t i = 0; i < json_array_size(variables); i++) {
        Status status = read(task, json_array_get(variables, i), sketch);
        if (status != STATUS_OK) {
            error_prefix(task->error, "variables[%zu]: ", i);
            return status;
        }
    }
    return STATUS_OK;
}

Status network_read(Call *call, const json_t *body, Network *network) {
    const json_t *variables = json_object_get(body, "variables");
    Sketch sketch = {0};
    Graph stated, actual;
    TRY(read_each(call->task, variables, &sketch, read_variable));
    TRY(read_each(call->task, variables, &sketch, read_table));
    TRY(sketch_finish(call->task, &sketch, network));
    if (!json_object_get(body, "graph"))
        return STATUS_OK;
    TRY(graph_read(call, json_object_get(body, "graph"), "graph", &network->names, &stated));
    TRY(network_dag(call->task, network, &actual));
    if (!graph_equal(&stated, &actual))
        return FAIL(call->task, INVALID,
                    "graph: Its edges differ from the variables' parents. Leave it out.");
    return STATUS_OK;
}

static json_t *variable_json(const Network *network, Node v) {
    const Variable *variable = &network->variables[v];
    const NodeSet *parents = &network->tables[v]->parents;
    json_t *object = json_pack("{ss so so}", "name", network->names.items[v], "states",
                               json_strings(variable->states, variable->state_count), "parents",
                               nodes_json(network->names, parents->items, parents->count));
    if (variable->cuts)
        json_object_set_new(object, "cuts",
                            json_doubles(variable->cuts, variable->state_count - 1));
    return object;
}

/* Row by row, since a large table has tens of megabytes. */
static Status send_variable(Task *task, Sink sink, Text *text, const Network *network, Node v) {
    const Conditional *table = network->tables[v];
    uint32_t states = network_states(network, v);
    ArenaMark mark = json_mark();
    TRY(json_print(task, variable_json(network, v), text));
    json_rewind(mark);
    json_text_reopen(text);
    for (size_t row = 0; row < table->rows; row++) {
        TRY(text_append(task, text, bytes_of(row ? "," : "\"table\":[")));
        TRY(json_text_numbers(task, text, table->probabilities + row * states, states));
        TRY(sink.write(task, sink.context, text_bytes(text)));
        text->count = 0;
    }
    TRY(text_append(task, text, bytes_of(table->experience ? "],\"experience\":" : "]")));
    if (table->experience)
        TRY(json_text_numbers(task, text, table->experience, table->rows));
    return text_append(task, text, bytes_of("}"));
}

Status network_reply(Call *call, const StoredNetwork *stored) {
    Task *task = call->task;
    const Network *network = &stored->network;
    Graph dag;
    GraphPrinter printer;
    Text text = {0};
    TRY(network_dag(task, network, &dag));
    TRY(graph_printer_init(task, &printer, network->names));
    TRY(json_print(task, json_pack("{ss}", "id", call->id), &text));
    json_text_reopen(&text);
    TRY(text_append(task, &text, bytes_of(stored->account + 1)));
    TRY(graph_print_member(task, &printer, "graph", &dag, &text));
    json_text_reopen(&text);
    Sink sink = call_sink(call, JSON_TYPE);
    for (Node v = 0; v < network->names.count; v++) {
        TRY(text_append(task, &text, bytes_of(v ? "," : "\"variables\":[")));
        TRY(send_variable(task, sink, &text, network, v));
    }
    TRY(text_append(task, &text, bytes_of("]}\n")));
    return sink.write(task, sink.context, text_bytes(&text));
}
