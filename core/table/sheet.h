/* Rows as they were sent. Each column is a dictionary of its spellings and one code a row, as wide
 * as the dictionary needs. Code 0 is the empty cell. */
#pragma once

#include "core/table/batches.h"
#include "core/table/dictionary.h"

enum {
    SHEET_MAX_COLUMNS = 16384,
    SHEET_MAX_ROWS = 1000000000,
    SPELLING_OVERHEAD = 16, /* bytes, roughly */
};

typedef struct {
    const char *name;
    Dictionary spellings;
    void *codes;
    size_t room;    /* for codes, in bytes */
    uint32_t width; /* 1, 2 or 4 bytes */
} SheetColumn;

/* Zero is empty. It owns its memory, and may be moved by assignment. */
typedef struct {
    Arena arena;
    LIST(SheetColumn) columns;
    size_t rows, capacity;
    size_t spelling_bytes; /* roughly, of all the dictionaries: enough to hold an upload to its
                              limit */
    BatchLog batches;
} Sheet;

static inline uint32_t sheet_code(const SheetColumn *column, size_t row) {
    if (column->width == 1)
        return ((const uint8_t *)column->codes)[row];
    return column->width == 2 ? ((const uint16_t *)column->codes)[row]
                              : ((const uint32_t *)column->codes)[row];
}

static inline void sheet_set_code(SheetColumn *column, size_t row, uint32_t code) {
    if (column->width == 1)
        ((uint8_t *)column->codes)[row] = (uint8_t)code;
    else if (column->width == 2)
        ((uint16_t *)column->codes)[row] = (uint16_t)code;
    else
        ((uint32_t *)column->codes)[row] = code;
}

static inline Bytes sheet_cell(const SheetColumn *column, size_t row) {
    return dictionary_get(&column->spellings, sheet_code(column, row));
}

/* Its cells are empty. */
Status sheet_add_column(Task *task, Sheet *sheet, Bytes name);

void sheet_drop_first_column(Sheet *sheet);

/* Gives an empty sheet the columns of `model`. */
Status sheet_add_columns_of(Task *task, Sheet *sheet, const Sheet *model);

/* Makes room for more rows, whose codes the caller sets before it raises `rows`. */
Status sheet_reserve(Task *task, Sheet *sheet, size_t extra);

/* Whether so many rows and bytes are within the limits. */
Status sheet_afford(Task *task, size_t rows, size_t bytes);

/* As dictionary_add, with codes that grow as wide as it takes. */
Status sheet_spell(Task *task, Sheet *sheet, SheetColumn *column, Bytes text, uint32_t *code);

/* Appends rows [first, end) of a sheet with the same columns, with their batches and only the
 * spellings that they use. O(cells). */
Status sheet_append(Task *task, Sheet *sheet, const Sheet *from, size_t first, size_t end);

/* Later rows move up. Its spellings stay in the dictionaries. */
void sheet_drop_row(Sheet *sheet, size_t row);

/* The first row with this code, or `rows`. */
size_t sheet_find(const Sheet *sheet, const SheetColumn *column, uint32_t code);

size_t sheet_bytes(const Sheet *sheet);
void sheet_free(Sheet *sheet);
#define SCOPED_SHEET __attribute__((cleanup(sheet_free))) Sheet
