#include "core/format/csv_field.h"

#include "core/table/number.h"
#include "core/table/spelling.h"

enum {
    STARTS_FORMULA = 1,
    STARTS_OTHER_FORMAT = 2, /* it would be taken for JSON, or for Markdown or its rule */
    SPLITS = 4,              /* in a spreadsheet, whatever the file was written with */
};

static bool has_trait(char byte, int trait) {
    static const uint8_t traits[256] = {
        ['='] = STARTS_FORMULA,
        ['+'] = STARTS_FORMULA,
        ['-'] = STARTS_FORMULA,
        ['@'] = STARTS_FORMULA,
        ['['] = STARTS_OTHER_FORMAT,
        ['{'] = STARTS_OTHER_FORMAT,
        ['`'] = STARTS_OTHER_FORMAT,
        [':'] = STARTS_OTHER_FORMAT,
        [','] = SPLITS,
        [';'] = SPLITS,
        ['|'] = SPLITS,
        ['"'] = SPLITS,
        ['\n'] = SPLITS,
        ['\t'] = STARTS_FORMULA | SPLITS,
        ['\r'] = STARTS_FORMULA | SPLITS,
    };
    return traits[(uint8_t)byte] & trait;
}

/* Text of these alone is written as it is. */
static bool is_harmless(char byte) {
    return (byte >= '.' && byte <= '9') | (byte >= 'A' && byte <= 'Z') |
           (byte >= 'a' && byte <= 'z');
}

/* Apostrophes are looked past, so that text which only seems guarded is guarded in its turn. */
static bool needs_guard(Bytes value) {
    size_t at = 0;
    while (at < value.size && value.data[at] == '\'')
        at++;
    return at < value.size && has_trait(value.data[at], STARTS_FORMULA) &&
           !number_read(value, &(double){0});
}

static bool needs_quotes(Bytes value) {
    if (value.size && has_trait(value.data[0], STARTS_OTHER_FORMAT))
        return true;
    if (spelling_trim(value).size < value.size)
        return true;
    for (size_t at = 0; at < value.size; at++)
        if (has_trait(value.data[at], SPLITS))
            return true;
    return false;
}

static char *write_with_care(char *out, Bytes value) {
    bool quoted = needs_quotes(value);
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
    return out;
}

Status csv_field_write(Task *task, Text *text, Bytes value) {
    RESERVE(task, text, 2 * value.size + sizeof "\"'\"");
    char *out = text->items + text->count;
    size_t at = 0;
    for (; at < value.size && is_harmless(value.data[at]); at++)
        out[at] = value.data[at];
    out = at == value.size ? out + at : write_with_care(out, value);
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
