#include "server/api/json_cursor.h"

#include <ctype.h>

#include "core/table/number.h"
#include "core/table/spelling.h"
#include "server/api/json.h"

Status json_cursor_refuse(JsonCursor *cursor, const char *expected) {
    return FAIL(cursor->task, MALFORMED, "The JSON is broken on line %zu: expected %s%s.",
                cursor->line, expected, cursor->at >= cursor->end ? ", but it ends" : "");
}

Status json_cursor_refuse_item(JsonCursor *cursor, const char *expected) {
    if (*cursor->at != ']' && *cursor->at != '}')
        return json_cursor_refuse(cursor, expected);
    return FAIL(cursor->task, MALFORMED,
                "The JSON is broken on line %zu: expected %s, but found %c. No comma may follow "
                "the last item.",
                cursor->line, expected, *cursor->at);
}

Status json_cursor_whole(JsonCursor *cursor, JsonStep *step, void *context) {
    Window *window = cursor->window;
    for (size_t line = cursor->line;; cursor->line = line) {
        window->at = (size_t)(cursor->at - window->buffer.items);
        Status status = step(context);
        if (window->ended || cursor->at < cursor->end)
            return status;
        TRY(window_refill(cursor->task, window));
        cursor->at = window->buffer.items;
        cursor->end = cursor->at + window->buffer.count;
    }
}

static Status peek(void *context) {
    JsonCursor *cursor = context;
    json_cursor_skip_space(cursor);
    cursor->next = *cursor->at;
    return STATUS_OK;
}

Status json_cursor_peek(JsonCursor *cursor) {
    return json_cursor_whole(cursor, peek, cursor);
}

Status json_cursor_open(Task *task, Window *window, JsonCursor *cursor) {
    Bytes rest = window_rest(window);
    *cursor = (JsonCursor){task, window, rest.data, rest.data + rest.size, 1};
    return json_cursor_peek(cursor);
}

Status json_cursor_items(JsonCursor *cursor, JsonStep *read_item, void *context) {
    char closing = *cursor->at++ == '[' ? ']' : '}';
    TRY(json_cursor_peek(cursor));
    for (bool more = cursor->next != closing; more; cursor->at += more) {
        TRY(read_item(context));
        TRY(json_cursor_peek(cursor));
        more = cursor->next == ',';
    }
    return json_cursor_skip(cursor, closing)
               ? STATUS_OK
               : json_cursor_refuse(cursor, "a comma or a closing bracket");
}

Status json_cursor_finish(JsonCursor *cursor) {
    TRY(json_cursor_peek(cursor));
    return cursor->at == cursor->end ? STATUS_OK : json_cursor_refuse(cursor, "nothing more");
}

static Status scan_string(JsonCursor *cursor, Bytes *raw) {
    const char *at = cursor->at + 1;
    for (; *at != '"' && (uint8_t)*at >= ' '; at++)
        if (__builtin_expect(*at == '\\', 0) && at[1])
            at++;
    *raw = (Bytes){cursor->at, (size_t)(at + 1 - cursor->at)};
    cursor->at = at + (*at == '"');
    return *at == '"' ? STATUS_OK : json_cursor_refuse(cursor, "a closing quote");
}

Status json_cursor_name(JsonCursor *cursor, Bytes *raw) {
    json_cursor_skip_space(cursor);
    if (*cursor->at != '"')
        return json_cursor_refuse_item(cursor, "a name in double quotes");
    TRY(scan_string(cursor, raw));
    return json_cursor_skip(cursor, ':') ? STATUS_OK : json_cursor_refuse(cursor, "a colon");
}

Status json_cursor_scalar(JsonCursor *cursor, Bytes *raw) {
    const char *at = cursor->at;
    if (*at == '"')
        return scan_string(cursor, raw);
    while ((uint8_t)*at > ' ' && *at != ',' && *at != '}' && *at != ']')
        at++;
    *raw = (Bytes){cursor->at, (size_t)(at - cursor->at)};
    cursor->at = at;
    return raw->size && at < cursor->end ? STATUS_OK
                                         : json_cursor_refuse(cursor, "a value and a brace");
}

static Status unescape(JsonCursor *cursor, Bytes *text) {
    ArenaMark mark = json_mark();
    json_t *string;
    TRY(json_parse_with(cursor->task, *text, 0, &string, NULL));
    if (!string)
        return json_cursor_refuse(cursor, "a string with valid escapes and no \\u0000");
    cursor->scratch.count = 0;
    TRY(text_append(cursor->task, &cursor->scratch, bytes_of(json_string_value(string))));
    json_rewind(mark);
    *text = text_bytes(&cursor->scratch);
    return STATUS_OK;
}

/* Stricter than a number in a string: not +1, .5 or 5. */
static bool is_json_number(Bytes raw) {
    const char *point = memchr(raw.data, '.', raw.size);
    return isdigit((unsigned char)raw.data[raw.data[0] == '-']) &&
           (!point || isdigit((unsigned char)point[1])) && number_read(raw, &(double){0});
}

static Status refuse_word(JsonCursor *cursor, Bytes word) {
    if (!bytes_equal(word, bytes_of("NaN")) && !memmem(word.data, word.size, "Infinity", 8))
        return json_cursor_refuse(cursor, "a string, a finite number, true, false or null");
    return FAIL(cursor->task, MALFORMED,
                "The JSON is broken on line %zu: NaN and Infinity are not JSON. Give a finite "
                "number, or null for a missing value.",
                cursor->line);
}

Status json_cursor_decode(JsonCursor *cursor, Bytes raw, Bytes *value) {
    *value = raw;
    if (raw.data[0] == '"') {
        TRY(spelling_check(cursor->task, raw));
        if (memchr(raw.data, '\\', raw.size))
            TRY(unescape(cursor, value));
        else
            *value = (Bytes){raw.data + 1, raw.size - 2};
        *value = spelling_trim(*value);
    } else if (bytes_equal(raw, bytes_of("null"))) {
        value->size = 0;
    } else if (!bytes_equal(raw, bytes_of("true")) && !bytes_equal(raw, bytes_of("false")) &&
               !is_json_number(raw)) {
        return refuse_word(cursor, raw);
    }
    return STATUS_OK;
}
