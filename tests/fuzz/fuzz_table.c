/* CSV: the export of whatever is read can be read, and exports the same. */
#include "core/format/csv_export.h"
#include "core/format/csv_rows.h"
#include "tests/fuzz/fuzz.h"

static Status read_and_export(Task *task, Bytes input, Text *exported) {
    SCOPED_UPLOAD upload = {0};
    Window window;
    TRY(window_open(task, &window, source_of_bytes(&input)));
    TRY(csv_read_rows(task, &window, &(CsvShape){0}, true, &upload));
    if (upload.sheet.rows == 0)
        return FAIL(task, INVALID, "A header alone is refused by design.");
    CsvExport export = {.end = upload.sheet.rows};
    return csv_export_some(task, &export, &upload.sheet, SIZE_MAX, exported);
}

void fuzz_one(Task *task, Bytes input) {
    Text first = {0}, second = {0};
    if (!accepted(task, read_and_export(task, input, &first)))
        return;
    DEMAND(read_and_export(task, text_bytes(&first), &second) == STATUS_OK);
    DEMAND(texts_equal(&first, &second));
}
