/* The line of a CSV that names its columns. */
#include "core/format/csv_import.h"
#include "core/table/spelling.h"

static Status add_name(Task *task, Import *import, Bytes name) {
    uint32_t column = NO_COLUMN;
    bool is_new = true;
    if (name.size || (import->columns.count == 0 && import->shape->index))
        TRY(upload_column(task, import->upload, name, &column, &is_new));
    if (!is_new)
        return FAIL(task, INVALID,
                    "The header has the duplicate column name \"%.*s\". Give each column a name of "
                    "its own, in a first line above the rows.",
                    SHOWN(name));
    PUSH(task, &import->columns, column);
    if (column != NO_COLUMN)
        import->least = import->columns.count;
    return STATUS_OK;
}

static Status read_names(Task *task, Import *import) {
    CsvReader *reader = &import->reader;
    if (import->shape->row_names)
        TRY(add_name(task, import, bytes_of("")));
    for (size_t i = 0; i < reader->fields.count; i++) {
        Bytes name;
        TRY(csv_value(task, reader, reader->fields.items[i], &name));
        TRY(add_name(task, import, name));
    }
    const Interner *names = &import->upload->names;
    if (!names->keys.count || names->keys.items[names->keys.count - 1].size == 0)
        return FAIL(task, INVALID, "The header names no column.");
    import->header_width = import->columns.count;
    while (import->columns.count < import->shape->width)
        PUSH(task, &import->columns, NO_COLUMN);
    import->most = import->columns.count;
    return STATUS_OK;
}

static Status refuse_one_line(Task *task) {
    return FAIL(task, INVALID,
                "The CSV has only one line, but needs a header and rows. With curl, send a file by "
                "--data-binary @FILE, since -d strips line ends. To start without rows, send JSON "
                "with \"variables\".");
}

Status import_header(Task *task, Import *import) {
    CsvReader *reader = &import->reader;
    size_t titles = 0;
    for (;;) {
        TRY(csv_next(task, reader));
        if (!reader->fields.count)
            return FAIL(task, INVALID,
                        "The body is empty, or ends before its header. Send a CSV or JSON; with "
                        "curl, by --data-binary @FILE.");
        if (reader->line >= import->shape->header_line && !import_is_blank(import))
            break;
        titles += !import_is_blank(import);
    }
    if (window_rest(&reader->window).size == 0 && reader->line == 1)
        return refuse_one_line(task);
    if (titles)
        TRY(notes_add(task, &import->upload->notes,
                      "The header is on line %zu. The text above it was skipped as a title; "
                      "?header= names another line.",
                      reader->line));
    Status status = read_names(task, import);
    if (status != STATUS_OK)
        error_prefix(task->error, "Line %zu: ", reader->line);
    return status;
}
