#include "core/format/csv_field.h"

#include "core/table/number.h"
#include "core/table/spelling.h"

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

/* Apostrophes are looked past, so that text which only seems guarded is guarded in its turn. */
static bool needs_guard(Bytes value) {
    Number number;
    size_t at = 0;
    while (at < value.size && value.data[at] == '\'')
        at++;
    return at < value.size && is_one_of(value.data[at], "=+-@\t\r") &&
           !number_parse(value, &number);
}

/* A spreadsheet may split at any of these, whatever the file was written with. A file
 * that starts with a bracket would be taken for JSON, and one with a backtick for Markdown. */
static bool needs_quotes(Bytes value) {
    if (value.size && is_one_of(value.data[0], "[{`"))
        return true;
    if (spelling_trim(value).size < value.size)
        return true;
    for (size_t at = 0; at < value.size; at++)
        if (is_one_of(value.data[at], ",;|\t\"\r\n"))
            return true;
    return false;
}

Status csv_field_write(Task *task, Text *text, Bytes value) {
    bool quoted = needs_quotes(value);
    RESERVE(task, text, 2 * value.size + sizeof "\"'\"");
    char *out = text->items + text->count;
    if (quoted)
        *out++ = '"';
    if (needs_guard(value))
        *out++ = '\'';
    for (size_t at = 0; at < value.size; at++) {
        if (value.data[at] == '"')
            *out++ = '"';
        *out++ = value.data[at];
    }
    if (quoted)
        *out++ = '"';
    *out = '\0';
    text->count = (size_t)(out - text->items);
    return STATUS_OK;
}

Bytes csv_field_unguard(Bytes field) {
    if (field.size < 2 || field.data[0] != '\'')
        return field;
    Bytes rest = {field.data + 1, field.size - 1};
    return needs_guard(rest) ? rest : field;
}
