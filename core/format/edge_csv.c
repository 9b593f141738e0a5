#include "core/format/edge_csv.h"

#include "core/format/csv_field.h"

static Status write_row(Task *task, const char *from, const char *to, Text *text) {
    TRY(csv_field_write(task, text, bytes_of(from)));
    PUSH(task, text, ',');
    TRY(csv_field_write(task, text, bytes_of(to)));
    return text_append(task, text, bytes_of("\n"));
}

static Status write_rows(Task *task, Names names, Node from, const NodeSet *targets, Text *text) {
    for (size_t i = 0; i < targets->count; i++)
        TRY(write_row(task, names.items[from], names.items[targets->items[i]], text));
    return STATUS_OK;
}

Status edge_csv_write(Task *task, const Graph *graph, Text *text) {
    TRY(write_row(task, "from", "to", text));
    for (Node v = 0; v < graph->names.count; v++) {
        TRY(write_rows(task, graph->names, v, &graph->children[v], text));
        TRY(write_rows(task, graph->names, v, &graph->neighbours[v], text));
        if (!graph->parents[v].count && !graph->children[v].count && !graph->neighbours[v].count)
            TRY(write_row(task, graph->names.items[v], "", text));
    }
    return STATUS_OK;
}
