/* The writing half of graph_json.h. */
#include "server/api/graph_json.h"
#include "server/api/json_text.h"

json_t *nodes_json(Names names, const Node *nodes, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(names.items[nodes[i]]));
    return array;
}

json_t *edge_json(Names names, Edge edge) {
    return nodes_json(names, (Node[]){edge.from, edge.to}, 2);
}

json_t *edges_json(Names names, const EdgeList *edges) {
    json_t *array = json_array();
    for (size_t i = 0; i < edges->count; i++)
        json_array_append_new(array, edge_json(names, edges->items[i]));
    return array;
}

Status graph_printer_init(Task *task, GraphPrinter *printer, Names names) {
    Text nodes = {0};
    Bytes *quoted;
    ALLOC_RAW(task, quoted, names.count);
    for (Node v = 0; v < names.count; v++) {
        if (v)
            PUSH(task, &nodes, ',');
        size_t start = nodes.count;
        TRY(json_text_string(task, &nodes, names.items[v]));
        quoted[v].size = nodes.count - start;
    }
    for (Node v = 0; v < names.count; v++)
        quoted[v].data = v ? quoted[v - 1].data + quoted[v - 1].size + 1 : nodes.items;
    *printer = (GraphPrinter){quoted, text_bytes(&nodes)};
    return STATUS_OK;
}

static Status print_edge(Task *task, Bytes from, Bytes to, Text *text) {
    RESERVE(task, text, from.size + to.size + sizeof ",[,]");
    char *out = text->items + text->count;
    if (out[-1] != '[')
        *out++ = ',';
    *out++ = '[';
    out = mempcpy(out, from.data, from.size);
    *out++ = ',';
    out = mempcpy(out, to.data, to.size);
    *out++ = ']';
    text->count = (size_t)(out - text->items);
    return STATUS_OK;
}

static Status print_links(Task *task, const GraphPrinter *printer, const Graph *graph,
                          bool undirected, Text *text) {
    const NodeSet *targets = undirected ? graph->neighbours : graph->children;
    TRY(text_append(task, text, bytes_of(undirected ? "],\"undirected\":[" : "],\"directed\":[")));
    for (Node u = 0; u < graph->names.count; u++)
        for (size_t i = 0; i < targets[u].count; i++) {
            Node v = targets[u].items[i];
            if (!undirected || u < v)
                TRY(print_edge(task, printer->quoted[u], printer->quoted[v], text));
        }
    return STATUS_OK;
}

/* The three members and the closing brace. */
static Status print_members(Task *task, const GraphPrinter *printer, const Graph *graph,
                            Text *text) {
    TRY(text_append(task, text, bytes_of("\"nodes\":[")));
    TRY(text_append(task, text, printer->nodes));
    TRY(print_links(task, printer, graph, false, text));
    TRY(print_links(task, printer, graph, true, text));
    return text_append(task, text, bytes_of("]}"));
}

Status graph_print(Task *task, const GraphPrinter *printer, const Graph *graph, Text *text) {
    PUSH(task, text, '{');
    return print_members(task, printer, graph, text);
}

Status graph_print_member(Task *task, const GraphPrinter *printer, const char *key,
                          const Graph *graph, Text *text) {
    json_text_reopen(text);
    TRY(text_printf(task, text, "\"%s\":", key));
    TRY(graph_print(task, printer, graph, text));
    return text_append(task, text, bytes_of("}"));
}

Status graph_print_merged(Task *task, const GraphPrinter *printer, const Graph *graph, Text *text) {
    json_text_reopen(text);
    return print_members(task, printer, graph, text);
}
