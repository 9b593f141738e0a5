#include "server/api/dataset_json.h"

#include "core/table/spelling.h"

typedef struct {
    Call *call;
    RowsJson *rows;
    JsonCursor *cursor;
    Bytes name; /* of the field being read, with its quotes */
    json_t *variables;
} Reader;

static Status parse_variables(void *context) {
    Reader *reader = context;
    JsonCursor *cursor = reader->cursor;
    json_error_t fault;
    Bytes rest = {cursor->at, (size_t)(cursor->end - cursor->at)};
    TRY(json_parse_with(cursor->task, rest, JSON_DISABLE_EOF_CHECK, &reader->variables, &fault));
    const char *stop = reader->variables ? cursor->at + fault.position : cursor->end;
    size_t line = cursor->line;
    for (; cursor->at < stop; cursor->at++)
        cursor->line += *cursor->at == '\n';
    if (!reader->variables)
        return FAIL(cursor->task, MALFORMED, "The JSON is broken on line %zu: %s.",
                    line + (size_t)fault.line - 1, fault.text);
    return STATUS_OK;
}

static Status read_variables(Reader *reader) {
    TRY(json_cursor_whole(reader->cursor, parse_variables, reader));
    TRY(call_validate(reader->call, json_pack("{sO}", "variables", reader->variables),
                      "datasets.json#/$defs/create"));
    for (size_t i = 0; i < json_array_size(reader->variables); i++) {
        const char *name = json_member_string(json_array_get(reader->variables, i), "name");
        TRY(rows_json_column(reader->rows, spelling_trim(bytes_of(name)), &(uint32_t){0}));
    }
    return STATUS_OK;
}

static Status read_name(void *context) {
    Reader *reader = context;
    TRY(json_cursor_name(reader->cursor, &reader->name));
    json_cursor_skip_space(reader->cursor);
    return STATUS_OK;
}

static Status read_field(void *context) {
    Reader *reader = context;
    JsonCursor *cursor = reader->cursor;
    TRY(json_cursor_whole(cursor, read_name, reader));
    bool rows = bytes_equal(reader->name, bytes_of("\"rows\""));
    if (!rows && !bytes_equal(reader->name, bytes_of("\"variables\"")))
        return FAIL(
            cursor->task, INVALID,
            "The field %.*s is not known. A dataset has \"variables\" and \"rows\", and takes "
            "its options in the query. To send one row alone, put it in an array; from pandas, "
            "use to_json(orient=\"records\").",
            SHOWN(reader->name));
    if (rows ? reader->rows->upload->sheet.rows > 0 : reader->variables != NULL)
        return FAIL(cursor->task, MALFORMED, "The field %.*s is a duplicate.", SHOWN(reader->name));
    if (!rows)
        return read_variables(reader);
    if (*cursor->at != '[')
        return *cursor->at ? FAIL(cursor->task, INVALID, "\"rows\" must be an array of objects.")
                           : json_cursor_refuse(cursor, "an array");
    return rows_json_array(reader->rows);
}

/* NDJSON has a whole object on its first line, and another on a later one. */
static bool is_ndjson(const Request *request, const char *start) {
    if (request_type_holds(request, "ndjson") || request_type_holds(request, "jsonl"))
        return true;
    const char *stop = start + strcspn(start, "\r\n");
    Bytes first = spelling_trim((Bytes){start, (size_t)(stop - start)});
    return first.data[first.size - 1] == '}' && stop[strspn(stop, " \t\r\n")] == '{';
}

Status dataset_json_read(Call *call, RowsJson *rows, json_t **variables) {
    Reader reader = {call, rows, &rows->cursor};
    *variables = NULL;
    if (rows->cursor.next != '{' || is_ndjson(call->request, rows->cursor.at))
        return rows_json_all(rows);
    TRY(json_cursor_items(&rows->cursor, read_field, &reader));
    *variables = reader.variables;
    return json_cursor_finish(&rows->cursor);
}
