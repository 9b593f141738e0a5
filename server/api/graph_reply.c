#include "server/api/graph_reply.h"

#include "core/format/dot.h"
#include "core/format/edge_csv.h"
#include "core/format/model_string.h"
#include "server/api/graph_json.h"

struct GraphFormat {
    const char *name, *content_type;
    Status (*write)(Task *task, const Graph *graph, Text *text);
};

static const GraphFormat formats[] = {
    {"model", "text/plain; charset=utf-8", model_string_write},
    {"csv", "text/csv; charset=utf-8", edge_csv_write},
    {"dot", "text/vnd.graphviz; charset=utf-8", dot_write},
    {"svg", "image/svg+xml", svg_write},
};

/* NULL is JSON, which wins a tie. */
static const GraphFormat *accepted(const Request *request) {
    const GraphFormat *best = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (request_accepts(request, formats[i].content_type) >
            request_accepts(request, best ? best->content_type : JSON_TYPE))
            best = &formats[i];
    return best;
}

static Status find_format(Task *task, const char *name, const GraphFormat **format) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            *format = &formats[i];
    if (!*format && strcmp(name, "json") != 0)
        return FAIL(task, INVALID, "?format= must be json, model, csv, dot or svg, not \"%s\".",
                    name);
    return STATUS_OK;
}

Status graph_format_choose(Call *call, const GraphFormat **format) {
    const char *name = call_parameter(call, "format");
    *format = name ? NULL : accepted(call->request);
    if (name)
        TRY(find_format(call->task, name, format));
    bool drawn = *format && (*format)->write == svg_write;
    return drawn && call->route->defers ? call_defer(call) : STATUS_OK;
}

bool graph_format_needs_dag(const GraphFormat *format) {
    return format && format->write == model_string_write;
}

static Status reply_printed(Call *call, Text *text) {
    PUSH(call->task, text, '\n');
    return call_reply_bytes(call, JSON_TYPE, text_bytes(text));
}

Status graph_reply(Call *call, const GraphFormat *format, const Graph *graph) {
    Text text = {0};
    if (format) {
        TRY(format->write(call->task, graph, &text));
        return call_reply_bytes(call, format->content_type, text_bytes(&text));
    }
    GraphPrinter printer;
    TRY(graph_printer_init(call->task, &printer, graph->names));
    TRY(graph_print(call->task, &printer, graph, &text));
    return reply_printed(call, &text);
}

Status graph_reply_member(Call *call, json_t *object, const char *key, const Graph *graph) {
    Text text = {0};
    GraphPrinter printer;
    TRY(graph_printer_init(call->task, &printer, graph->names));
    TRY(json_print(call->task, object, &text));
    TRY(graph_print_member(call->task, &printer, key, graph, &text));
    return reply_printed(call, &text);
}
