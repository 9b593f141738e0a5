#include "core/format/csv_export.h"

#include <sys/param.h>

#include "core/format/csv_field.h"

enum {
    MOST_FIELDS = 1 << 19,
    MOST_A_COLUMN = 256,
    BAND_ROWS = 16,
};

/* With the comma after it. */
struct CsvField {
    char text[31];
    uint8_t size; /* 0 until it is written once, or if it is too long */
};

static Status write_field(Task *task, Text *text, Bytes value) {
    TRY(csv_field_write(task, text, value));
    PUSH(task, text, ',');
    return STATUS_OK;
}

/* Commas alone would be skipped as an empty line. */
static Status end_row(Task *task, Text *text, size_t start, size_t columns) {
    if (text->count - start == columns) {
        TRY(text_append(task, text, bytes_of(",,")));
        memcpy(text->items + start, "\"\"", 2);
    }
    text->items[text->count - 1] = '\n';
    return STATUS_OK;
}

static size_t count_remembered(const Sheet *sheet) {
    size_t most = 0, count = MOST_A_COLUMN;
    for (size_t i = 0; i < sheet->columns.count; i++)
        most = MAX(most, dictionary_count(&sheet->columns.items[i].spellings));
    while (count * sheet->columns.count > MOST_FIELDS)
        count /= 2;
    return MIN(most, count);
}

static Status write_header(Task *task, CsvExport *export, const Sheet *sheet, Text *text) {
    size_t start = text->count;
    export->remembered = count_remembered(sheet);
    ALLOC(task, export->fields, sheet->columns.count * export->remembered);
    ALLOC_RAW(task, export->band, sheet->columns.count * BAND_ROWS);
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const char *name = sheet->columns.items[i].name;
        TRY(*name ? write_field(task, text, bytes_of(name))
                  : text_append(task, text, bytes_of("\"\",")));
    }
    return sheet->columns.count ? end_row(task, text, start, sheet->columns.count) : STATUS_OK;
}

static Status write_anew(Task *task, Text *text, Bytes value, CsvField *memory) {
    size_t start = text->count;
    TRY(write_field(task, text, value));
    if (memory && text->count - start <= sizeof memory->text) {
        memory->size = (uint8_t)(text->count - start);
        memcpy(memory->text, text->items + start, memory->size);
    }
    return STATUS_OK;
}

/* Each column lies on a page of its own, which is visited once for several rows. */
static void load_band(CsvExport *export, const Sheet *sheet) {
    size_t columns = sheet->columns.count, first = export->row;
    size_t rows = export->end - first < BAND_ROWS ? export->end - first : BAND_ROWS;
    for (size_t i = 0; i < columns; i++) {
        const SheetColumn column = sheet->columns.items[i];
        for (size_t row = 0; row < rows; row++)
            export->band[row * columns + i] = sheet_code(&column, first + row);
    }
    export->band_start = first;
    export->band_end = first + rows;
}

static Status write_row(Task *task, CsvExport *export, const Sheet *sheet, Text *text) {
    size_t start = text->count, columns = sheet->columns.count, remembered = export->remembered;
    if (export->row >= export->band_end)
        load_band(export, sheet);
    const uint32_t *codes = export->band + (export->row - export->band_start) * columns;
    CsvField *fields = export->fields;
    RESERVE(task, text, columns * sizeof(CsvField));
    char *out = text->items + text->count;
    for (size_t i = 0; i < columns; i++) {
        CsvField *memory = codes[i] < remembered ? &fields[codes[i] * columns + i] : NULL;
        size_t size = memory ? memory->size : 0;
        if (size) {
            memcpy(out, memory, sizeof *memory);
            out += size;
            continue;
        }
        text->count = (size_t)(out - text->items);
        TRY(write_anew(task, text, dictionary_get(&sheet->columns.items[i].spellings, codes[i]),
                       memory));
        RESERVE(task, text, (columns - i) * sizeof(CsvField));
        out = text->items + text->count;
    }
    text->count = (size_t)(out - text->items);
    return end_row(task, text, start, columns);
}

static bool is_lone_phrase(const Sheet *sheet, size_t row) {
    size_t filled = 0;
    bool spaced = false;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Bytes cell = sheet_cell(&sheet->columns.items[i], row);
        filled += cell.size > 0;
        spaced |= strchr(cell.data, ' ') != NULL;
    }
    return filled == 1 && spaced && sheet->columns.count > 1;
}

/* A last row of one phrase could pass for a note below the table. An empty cell in quotes says that
 * it is a record. */
static Status write_marked_row(Task *task, const Sheet *sheet, size_t row, Text *text) {
    size_t mark = sheet_code(&sheet->columns.items[0], row) != 0;
    for (size_t i = 0; i < sheet->columns.count; i++)
        TRY(i == mark ? text_append(task, text, bytes_of("\"\","))
                      : write_field(task, text, sheet_cell(&sheet->columns.items[i], row)));
    text->items[text->count - 1] = '\n';
    return STATUS_OK;
}

Status csv_export_some(Task *task, CsvExport *export, const Sheet *sheet, size_t enough,
                       Text *text) {
    if (!export->fields)
        TRY(write_header(task, export, sheet, text));
    for (; export->row < export->end && text->count < enough; export->row++)
        TRY(export->row + 1 == export->end && is_lone_phrase(sheet, export->row)
                ? write_marked_row(task, sheet, export->row, text)
                : write_row(task, export, sheet, text));
    return text_append(task, text, bytes_of(""));
}
