#include "server/api/rows_json.h"

#include <ctype.h>

#include "core/table/number.h"
#include "core/table/spelling.h"

typedef struct {
    Call *call;
    Task *task;
    Window *window;
    Upload *upload;
    const char *at, *end; /* a NUL follows the end */
    size_t line;
    Text scratch;
    LIST(uint32_t) order; /* the columns of the last row's members, as the next will likely have */
    LIST(size_t) seen;    /* by column: the attempt at a row that last set it */
    size_t attempt;
    Bytes name; /* of the dataset's member being read */
    json_t *variables;
    char next; /* what peek found, or NUL at the end */
} Reader;

static void skip_space(Reader *reader) {
    for (; *reader->at == ' ' || *reader->at == '\n' || *reader->at == '\r' || *reader->at == '\t';
         reader->at++)
        reader->line += *reader->at == '\n';
}

static Status refuse(Reader *reader, const char *expected) {
    return FAIL(reader->task, MALFORMED, "The JSON is broken on line %zu: expected %s%s.",
                reader->line, expected, reader->at >= reader->end ? ", but it ends" : "");
}

static bool skip(Reader *reader, char sign) {
    skip_space(reader);
    bool found = *reader->at == sign;
    reader->at += found;
    return found;
}

/* Runs a step, and again with more in the window for as long as it runs into the end. */
static Status whole(Reader *reader, Status (*step)(Reader *)) {
    Window *window = reader->window;
    for (size_t line = reader->line;; reader->line = line) {
        window->at = (size_t)(reader->at - window->buffer.items);
        Status status = step(reader);
        if (window->ended || reader->at < reader->end)
            return status;
        TRY(window_refill(reader->task, window));
        reader->at = window->buffer.items;
        reader->end = reader->at + window->buffer.count;
    }
}

static Status peek(Reader *reader) {
    skip_space(reader);
    reader->next = *reader->at;
    return STATUS_OK;
}

/* With its quotes. */
static Status scan_string(Reader *reader, Bytes *raw) {
    const char *at = reader->at + 1;
    while (*at != '"' && (uint8_t)*at >= ' ')
        at += 1 + (*at == '\\' && at[1]);
    *raw = (Bytes){reader->at, (size_t)(at + 1 - reader->at)};
    reader->at = at + (*at == '"');
    return *at == '"' ? STATUS_OK : refuse(reader, "a closing quote");
}

static Status unescape(Reader *reader, Bytes *text) {
    ArenaMark mark = json_mark();
    json_t *string;
    TRY(json_parse_with(reader->task, *text, 0, &string, NULL));
    if (!string)
        return refuse(reader, "a string with valid escapes and no \\u0000");
    reader->scratch.count = 0;
    TRY(text_append(reader->task, &reader->scratch, bytes_of(json_string_value(string))));
    json_rewind(mark);
    *text = text_bytes(&reader->scratch);
    return STATUS_OK;
}

/* Stricter than a number in a string: not +1, .5 or 5. */
static bool is_json_number(Bytes raw) {
    const char *point = memchr(raw.data, '.', raw.size);
    return isdigit((unsigned char)raw.data[raw.data[0] == '-']) &&
           (!point || isdigit((unsigned char)point[1])) && number_read(raw, &(double){0});
}

static Status decode(Task *task, void *context, Bytes raw, Bytes *value) {
    Reader *reader = context;
    *value = raw;
    if (raw.data[0] == '"') {
        TRY(spelling_check(task, raw));
        if (memchr(raw.data, '\\', raw.size))
            TRY(unescape(reader, value));
        else
            *value = (Bytes){raw.data + 1, raw.size - 2};
        *value = spelling_trim(*value);
    } else if (bytes_equal(raw, bytes_of("null"))) {
        value->size = 0;
    } else if (!bytes_equal(raw, bytes_of("true")) && !bytes_equal(raw, bytes_of("false")) &&
               !is_json_number(raw)) {
        return refuse(reader, "a string, a finite number, true, false or null");
    }
    return STATUS_OK;
}

static Status scan_name(Reader *reader, Bytes *raw) {
    skip_space(reader);
    if (*reader->at != '"')
        return refuse(reader, "a name in double quotes");
    TRY(scan_string(reader, raw));
    return skip(reader, ':') ? STATUS_OK : refuse(reader, "a colon");
}

static Status scan_value(Reader *reader, const char *name, Bytes *raw) {
    skip_space(reader);
    if (*reader->at == '"')
        return scan_string(reader, raw);
    if (*reader->at == '[' || *reader->at == '{')
        return FAIL(reader->task, INVALID,
                    "\"%s\" holds an array or an object. A row is one flat object whose values are "
                    "strings, numbers, booleans or null; several rows are an array of those.",
                    name);
    const char *at = reader->at;
    while ((uint8_t)*at > ' ' && *at != ',' && *at != '}' && *at != ']')
        at++;
    *raw = (Bytes){reader->at, (size_t)(at - reader->at)};
    reader->at = at;
    return raw->size && at < reader->end ? STATUS_OK : refuse(reader, "a value and a brace");
}

static Status add_column(Reader *reader, Bytes name, uint32_t *column, bool *is_new) {
    if (name.size == 0)
        return FAIL(reader->task, INVALID, "A variable's name cannot be empty.");
    TRY(upload_column(reader->task, reader->upload, name, column, is_new));
    if (*is_new)
        PUSH(reader->task, &reader->seen, 0);
    return STATUS_OK;
}

static Status find_column(Reader *reader, size_t member, Bytes raw, uint32_t *column) {
    if (member == reader->order.count) {
        PUSH(reader->task, &reader->order, 0);
    } else {
        Bytes last = reader->upload->names.keys.items[ *column = reader->order.items[member]];
        if (bytes_equal(last, (Bytes){raw.data + 1, raw.size - 2}) &&
            !memchr(last.data, '\\', last.size))
            return STATUS_OK;
    }
    Bytes name;
    TRY(decode(reader->task, reader, raw, &name));
    TRY(add_column(reader, name, column, &(bool){0}));
    reader->order.items[member] = *column;
    return STATUS_OK;
}

static Status read_member(Reader *reader, size_t member) {
    Bytes raw;
    uint32_t column;
    TRY(scan_name(reader, &raw));
    TRY(find_column(reader, member, raw, &column));
    const char *name = reader->upload->sheet.columns.items[column].name;
    if (reader->seen.items[column] == reader->attempt)
        return FAIL(reader->task, INVALID, "\"%s\" is a duplicate. Give it once.", name);
    reader->seen.items[column] = reader->attempt;
    TRY(scan_value(reader, name, &raw));
    Sheet *sheet = &reader->upload->sheet;
    uint32_t code;
    if (recent_find(reader->upload->recent, column, raw, &code)) {
        sheet_set_code(&sheet->columns.items[column], sheet->rows, code);
        return STATUS_OK;
    }
    Bytes value;
    TRY(decode(reader->task, reader, raw, &value));
    return upload_put(reader->task, reader->upload, column, raw, value);
}

static Status read_members(Reader *reader) {
    reader->attempt++;
    if (!skip(reader, '{'))
        return strchr("[\"-0123456789tfn", *reader->at) && *reader->at
                   ? FAIL(reader->task, INVALID, "A row must be an object, as {\"Rain\": \"yes\"}.")
                   : refuse(reader, "a row");
    if (skip(reader, '}'))
        return STATUS_OK;
    size_t member = 0;
    do
        TRY(read_member(reader, member++));
    while (skip(reader, ','));
    return skip(reader, '}') ? STATUS_OK : refuse(reader, "a comma or a closing brace");
}

static Status read_row(Reader *reader) {
    Sheet *sheet = &reader->upload->sheet;
    TRY(upload_begin_row(reader->task, reader->upload, sheet->rows + 1));
    Status status = whole(reader, read_members);
    if (status == STATUS_INVALID)
        error_prefix(reader->task->error, "Row %zu: ", sheet->rows + 1);
    TRY(status);
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (reader->seen.items[i] != reader->attempt)
            sheet_set_code(&sheet->columns.items[i], sheet->rows, 0);
    sheet->rows++;
    return STATUS_OK;
}

/* Reads the items of the array or object that starts here. */
static Status read_items(Reader *reader, Status (*read_item)(Reader *)) {
    char closing = *reader->at++ == '[' ? ']' : '}';
    TRY(whole(reader, peek));
    for (bool more = reader->next != closing; more; reader->at += more) {
        TRY(read_item(reader));
        TRY(whole(reader, peek));
        more = reader->next == ',';
    }
    return skip(reader, closing) ? STATUS_OK : refuse(reader, "a comma or a closing bracket");
}

static Status expect_end(Reader *reader) {
    TRY(whole(reader, peek));
    return reader->at == reader->end ? STATUS_OK : refuse(reader, "nothing more");
}

static Status read_rows(Reader *reader) {
    if (reader->next == '[') {
        TRY(read_items(reader, read_row));
        return expect_end(reader);
    }
    do {
        TRY(read_row(reader));
        TRY(whole(reader, peek));
    } while (reader->at < reader->end);
    return STATUS_OK;
}

static Status begin(Reader *reader, Call *call, Window *window, Upload *upload) {
    Bytes rest = window_rest(window);
    *reader = (Reader){call, call->task, window, upload, rest.data, rest.data + rest.size, 1};
    upload->places.unit = "Row";
    return whole(reader, peek);
}

Status rows_read_json(Call *call, Window *window, Upload *upload) {
    Reader reader;
    TRY(begin(&reader, call, window, upload));
    return read_rows(&reader);
}

static Status parse_variables(Reader *reader) {
    json_error_t fault;
    Bytes rest = {reader->at, (size_t)(reader->end - reader->at)};
    TRY(json_parse_with(reader->task, rest, JSON_DISABLE_EOF_CHECK, &reader->variables, &fault));
    const char *stop = reader->variables ? reader->at + fault.position : reader->end;
    size_t line = reader->line;
    for (; reader->at < stop; reader->at++)
        reader->line += *reader->at == '\n';
    if (!reader->variables)
        return FAIL(reader->task, MALFORMED, "The JSON is broken on line %zu: %s.",
                    line + (size_t)fault.line - 1, fault.text);
    return STATUS_OK;
}

static Status read_variables(Reader *reader) {
    TRY(whole(reader, parse_variables));
    TRY(call_validate(reader->call, json_pack("{sO}", "variables", reader->variables),
                      "datasets.json#/$defs/create"));
    for (size_t i = 0; i < json_array_size(reader->variables); i++) {
        const char *name = json_member_string(json_array_get(reader->variables, i), "name");
        TRY(add_column(reader, spelling_trim(bytes_of(name)), &(uint32_t){0}, &(bool){0}));
    }
    return STATUS_OK;
}

static Status read_name(Reader *reader) {
    TRY(scan_name(reader, &reader->name));
    return peek(reader);
}

static Status refuse_field(Reader *reader, Bytes quoted) {
    return FAIL(reader->task, INVALID,
                "The field %.*s is not known. A dataset has \"variables\" and \"rows\", and takes "
                "its options in the query. To send one row alone, put it in an array; from pandas, "
                "use to_json(orient=\"records\").",
                SHOWN(quoted));
}

static Status read_field(Reader *reader) {
    TRY(whole(reader, read_name));
    bool rows = bytes_equal(reader->name, bytes_of("\"rows\""));
    if (!rows && !bytes_equal(reader->name, bytes_of("\"variables\"")))
        return refuse_field(reader, reader->name);
    if (rows ? reader->upload->sheet.rows > 0 : reader->variables != NULL)
        return FAIL(reader->task, MALFORMED, "The field %.*s is a duplicate.", SHOWN(reader->name));
    if (!rows)
        return read_variables(reader);
    if (reader->next != '[')
        return reader->next ? FAIL(reader->task, INVALID, "\"rows\" must be an array of objects.")
                            : refuse(reader, "an array");
    return read_items(reader, read_row);
}

/* NDJSON has a whole object on its first line, and another on a later one. */
static bool is_ndjson(const Reader *reader) {
    const Request *request = reader->call->request;
    if (request_type_holds(request, "ndjson") || request_type_holds(request, "jsonl"))
        return true;
    const char *stop = reader->at + strcspn(reader->at, "\r\n");
    Bytes first = spelling_trim((Bytes){reader->at, (size_t)(stop - reader->at)});
    return first.data[first.size - 1] == '}' && stop[strspn(stop, " \t\r\n")] == '{';
}

Status rows_read_json_dataset(Call *call, Window *window, Upload *upload, json_t **variables) {
    Reader reader;
    *variables = NULL;
    TRY(begin(&reader, call, window, upload));
    if (reader.next != '{' || is_ndjson(&reader))
        return read_rows(&reader);
    TRY(read_items(&reader, read_field));
    *variables = reader.variables;
    return expect_end(&reader);
}
