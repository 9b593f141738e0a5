#include "tests/support/sheets.h"

#include "core/format/csv_export.h"
#include "core/format/csv_rows.h"
#include "core/table/admission.h"

typedef struct {
    Bytes rest;
    size_t size;
} Pieces;

static Status read_piece(Task *reader, void *context, Bytes *piece) {
    (void)reader;
    Pieces *pieces = context;
    size_t size = pieces->size < pieces->rest.size ? pieces->size : pieces->rest.size;
    *piece = (Bytes){pieces->rest.data, size};
    pieces->rest = (Bytes){piece->data + size, pieces->rest.size - size};
    return STATUS_OK;
}

Status upload_from_csv(Bytes text, size_t piece, Upload *upload) {
    Window window;
    Pieces pieces = {text, piece};
    TRY(window_open(task, &window, (Source){read_piece, &pieces}));
    return csv_read_rows(task, &window, &(CsvShape){0}, false, upload);
}

static Status read_batch(const char *text, uint64_t number, Upload *upload) {
    TRY(upload_from_csv(bytes_of(text), SIZE_MAX, upload));
    return batches_add(task, &upload->sheet.batches, (Batch){number, 0, upload->sheet.rows});
}

Status table_from_csv(const char *text, Table **table) {
    SCOPED_UPLOAD upload = {0};
    TRY(read_batch(text, 1, &upload));
    Treatment *treatments = TEST_ARRAY(Treatment, upload.sheet.columns.count);
    for (size_t i = 0; i < upload.sheet.columns.count; i++) {
        Role role = words_find(WORDS_OF(role_names), bytes_of(upload.sheet.columns.items[i].name));
        treatments[i].declared = declaration_default();
        treatments[i].declared.role = role >= ROLE_KEY && role < ROLE_COUNT ? role : ROLE_AUTO;
    }
    return table_new(task, &upload.sheet, treatments, (Review){.unsettled = true}, &upload.places,
                     table);
}

Status table_add_csv(Table *table, const char *text, bool *reshaped) {
    SCOPED_UPLOAD upload = {0};
    Admission admission;
    uint64_t number = table->sheet.batches.last_number + 1;
    TRY(read_batch(text, number, &upload));
    TRY(table_align(task, table, &upload));
    TRY(table_admit(task, table, &upload, number, &admission));
    return table_append(task, table, &upload.sheet, &admission.revisions, reshaped);
}

const char *sheet_as_csv(const Sheet *sheet) {
    Text text = {0};
    MUST(csv_export_some(task, &(CsvExport){.end = sheet->rows}, sheet, SIZE_MAX, &text));
    return text.items;
}
