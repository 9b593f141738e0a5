#include "core/format/csv_rows.h"

#include <sys/param.h>

#include "core/format/csv_import.h"
#include "core/format/csv_strays.h"
#include "core/table/spelling.h"

static bool is_mark(Bytes field) {
    return field.size == 2 && field.data[0] == '"' && field.data[1] == '"';
}

/* A lone "" is how pandas and the export mark a row whose values are all missing. */
bool import_is_blank(const Import *import) {
    const CsvReader *reader = &import->reader;
    const Bytes *fields = reader->fields.items;
    if (fields[0].size && (int8_t)*fields[0].data > '"')
        return false;
    for (size_t i = 0; i < reader->fields.count; i++)
        if (!csv_field_is_blank(fields[i]))
            return false;
    return !is_mark(fields[0]) || (reader->fields.count > 1 && fields[1].size);
}

static Status refuse_ragged(Task *task, const Import *import) {
    const CsvReader *reader = &import->reader;
    if (reader->last_line > reader->line)
        return FAIL(task, INVALID,
                    "The row has %zu fields, but the header has %zu. A quote on this line is not "
                    "closed until line %zu.",
                    reader->fields.count, import->header_width, reader->last_line);
    return FAIL(task, INVALID,
                "The row has %zu field%s, but the header on line %zu has %zu. Quote "
                "values that hold the separator, and remove notes below the table. If the header "
                "is another line or the separator another sign, give ?header= or ?separator=.",
                reader->fields.count, reader->fields.count == 1 ? "" : "s",
                import->shape->header_line, import->header_width);
}

static Status read_field(Task *task, Import *import, size_t index) {
    CsvReader *reader = &import->reader;
    uint32_t column = import->columns.items[index];
    Bytes field = reader->fields.items[index], value;
    if (column != NO_COLUMN) {
        TRY(csv_value(task, reader, field, &value));
        return upload_put(task, import->upload, column, field, value);
    }
    if (csv_field_is_blank(field))
        return STATUS_OK;
    if (index >= import->header_width)
        return refuse_ragged(task, import);
    return FAIL(task, INVALID,
                "Field %zu has a value, but the header on line %zu gives its column "
                "no name. Name it, or give the header's line with ?header=.",
                index + 1, import->shape->header_line);
}

/* All that the loop reads is copied first, since storing a code could change anything. */
static Status read_fields(Task *task, Import *import) {
    const Recent recent = import->upload->recent;
    const Bytes *fields = import->reader.fields.items;
    const uint32_t *columns = import->columns.items;
    SheetColumn *targets = import->upload->sheet.columns.items;
    for (size_t i = 0, count = import->reader.fields.count, row = import->upload->sheet.rows;
         i < count; i++) {
        uint32_t code;
        if (recent_find(recent, columns[i], fields[i], &code))
            sheet_set_code(&targets[columns[i]], row, code);
        else
            TRY(read_field(task, import, i));
    }
    return STATUS_OK;
}

static Status read_row(Task *task, Import *import) {
    CsvReader *reader = &import->reader;
    Upload *upload = import->upload;
    size_t count = reader->fields.count;
    if (count < import->least || count > import->most)
        return refuse_ragged(task, import);
    TRY(upload_begin_row(task, upload, reader->line));
    TRY(read_fields(task, import));
    import->marked =
        count > 1 && (is_mark(reader->fields.items[0]) || is_mark(reader->fields.items[1]));
    upload->sheet.rows++;
    return STATUS_OK;
}

static Status import_row(Task *task, Import *import) {
    Status status = read_row(task, import);
    if (status != STATUS_OK)
        error_prefix(task->error, "Line %zu: ", import->reader.line);
    return status;
}

/* The dashes that sqlcmd, sqlite3 and Markdown put under the names. */
static bool is_rule(const CsvReader *reader) {
    size_t longest = 0;
    for (size_t i = 0; i < reader->fields.count; i++) {
        Bytes field = spelling_trim(reader->fields.items[i]);
        for (size_t at = 0; at < field.size; at++)
            if (field.data[at] != '-' && field.data[at] != ':')
                return false;
        longest = MAX(field.size, longest);
    }
    return longest > 2;
}

/* Two stray quotes in one column, such as ditto marks, make one valid row of all between them. */
static bool swallows_rows(const CsvReader *reader) {
    size_t breaks = reader->last_line - reader->line, separators = 0;
    for (size_t i = 0; breaks && i < reader->fields.count; i++)
        for (size_t at = 0; at < reader->fields.items[i].size; at++)
            separators += reader->fields.items[i].data[at] == reader->separator;
    return separators && separators == breaks * (reader->fields.count - 1);
}

static Status read_body(Task *task, Import *import) {
    CsvReader *reader = &import->reader;
    size_t empty = 0; /* lines since the last row: in a table of one column, they may be cells */
    for (;;) {
        TRY(csv_next(task, reader));
        if (!reader->fields.count)
            return STATUS_OK;
        if (import_is_blank(import)) {
            import->blank_lines += reader->fields.count > 1;
            empty += import->most == 1;
        } else if (import->upload->sheet.rows || !is_rule(reader)) {
            TRY(import_row(task, import));
            import->blank_lines += empty;
            empty = 0;
            if (!import->swallowing_line && swallows_rows(reader))
                import->swallowing_line = reader->line;
        }
    }
}

Status csv_read_rows(Task *task, Window *window, CsvShape *shape, bool keep_last, Upload *upload) {
    TRY(csv_shape_find(task, window, shape));
    Import import = {{*window, shape->separator}, shape, upload};
    upload->places.unit = "Line";
    upload->has_header = true;
    TRY(import_header(task, &import));
    TRY(read_body(task, &import));
    if (import.blank_lines)
        TRY(notes_add(task, &upload->notes, "Rows with no value at all were skipped: %zu.",
                      import.blank_lines));
    if (import.swallowing_line)
        TRY(notes_add(
            task, &upload->notes,
            "A quoted value that opens on line %zu spans lines that look like rows of "
            "their own. If the quote is a stray one, remove it and upload the file again.",
            import.swallowing_line));
    return csv_strays_check(task, upload, keep_last, import.marked);
}
