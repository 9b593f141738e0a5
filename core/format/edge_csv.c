#include "core/format/edge_csv.h"

#include <stdlib.h>
#include <strings.h>

#include "core/format/csv.h"
#include "core/format/csv_field.h"
#include "core/graph/draft.h"
#include "core/graph/edges.h"

typedef struct {
    CsvReader csv;
    size_t width, from, to; /* the number of columns, and where those two are */
    GraphDraft draft;
    EdgeList rows;
} Reader;

static bool is_word(Bytes value, const char *word) {
    return value.size == strlen(word) && strncasecmp(value.data, word, value.size) == 0;
}

static Status refuse_header(Task *task, Bytes column) {
    return FAIL(
        task, INVALID,
        "An edge CSV has just the columns from and to, and this header has \"%.*s\". If the "
        "line ends were lost, send the file with curl --data-binary, since -d strips them.",
        (int)column.size, column.data);
}

static Status read_header(Task *task, Reader *reader) {
    TRY(csv_next(task, &reader->csv));
    reader->width = reader->from = reader->to = reader->csv.fields.count;
    for (size_t i = 0; i < reader->width; i++) {
        Bytes name;
        TRY(csv_value(task, &reader->csv, reader->csv.fields.items[i], &name));
        if (is_word(name, "from") && reader->from == reader->width)
            reader->from = i;
        else if (is_word(name, "to") && reader->to == reader->width)
            reader->to = i;
        else if (i || name.size)
            return refuse_header(task, name);
    }
    if (reader->from == reader->width || reader->to == reader->width)
        return FAIL(task, INVALID, "An edge CSV starts with a line that names from and to.");
    return STATUS_OK;
}

static Status read_row(Task *task, Reader *reader) {
    const Bytes *fields = reader->csv.fields.items;
    if (reader->csv.fields.count == 1 && csv_field_is_blank(fields[0]))
        return STATUS_OK;
    if (reader->csv.fields.count != reader->width)
        return FAIL(task, INVALID, "The header has %zu fields, and this row %zu. Make them agree.",
                    reader->width, reader->csv.fields.count);
    Bytes name;
    Edge edge;
    TRY(csv_exact_value(task, &reader->csv, fields[reader->from], &name));
    TRY(draft_node(task, &reader->draft, name, &edge.from));
    TRY(csv_exact_value(task, &reader->csv, fields[reader->to], &name));
    if (name.size) {
        TRY(draft_node(task, &reader->draft, name, &edge.to));
        PUSH(task, &reader->rows, edge);
    }
    return STATUS_OK;
}

/* A row whose reverse is there too is half of an undirected edge. */
static Status draft_rows(Task *task, Reader *reader) {
    const EdgeList *rows = &reader->rows;
    if (rows->count)
        qsort(rows->items, rows->count, sizeof *rows->items, edge_compare);
    for (size_t i = 0; i < rows->count; i++) {
        Edge edge = rows->items[i], reverse = {edge.to, edge.from};
        bool directed = edge.from == edge.to ||
                        !bsearch(&reverse, rows->items, rows->count, sizeof edge, edge_compare);
        if (directed || edge.from < edge.to)
            TRY(draft_link(task, &reader->draft, edge, directed));
    }
    return STATUS_OK;
}

Status edge_csv_read(Task *task, Bytes text, Graph *graph) {
    Reader reader = {.csv.separator = ','};
    TRY(window_open(task, &reader.csv.window, source_of_bytes(&text)));
    TRY(read_header(task, &reader));
    for (;;) {
        TRY(csv_next(task, &reader.csv));
        if (!reader.csv.fields.count)
            break;
        Status status = read_row(task, &reader);
        if (status == STATUS_INVALID)
            error_prefix(task->error, "Line %zu: ", reader.csv.line);
        TRY(status);
    }
    TRY(draft_rows(task, &reader));
    return draft_finish(task, &reader.draft, graph);
}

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
