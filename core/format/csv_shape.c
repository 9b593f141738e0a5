#include "core/format/csv_shape.h"

#include "core/table/number.h"
#include "core/table/spelling.h"

enum {
    SAMPLED = 64,
    LINES_NEEDED = 4
};

typedef struct {
    Bytes *fields; /* without their outer spaces */
    size_t width, filled, line, last_line;
    bool after_blank, stray_quote;
} Record;

typedef struct {
    Record records[SAMPLED]; /* those that are not blank */
    size_t count;
    size_t width; /* the most common */
    size_t score; /* how well the separator fits */
} Sample;

static Status read_record(Task *task, const CsvReader *reader, Record *record) {
    record->width = reader->fields.count;
    record->line = reader->line;
    record->last_line = reader->last_line;
    ALLOC_RAW(task, record->fields, record->width);
    for (size_t i = 0; i < record->width; i++) {
        Bytes field = record->fields[i] = spelling_trim(reader->fields.items[i]);
        record->filled += !csv_field_is_blank(field);
        record->stray_quote |= memchr(field.data, '"', field.size) &&
                               (field.data[0] != '"' || field.data[field.size - 1] != '"');
    }
    return STATUS_OK;
}

static void find_width(Sample *sample) {
    for (size_t i = 0, most = 0; i < sample->count; i++) {
        size_t width = sample->records[i].width, alike = 0;
        for (size_t j = 0; j < sample->count; j++)
            alike += sample->records[j].width == width;
        if (alike > most || (alike == most && width > sample->width)) {
            most = alike;
            sample->width = width;
        }
    }
}

/* It counts the lines that fit, since another separator may take those of a quoted note for rows.
 */
static void score(Sample *sample) {
    size_t lines = 0, strays = 0;
    find_width(sample);
    for (const Record *record = sample->records; record < sample->records + sample->count;
         record++) {
        if (record->width == sample->width)
            lines += 1 + (record->stray_quote ? 0 : record->last_line - record->line);
        strays += record->stray_quote;
    }
    sample->score = sample->width > 1 ? SAMPLED + 2 * lines - strays : 0;
}

/* A fault ends the sample. The real reading will meet it again, if this separator is chosen. */
static Status take_sample(Task *task, const Window *window, char separator, size_t first_line,
                          Sample *sample) {
    CsvReader reader = {*window, separator};
    reader.window.ended = true;
    sample->count = sample->width = 0;
    for (bool after_blank = false; sample->count < SAMPLED;) {
        Status status = csv_next(task, &reader);
        if (status == STATUS_NO_MEMORY)
            return status;
        if (status != STATUS_OK || !reader.fields.count ||
            (!window->ended && window_rest(&reader.window).size == 0))
            break;
        Record record = {.after_blank = after_blank};
        TRY(read_record(task, &reader, &record));
        after_blank = record.filled == 0;
        if (record.filled && record.line >= first_line)
            sample->records[sample->count++] = record;
    }
    score(sample);
    return STATUS_OK;
}

/* Of equals the comma is last, since the others' files are full of commas that separate nothing. */
static Status choose_separator(Task *task, const Window *window, CsvShape *shape, Sample *best) {
    bool given = shape->separator;
    if (!given)
        shape->separator = ',';
    TRY(take_sample(task, window, shape->separator, shape->header_line, best));
    Bytes rest = window_rest(window);
    for (const char *other = "|\t;"; !given && *other; other++) {
        if (!memchr(rest.data, *other, rest.size))
            continue;
        Sample sample;
        TRY(take_sample(task, window, *other, shape->header_line, &sample));
        if (sample.score && sample.score >= best->score) {
            *best = sample;
            shape->separator = *other;
        }
    }
    return STATUS_OK;
}

/* Names are not numbers, and do not come again in their own columns. */
static bool looks_like_data(const Sample *sample, size_t index) {
    const Record *record = &sample->records[index];
    for (size_t i = 0; i < record->width; i++) {
        if (csv_field_is_blank(record->fields[i]))
            continue;
        if (number_read(record->fields[i], &(double){0}))
            return true;
        for (const Record *later = record + 1; later < sample->records + sample->count; later++)
            if (i < later->width && bytes_equal(record->fields[i], later->fields[i]))
                return true;
    }
    return false;
}

static bool is_title(const Sample *sample, size_t index, size_t full) {
    const Record *record = &sample->records[index];
    if (record->fields[0].size > 1 && memcmp(record->fields[0].data, "# ", 2) == 0 &&
        record->width != sample->width)
        return true;
    bool unnamed_index = record->width == sample->width && record->filled + 1 == record->width &&
                         csv_field_is_blank(record->fields[0]);
    if (record->filled >= full || unnamed_index)
        return false;
    if (2 * record->filled <= full)
        return true;
    /* A blank line parts a block of details from the table. */
    for (size_t later = index + 1; later < sample->count; later++)
        if (sample->records[later].after_blank || sample->records[later].filled >= full)
            return sample->records[later].after_blank;
    return false;
}

static size_t find_header(const Sample *sample) {
    size_t full = 0, header = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (sample->records[i].width == sample->width && sample->records[i].filled > full)
            full = sample->records[i].filled;
    while (sample->width > 1 && header + 2 < sample->count && is_title(sample, header, full))
        header++;
    return header && looks_like_data(sample, header) ? 0 : header;
}

static bool is_quoted(Bytes field) {
    return field.size > 0 && field.data[0] == '"';
}

/* R quotes its row names, which all differ, or else counts from 1. Any other field too many makes a
 * ragged row. */
static bool has_row_names(const Record *header, size_t count) {
    const Record *rows = header + 1;
    bool quoted = is_quoted(header->fields[0]), counted = true;
    for (size_t i = 0; i < count; i++) {
        Number number;
        Bytes first = rows[i].fields[0];
        counted &= number_parse(first, &number) && number.value == (double)i + 1;
        quoted &= is_quoted(first);
        for (size_t earlier = 0; earlier < i; earlier++)
            quoted &= !bytes_equal(first, rows[earlier].fields[0]);
    }
    return count >= 3 && (quoted || counted);
}

static void describe_rows(const Sample *sample, size_t header, CsvShape *shape) {
    const Record *rows = &sample->records[header + 1];
    size_t count = sample->count - header - 1;
    shape->width = count ? rows[0].width : 0;
    shape->index = is_quoted(sample->records[header].fields[0]);
    for (size_t i = 0; i < count; i++) {
        shape->width = rows[i].width == shape->width ? shape->width : 0;
        shape->index |= !csv_field_is_blank(rows[i].fields[0]);
    }
    bool last_filled = false;
    for (size_t i = 0; shape->width && i < count; i++)
        last_filled |= !csv_field_is_blank(rows[i].fields[shape->width - 1]);
    shape->row_names = shape->width == sample->records[header].width + 1 && last_filled &&
                       has_row_names(&sample->records[header], count);
}

static Status see_some_lines(Task *task, Window *window) {
    for (;;) {
        Bytes rest = window_rest(window);
        size_t ends = 0;
        for (size_t at = 0; at < rest.size && ends < LINES_NEEDED; at++)
            ends += rest.data[at] == '\n' || (rest.data[at] == '\r' && rest.data[at + 1] != '\n');
        if (ends == LINES_NEEDED || window->ended || rest.size >= WINDOW_MAX_RECORD)
            return STATUS_OK;
        TRY(window_refill(task, window));
    }
}

/* Excel reads a first line such as sep=; as an instruction. */
static size_t read_sep_line(Bytes start, CsvShape *shape) {
    if (start.size < sizeof "sep=;" || memcmp(start.data, "sep=", 4) != 0 ||
        !strchr(",;|\t", start.data[4]) || (start.data[5] != '\r' && start.data[5] != '\n'))
        return 0;
    if (!shape->separator)
        shape->separator = start.data[4];
    return 2;
}

Status csv_shape_find(Task *task, Window *window, CsvShape *shape) {
    TRY(see_some_lines(task, window));
    bool given = shape->header_line;
    size_t first_line = read_sep_line(window_rest(window), shape);
    if (!given)
        shape->header_line = first_line;
    ArenaMark mark = arena_mark(task->arena);
    Sample sample;
    TRY(choose_separator(task, window, shape, &sample));
    if (sample.count) {
        size_t header = given ? 0 : find_header(&sample);
        shape->header_line = sample.records[header].line;
        describe_rows(&sample, header, shape);
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
