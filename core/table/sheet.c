#include "core/table/sheet.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    TEXT_LOOKAHEAD = 3 * INTERNER_LOOKAHEAD /* a spelling must be at hand before it is hashed */
};

static size_t grown(size_t capacity, size_t wanted) {
    size_t next = capacity + capacity / 2 + (capacity ? 16 : 0);
    return MAX(next, wanted);
}

Status sheet_add_column(Task *task, Sheet *sheet, Bytes name) {
    if (sheet->columns.count == SHEET_MAX_COLUMNS)
        return FAIL(task, LIMIT, "A dataset may have at most %d columns.", SHEET_MAX_COLUMNS);
    TRY(sheet_afford(task, sheet->rows, (sheet->columns.count + 1) * sheet->capacity));
    Task lasting = task_using(task, &sheet->arena);
    SheetColumn column = {.width = 1};
    uint32_t empty;
    TRY(string_copy(&lasting, name, &column.name));
    TRY(interner_add(&lasting, &column.spellings, bytes_of(""), &empty));
    RESERVE(&lasting, &sheet->columns, 1);
    if (sheet->capacity)
        NEED(task, column.codes = calloc(sheet->capacity, 1));
    sheet->columns.items[sheet->columns.count++] = column;
    return STATUS_OK;
}

Status sheet_add_columns_of(Task *task, Sheet *sheet, const Sheet *model) {
    for (size_t i = 0; i < model->columns.count; i++)
        TRY(sheet_add_column(task, sheet, bytes_of(model->columns.items[i].name)));
    return STATUS_OK;
}

Status sheet_afford(Task *task, size_t rows, size_t bytes) {
    if (rows > SHEET_MAX_ROWS)
        return FAIL(task, LIMIT,
                    "A dataset may store at most %d rows. Send each distinct row once, with its "
                    "count, and name that column in ?weight=.",
                    SHEET_MAX_ROWS);
    return task_afford(task, (double)bytes, "The dataset");
}

static size_t row_bytes(const Sheet *sheet) {
    size_t bytes = 0;
    for (size_t i = 0; i < sheet->columns.count; i++)
        bytes += sheet->columns.items[i].width;
    return bytes;
}

Status sheet_reserve(Task *task, Sheet *sheet, size_t extra) {
    size_t wanted = sheet->rows + extra;
    if (wanted <= sheet->capacity)
        return STATUS_OK;
    TRY(sheet_afford(task, wanted, wanted * row_bytes(sheet) + sheet->arena.bytes));
    size_t capacity = grown(sheet->capacity, wanted);
    if (capacity > SHEET_MAX_ROWS)
        capacity = SHEET_MAX_ROWS;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        SheetColumn *column = &sheet->columns.items[i];
        void *codes = reallocarray(column->codes, capacity, column->width);
        NEED(task, codes);
        column->codes = codes;
    }
    sheet->capacity = capacity;
    return STATUS_OK;
}

Status sheet_expect_spellings(Task *task, Sheet *sheet, size_t column, size_t count) {
    Task lasting = task_using(task, &sheet->arena);
    return interner_reserve(&lasting, &sheet->columns.items[column].spellings, count);
}

/* All of the capacity is copied, since a caller may have set codes past `rows`. */
static Status widen(Task *task, const Sheet *sheet, SheetColumn *column) {
    SheetColumn wide = {.width = 2 * column->width};
    NEED(task, wide.codes = reallocarray(NULL, sheet->capacity + 1, wide.width));
    for (size_t row = 0; row < sheet->capacity; row++)
        sheet_set_code(&wide, row, sheet_code(column, row));
    free(column->codes);
    column->codes = wide.codes;
    column->width = wide.width;
    return STATUS_OK;
}

Status sheet_spell(Task *task, Sheet *sheet, SheetColumn *column, Bytes text, uint32_t *code) {
    Task lasting = task_using(task, &sheet->arena);
    TRY(interner_add(&lasting, &column->spellings, text, code));
    if ((uint64_t)*code >> (8 * column->width))
        TRY(widen(task, sheet, column));
    return sheet_afford(task, sheet->rows, sheet->arena.bytes);
}

Status sheet_add_batch(Task *task, Sheet *sheet, Batch batch) {
    size_t count = sheet->batches.count;
    if (count && sheet->batches.items[count - 1].number == batch.number) {
        sheet->batches.items[count - 1].end = batch.end;
        return STATUS_OK;
    }
    uint32_t author = 0;
    if (batch.author) {
        Task lasting = task_using(task, &sheet->arena);
        TRY(interner_add(&lasting, &sheet->authors, bytes_of(batch.author), &author));
        author++;
    }
    if (batch.number > BATCH_MAX_NUMBER || author > BATCH_MAX_AUTHORS)
        return FAIL(task, LIMIT, "A dataset may have at most 2^44 changes, by 2^20 tokens.");
    if (count == sheet->batches.capacity) {
        size_t capacity = grown(count, count + 1);
        PackedBatch *items = reallocarray(sheet->batches.items, capacity, sizeof *items);
        NEED(task, items);
        sheet->batches.items = items;
        sheet->batches.capacity = capacity;
    }
    sheet->batches.items[sheet->batches.count++] = (PackedBatch){
        batch.number & BATCH_MAX_NUMBER, author & BATCH_MAX_AUTHORS, batch.end, batch.time};
    return STATUS_OK;
}

Batch sheet_batch(const Sheet *sheet, size_t index) {
    PackedBatch packed = sheet->batches.items[index];
    return (Batch){packed.number, packed.end, packed.time,
                   packed.author ? sheet->authors.keys.items[packed.author - 1].data : NULL};
}

/* The first batch that has at least this number and ends past this row. */
static size_t search_batches(const Sheet *sheet, uint64_t number, size_t row) {
    size_t low = 0;
    for (size_t high = sheet->batches.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (sheet->batches.items[middle].number >= number && sheet->batches.items[middle].end > row)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

size_t sheet_batch_of_row(const Sheet *sheet, size_t row) {
    return search_batches(sheet, 0, row);
}

size_t sheet_batch_from(const Sheet *sheet, uint64_t number) {
    return search_batches(sheet, number, 0);
}

static void translate_codes(SheetColumn to, size_t at, SheetColumn from, size_t row, size_t end,
                            const uint32_t *codes) {
    /* A copy of a sheet numbers its spellings as the original does, so this is the usual case. */
    bool alike = to.width == from.width;
    for (uint32_t code = 0; alike && code < from.spellings.keys.count; code++)
        alike = codes[code] == code;
    if (alike)
        memcpy((char *)to.codes + at * to.width, (char *)from.codes + row * to.width,
               (end - row) * to.width);
    else
        for (; row < end; row++, at++)
            sheet_set_code(&to, at, codes[sheet_code(&from, row)]);
}

static Status append_column(Task *task, Sheet *sheet, SheetColumn *column, const SheetColumn *from,
                            size_t first, size_t end) {
    uint32_t *codes; /* ours, by from's; 0 until it is looked up */
    ALLOC(task, codes, from->spellings.keys.count);
    size_t row = first, at = sheet->rows;
    for (size_t unmet = from->spellings.keys.count - 1; unmet && row < end; row++, at++) {
        uint32_t code = sheet_code(from, row);
        if (code && !codes[code]) {
            const Bytes *spelling = &from->spellings.keys.items[code];
            if (code + TEXT_LOOKAHEAD < from->spellings.keys.count) {
                __builtin_prefetch(spelling[TEXT_LOOKAHEAD].data);
                interner_prefetch(&column->spellings, spelling[INTERNER_LOOKAHEAD]);
            }
            TRY(sheet_spell(task, sheet, column, *spelling, &codes[code]));
            unmet--;
        }
        sheet_set_code(column, at, codes[code]);
    }
    if (row < end)
        translate_codes(*column, at, *from, row, end, codes);
    return STATUS_OK;
}

Status sheet_append(Task *task, Sheet *sheet, const Sheet *from, size_t first, size_t end) {
    if (first == end)
        return STATUS_OK;
    TRY(sheet_reserve(task, sheet, end - first));
    for (size_t i = 0; i < sheet->columns.count; i++) {
        ArenaMark mark = arena_mark(task->arena);
        TRY(append_column(task, sheet, &sheet->columns.items[i], &from->columns.items[i], first,
                          end));
        arena_rewind(task->arena, mark);
    }
    for (size_t i = sheet_batch_of_row(from, first); sheet_batch_start(from, i) < end; i++) {
        Batch batch = sheet_batch(from, i);
        batch.end = (uint32_t)(sheet->rows + MIN(batch.end, end) - first);
        TRY(sheet_add_batch(task, sheet, batch));
    }
    sheet->rows += end - first;
    return STATUS_OK;
}

size_t sheet_find(const Sheet *sheet, const SheetColumn *column, uint32_t code) {
    size_t row = 0;
    while (row < sheet->rows && sheet_code(column, row) != code)
        row++;
    return row;
}

size_t sheet_bytes(const Sheet *sheet) {
    return sheet->arena.bytes + sheet->rows * row_bytes(sheet) +
           sheet->batches.count * sizeof(PackedBatch);
}

void sheet_free(Sheet *sheet) {
    for (size_t i = 0; i < sheet->columns.count; i++)
        free(sheet->columns.items[i].codes);
    free(sheet->batches.items);
    arena_free(&sheet->arena);
    *sheet = (Sheet){0};
}
