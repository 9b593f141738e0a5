/* Rows as they were sent. Each column is a dictionary of its spellings and one code a row, as wide
 * as the dictionary needs. Code 0 is the empty cell. */
#pragma once

#include "core/base/interner.h"

enum {
    SHEET_MAX_COLUMNS = 16384,
    SHEET_MAX_ROWS = 1000000000,
};

typedef struct {
    const char *name;
    Interner spellings;
    void *codes;
    uint32_t width; /* 1, 2 or 4 bytes */
} SheetColumn;

/* The rows that came in one request. */
typedef struct {
    uint64_t number; /* rising */
    uint32_t end;    /* its rows run from the end of the batch before up to here */
    uint32_t time;   /* in seconds since 1970 */
    const char *author;
} Batch;

/* A batch as a sheet keeps it. Where rows come one at a time, this is a cost of every row. */
#define BATCH_MAX_NUMBER ((UINT64_C(1) << 44) - 1)
#define BATCH_MAX_AUTHORS ((UINT32_C(1) << 20) - 1)
typedef struct {
    uint64_t number : 44;
    uint64_t author : 20; /* its number among the sheet's authors plus one, or 0 */
    uint32_t end, time;
} PackedBatch;

/* Zero is empty. It owns its memory, and may be moved by assignment. */
typedef struct {
    Arena arena;
    LIST(SheetColumn) columns;
    size_t rows, capacity;
    LIST(PackedBatch) batches; /* not in the arena, since a dataset may have a million */
    Interner authors;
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
    return column->spellings.keys.items[sheet_code(column, row)];
}

/* Its cells are empty. */
Status sheet_add_column(Task *task, Sheet *sheet, Bytes name);

/* Gives an empty sheet the columns of `model`. */
Status sheet_add_columns_of(Task *task, Sheet *sheet, const Sheet *model);

/* Makes room for more rows, whose codes the caller sets before it raises `rows`. */
Status sheet_reserve(Task *task, Sheet *sheet, size_t extra);

/* Makes room for a column to have so many spellings in all. */
Status sheet_expect_spellings(Task *task, Sheet *sheet, size_t column, size_t count);

/* Whether so many rows and bytes are within the limits. */
Status sheet_afford(Task *task, size_t rows, size_t bytes);

/* The code of a spelling, which is added if it is new. */
Status sheet_spell(Task *task, Sheet *sheet, SheetColumn *column, Bytes text, uint32_t *code);

/* Says who brought the rows up to batch.end. The last batch grows if it has the same number. */
Status sheet_add_batch(Task *task, Sheet *sheet, Batch batch);

/* Its author borrows from the sheet. */
Batch sheet_batch(const Sheet *sheet, size_t index);

/* The index of the batch that holds a row. O(log batches). */
size_t sheet_batch_of_row(const Sheet *sheet, size_t row);

/* The index of the first batch with this number or a higher one. O(log batches). */
size_t sheet_batch_from(const Sheet *sheet, uint64_t number);

static inline size_t sheet_batch_start(const Sheet *sheet, size_t index) {
    return index ? sheet->batches.items[index - 1].end : 0;
}

/* Appends rows [first, end) of a sheet with the same columns, with their batches and only the
 * spellings that they use. O(cells + from's spellings). */
Status sheet_append(Task *task, Sheet *sheet, const Sheet *from, size_t first, size_t end);

/* The first row with this code, or `rows`. */
size_t sheet_find(const Sheet *sheet, const SheetColumn *column, uint32_t code);

size_t sheet_bytes(const Sheet *sheet);
void sheet_free(Sheet *sheet);
#define SCOPED_SHEET __attribute__((cleanup(sheet_free))) Sheet
