#include "server/api/rows_json.h"

/* Rows are mostly written alike. So each column remembers which came after it, and the text from
 * the comma before its name up to its value, which then need only be compared. */
struct RowMember {
    size_t attempt;    /* the last that set it */
    uint32_t follower; /* a member; 0 while there is none */
    uint8_t size, lines;
    char lead[WINDOW_PADDING];
};

Status rows_json_open(Task *task, Window *window, Upload *upload, RowsJson *reader) {
    *reader = (RowsJson){.upload = upload};
    upload->places.unit = "Row";
    PUSH(task, &reader->members, (RowMember){0});
    return json_cursor_open(task, window, &reader->cursor);
}

Status rows_json_column(RowsJson *reader, Bytes name, uint32_t *column) {
    Task *task = reader->cursor.task;
    bool is_new;
    if (name.size == 0)
        return FAIL(task, INVALID, "A variable's name cannot be empty.");
    TRY(upload_column(task, reader->upload, name, column, &is_new));
    if (is_new)
        PUSH(task, &reader->members, (RowMember){0});
    return STATUS_OK;
}

static Status read_name(RowsJson *reader, uint32_t *index) {
    JsonCursor *cursor = &reader->cursor;
    const char *start = cursor->at;
    size_t line = cursor->line;
    Bytes raw, name;
    TRY(json_cursor_name(cursor, &raw));
    TRY(json_cursor_decode(cursor, raw, &name));
    TRY(rows_json_column(reader, name, index));
    json_cursor_skip_space(cursor);
    RowMember *member = &reader->members.items[++*index];
    size_t size = (size_t)(cursor->at - start);
    member->size = size <= sizeof member->lead ? (uint8_t)size : 0;
    member->lines = (uint8_t)(cursor->line - line);
    memcpy(member->lead, start, member->size);
    return STATUS_OK;
}

/* `*index` is the member before, and becomes this one. */
static Status find_member(RowsJson *reader, uint32_t *index) {
    uint32_t before = *index;
    const RowMember *likely =
        &reader->members.items[ *index = reader->members.items[before].follower];
    if (likely->size && memcmp(reader->cursor.at, likely->lead, likely->size) == 0) {
        reader->cursor.at += likely->size;
        reader->cursor.line += likely->lines;
        return STATUS_OK;
    }
    TRY(read_name(reader, index));
    reader->members.items[before].follower = *index;
    return STATUS_OK;
}

static Status read_value(RowsJson *reader, uint32_t column) {
    JsonCursor *cursor = &reader->cursor;
    Sheet *sheet = &reader->upload->sheet;
    json_cursor_skip_space(cursor);
    if (*cursor->at == '[' || *cursor->at == '{')
        return FAIL(cursor->task, INVALID,
                    "\"%s\" holds an array or an object. A row is one flat object whose values are "
                    "strings, numbers, booleans or null; several rows are an array of those.",
                    sheet->columns.items[column].name);
    Bytes raw, value;
    uint32_t code;
    TRY(json_cursor_scalar(cursor, &raw));
    if (recent_find(reader->upload->recent, column, raw, &code)) {
        sheet_set_code(&sheet->columns.items[column], sheet->rows, code);
        return STATUS_OK;
    }
    TRY(json_cursor_decode(cursor, raw, &value));
    return upload_put(cursor->task, reader->upload, column, raw, value);
}

static Status read_member(RowsJson *reader, uint32_t *index) {
    TRY(find_member(reader, index));
    RowMember *member = &reader->members.items[*index];
    if (member->attempt == reader->attempt)
        return FAIL(reader->cursor.task, INVALID, "\"%s\" is a duplicate. Give it once.",
                    reader->upload->sheet.columns.items[*index - 1].name);
    member->attempt = reader->attempt;
    return read_value(reader, *index - 1);
}

static Status read_members(void *context) {
    RowsJson *reader = context;
    JsonCursor *cursor = &reader->cursor;
    reader->attempt++;
    if (!json_cursor_skip(cursor, '{'))
        return strchr("[\"-0123456789tfn", *cursor->at) && *cursor->at
                   ? FAIL(cursor->task, INVALID, "A row must be an object, as {\"Rain\": \"yes\"}.")
                   : json_cursor_refuse_item(cursor, "a row");
    if (json_cursor_skip(cursor, '}'))
        return STATUS_OK;
    uint32_t index = 0;
    do
        TRY(read_member(reader, &index));
    while (json_cursor_skip(cursor, ','));
    return json_cursor_skip(cursor, '}') ? STATUS_OK
                                         : json_cursor_refuse(cursor, "a comma or a closing brace");
}

static Status read_row(void *context) {
    RowsJson *reader = context;
    Task *task = reader->cursor.task;
    Sheet *sheet = &reader->upload->sheet;
    TRY(upload_begin_row(task, reader->upload, sheet->rows + 1));
    Status status = json_cursor_whole(&reader->cursor, read_members, reader);
    if (status == STATUS_INVALID)
        error_prefix(task->error, "Row %zu: ", sheet->rows + 1);
    TRY(status);
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (reader->members.items[i + 1].attempt != reader->attempt)
            sheet_set_code(&sheet->columns.items[i], sheet->rows, 0);
    sheet->rows++;
    return STATUS_OK;
}

Status rows_json_array(RowsJson *reader) {
    return json_cursor_items(&reader->cursor, read_row, reader);
}

Status rows_json_all(RowsJson *reader) {
    JsonCursor *cursor = &reader->cursor;
    if (cursor->next == '[') {
        TRY(rows_json_array(reader));
        return json_cursor_finish(cursor);
    }
    do {
        TRY(read_row(reader));
        TRY(json_cursor_peek(cursor));
    } while (cursor->at < cursor->end);
    return STATUS_OK;
}
