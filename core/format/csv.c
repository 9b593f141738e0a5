#include "core/format/csv.h"

#include <endian.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/base/lanes.h"
#include "core/format/csv_field.h"
#include "core/table/spelling.h"

enum {
    BLOCK = 64
};

typedef enum {
    QUOTES_NONE,
    QUOTES_OPEN,
    QUOTES_CLOSED
} Quotes;

typedef struct {
    const char *field; /* where the present field starts */
    Quotes quotes;
    size_t line, quote_line;
    const char *line_end; /* once the record's end is found */
} Scan;

/* Bit i is about byte i of a block. */
typedef struct {
    uint64_t separators;
    uint64_t others; /* quotes and line ends */
} Signs;

/* Each lane is all ones or zero. */
static uint64_t gather(Lanes flags) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)flags);
#else
    uint64_t words[2], spread = UINT64_C(0x0102040810204080);
    flags &= 1;
    memcpy(words, &flags, sizeof words);
    return le64toh(words[0]) * spread >> 56 | le64toh(words[1]) * spread >> 56 << 8;
#endif
}

static Signs find_specials(const char *block, char separator) {
    Signs found = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK; i += sizeof(Lanes)) {
        Lanes bytes;
        memcpy(&bytes, block + i, sizeof bytes);
        found.separators |= gather((Lanes)(bytes == (uint8_t)separator)) << i;
        found.others |= gather((Lanes)((bytes == '"') | (bytes == '\n') | (bytes == '\r'))) << i;
    }
    return found;
}

/* A quote inside a bare field, as in 5", is text. */
static void pass_quote(Scan *scan, const char *at) {
    if (scan->quotes != QUOTES_NONE) {
        scan->quotes = scan->quotes == QUOTES_OPEN ? QUOTES_CLOSED : QUOTES_OPEN;
        return;
    }
    while (at > scan->field && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    if (at == scan->field) {
        scan->quotes = QUOTES_OPEN;
        scan->quote_line = scan->line;
    }
}

/* Returns how many fields end in the block. */
static size_t scan_block(Scan *scan, const char *block, char separator, Bytes *fields) {
    Signs found = find_specials(block, separator);
    /* Outside quotes, the separators before any other sign need no second look. */
    uint64_t easy =
        scan->quotes == QUOTES_NONE ? found.separators & (found.others - 1) & ~found.others : 0;
    size_t count = 0;
    for (uint64_t mask = easy; mask; mask &= mask - 1) {
        const char *at = block + __builtin_ctzll(mask);
        fields[count++] = (Bytes){scan->field, (size_t)(at - scan->field)};
        scan->field = at + 1;
    }
    for (uint64_t mask = (found.separators | found.others) ^ easy; mask; mask &= mask - 1) {
        const char *at = block + __builtin_ctzll(mask);
        if (*at == '"') {
            pass_quote(scan, at);
        } else if (scan->quotes == QUOTES_OPEN) {
            scan->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        } else {
            fields[count++] = (Bytes){scan->field, (size_t)(at - scan->field)};
            scan->field = at + 1;
            scan->quotes = QUOTES_NONE;
            if (*at != separator) {
                scan->line_end = at;
                break;
            }
        }
    }
    return count;
}

static Status scan_record(Task *task, CsvReader *reader, Scan *result) {
    Bytes rest = window_rest(&reader->window);
    Scan scan = {.field = rest.data, .line = reader->line};
    reader->fields.count = 0;
    for (size_t at = 0; at < rest.size && !scan.line_end; at += BLOCK) {
        if (reader->fields.count > CSV_MAX_FIELDS)
            return FAIL(task, LIMIT,
                        "Line %zu has more than the limit of %d fields. If the line ends were "
                        "lost, send the file with curl --data-binary, since -d strips them.",
                        reader->line, CSV_MAX_FIELDS);
        RESERVE(task, &reader->fields, BLOCK + 1);
        reader->fields.count += scan_block(&scan, rest.data + at, reader->separator,
                                           reader->fields.items + reader->fields.count);
    }
    *result = scan;
    return STATUS_OK;
}

static Status refuse_open_quote(Task *task, const Scan *scan) {
    return FAIL(task, INVALID,
                "The quote that opens on line %zu is not closed. Close it, and double each quote "
                "inside a quoted value.",
                scan->quote_line);
}

/* The last line may lack its end. */
static Status end_record(Task *task, CsvReader *reader, const Scan *scan) {
    Bytes rest = window_rest(&reader->window);
    const char *next = rest.data + rest.size;
    if (scan->quotes == QUOTES_OPEN)
        return refuse_open_quote(task, scan);
    if (scan->line_end)
        next = scan->line_end + 1 + (scan->line_end[0] == '\r' && scan->line_end[1] == '\n');
    else if (rest.size)
        PUSH(task, &reader->fields, (Bytes){scan->field, (size_t)(next - scan->field)});
    reader->window.at += (size_t)(next - rest.data);
    reader->last_line = scan->line;
    return STATUS_OK;
}

Status csv_next(Task *task, CsvReader *reader) {
    reader->line = reader->last_line + 1;
    for (;;) {
        Scan scan;
        TRY(scan_record(task, reader, &scan));
        Bytes rest = window_rest(&reader->window);
        /* A line end at the very end may be the first half of CR LF. */
        if (reader->window.ended || (scan.line_end && scan.line_end + 1 < rest.data + rest.size))
            return end_record(task, reader, &scan);
        if (scan.quotes == QUOTES_OPEN && rest.size >= WINDOW_MAX_RECORD)
            return refuse_open_quote(task, &scan);
        TRY(window_refill(task, &reader->window));
    }
}

static Status unquote(Task *task, Text *scratch, Bytes *text) {
    scratch->count = 0;
    RESERVE(task, scratch, text->size);
    for (size_t at = 1; at < text->size; at++) {
        if (text->data[at] == '"') {
            if (++at == text->size) {
                *text = text_bytes(scratch);
                return STATUS_OK;
            }
            if (text->data[at] != '"')
                break;
        }
        scratch->items[scratch->count++] = text->data[at];
    }
    return FAIL(task, INVALID,
                "A quote is not closed at the end of its field. Close it, and double each quote "
                "inside a quoted value.");
}

static Status open_field(Task *task, CsvReader *reader, Bytes field, Bytes *text) {
    TRY(spelling_check(task, field));
    *text = spelling_trim(field);
    return text->size && text->data[0] == '"' ? unquote(task, &reader->scratch, text) : STATUS_OK;
}

/* Whether it is all visible ASCII, above the quote and the apostrophe. */
static bool is_bare(Bytes field) {
    size_t at = 0;
    while (at < field.size && (int8_t)field.data[at] > '\'')
        at++;
    return at == field.size;
}

Status csv_value(Task *task, CsvReader *reader, Bytes field, Bytes *value) {
    *value = field;
    if (is_bare(field))
        return STATUS_OK;
    TRY(open_field(task, reader, field, value));
    *value = csv_field_unguard(spelling_trim(*value));
    return STATUS_OK;
}

Status csv_exact_value(Task *task, CsvReader *reader, Bytes field, Bytes *value) {
    TRY(open_field(task, reader, field, value));
    *value = csv_field_unguard(*value);
    return STATUS_OK;
}

bool csv_field_is_blank(Bytes field) {
    Bytes text = spelling_trim(field);
    if (text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"')
        text = spelling_trim((Bytes){text.data + 1, text.size - 2});
    return text.size == 0;
}
