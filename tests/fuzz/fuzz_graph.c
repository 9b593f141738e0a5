/* Model strings and lists of edges: what can be written reads back the same. */
#include "core/format/edge_csv.h"
#include "core/format/model_string.h"
#include "tests/fuzz/fuzz.h"

static const struct {
    Status (*read)(Task *task, Bytes text, Graph *graph);
    Status (*write)(Task *task, const Graph *graph, Text *text);
} formats[] = {{model_string_read, model_string_write}, {edge_csv_read, edge_csv_write}};

static void round_trip(Task *task, const Graph *graph, size_t format) {
    Text text = {0};
    Graph again;
    if (!graph->names.count || !accepted(task, formats[format].write(task, graph, &text)))
        return;
    DEMAND(formats[format].read(task, text_bytes(&text), &again) == STATUS_OK);
    DEMAND(graph->names.count == again.names.count && graph_equal(graph, &again));
    for (Node v = 0; v < again.names.count; v++)
        DEMAND(strcmp(graph->names.items[v], again.names.items[v]) == 0);
}

void fuzz_one(Task *task, Bytes input) {
    for (size_t in = 0; in < COUNT_OF(formats); in++) {
        Graph graph;
        if (accepted(task, formats[in].read(task, input, &graph)))
            for (size_t out = 0; out < COUNT_OF(formats); out++)
                round_trip(task, &graph, out);
    }
}
