#include "core/table/sheet.h"

#include <sys/param.h>
#include <wchar.h>

#include "core/table/owned.h"

enum {
    SPARSE = 4, /* spellings for each row that is copied: too many for a table of their new codes */
};

static Status make_room(Task *task, SheetColumn *column, size_t bytes) {
    void *codes =
        bytes > column->room ? owned_grow(column->codes, &column->room, bytes, 1) : column->codes;
    NEED(task, codes);
    column->codes = codes;
    return STATUS_OK;
}

Status sheet_add_column(Task *task, Sheet *sheet, Bytes name) {
    if (sheet->columns.count == SHEET_MAX_COLUMNS)
        return FAIL(task, LIMIT, "A dataset may have at most %d columns.", SHEET_MAX_COLUMNS);
    TRY(sheet_afford(task, sheet->rows, (sheet->columns.count + 1) * sheet->capacity));
    Task lasting = task_using(task, &sheet->arena);
    RESERVE(&lasting, &sheet->columns, 1);
    SheetColumn *column = &sheet->columns.items[sheet->columns.count++];
    *column = (SheetColumn){.room = OWNED_LOAN, .width = 1};
    NEED(task, column->codes = arena_take(&sheet->arena, OWNED_LOAN, 1));
    TRY(string_copy(&lasting, name, &column->name));
    TRY(dictionary_init(&lasting, &column->spellings));
    TRY(make_room(task, column, sheet->capacity));
    memset(column->codes, 0, sheet->capacity);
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
    TRY(sheet_afford(task, wanted, wanted * row_bytes(sheet) + sheet->spelling_bytes));
    size_t capacity = sheet->capacity + sheet->capacity / 2 + (sheet->capacity ? 16 : 0);
    capacity = MIN(MAX(capacity, wanted), SHEET_MAX_ROWS);
    for (size_t i = 0; i < sheet->columns.count; i++)
        TRY(make_room(task, &sheet->columns.items[i], capacity * sheet->columns.items[i].width));
    sheet->capacity = capacity;
    return STATUS_OK;
}

/* All of the capacity is converted, since a caller may have set codes past `rows`. */
static Status widen(Task *task, const Sheet *sheet, SheetColumn *column) {
    TRY(make_room(task, column, sheet->capacity * column->width * 2));
    const uint8_t *narrow = column->codes;
    size_t width = column->width;
    column->width *= 2;
    for (size_t row = sheet->capacity; row-- > 0;) {
        uint16_t code = narrow[row];
        if (width == sizeof code)
            memcpy(&code, narrow + row * width, sizeof code);
        sheet_set_code(column, row, code);
    }
    return STATUS_OK;
}

Status sheet_spell(Task *task, Sheet *sheet, SheetColumn *column, Bytes text, uint32_t *code) {
    size_t known = dictionary_count(&column->spellings);
    TRY(dictionary_add(task, &column->spellings, text, code));
    if (*code < known)
        return STATUS_OK;
    if ((uint64_t)*code >> (8 * column->width))
        TRY(widen(task, sheet, column));
    sheet->spelling_bytes += text.size + SPELLING_OVERHEAD;
    bool within = !task->memory_limit || sheet->spelling_bytes <= task->memory_limit;
    return within ? STATUS_OK : sheet_afford(task, 0, sheet->spelling_bytes);
}

static void translate_codes(SheetColumn to, size_t at, SheetColumn from, size_t row, size_t end,
                            const uint32_t *codes) {
    /* A copy of a sheet numbers its spellings as the original does, so this is the usual case. */
    bool alike = to.width == from.width;
    for (uint32_t code = 0; alike && code < dictionary_count(&from.spellings); code++)
        alike = codes[code] == code;
    if (alike)
        memcpy((char *)to.codes + at * to.width, (char *)from.codes + row * to.width,
               (end - row) * to.width);
    else
        for (; row < end; row++, at++)
            sheet_set_code(&to, at, codes[sheet_code(&from, row)]);
}

static Status append_by_text(Task *task, Sheet *sheet, SheetColumn *column, const SheetColumn *from,
                             size_t first, size_t end) {
    for (size_t row = first; row < end; row++) {
        uint32_t code;
        TRY(sheet_spell(task, sheet, column, sheet_cell(from, row), &code));
        sheet_set_code(column, sheet->rows + row - first, code);
    }
    return STATUS_OK;
}

static Status append_column(Task *task, Sheet *sheet, SheetColumn *column, const SheetColumn *from,
                            size_t first, size_t end) {
    size_t spellings = dictionary_count(&from->spellings), row = first, at = sheet->rows;
    if (end - first == 1 || spellings > SPARSE * (end - first))
        return append_by_text(task, sheet, column, from, first, end);
    uint32_t *codes; /* ours, by from's; 0 until it is looked up */
    ALLOC(task, codes, spellings);
    for (size_t unmet = spellings - 1; unmet && row < end; row++, at++) {
        uint32_t code = sheet_code(from, row);
        if (code && !codes[code]) {
            TRY(sheet_spell(task, sheet, column, dictionary_get(&from->spellings, code),
                            &codes[code]));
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
    for (Batch batch = batches_at_row(&from->batches, first); batch.rows && batch.first < end;
         batch = batches_next(&from->batches, batch)) {
        Batch part = batch;
        part.rows = MIN(batch.first + batch.rows, end) - MAX(batch.first, first);
        TRY(batches_add(task, &sheet->batches, part));
    }
    sheet->rows += end - first;
    return STATUS_OK;
}

void sheet_drop_row(Sheet *sheet, size_t row) {
    sheet->rows--;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        size_t width = sheet->columns.items[i].width;
        char *code = (char *)sheet->columns.items[i].codes + row * width;
        memmove(code, code + width, (sheet->rows - row) * width);
    }
    batches_drop_row(&sheet->batches, row);
}

size_t sheet_find(const Sheet *sheet, const SheetColumn *column, uint32_t code) {
    if (column->width == sizeof(wchar_t)) {
        const wchar_t *found = wmemchr(column->codes, (wchar_t)code, sheet->rows);
        return found ? (size_t)(found - (const wchar_t *)column->codes) : sheet->rows;
    }
    size_t row = 0;
    while (row < sheet->rows && sheet_code(column, row) != code)
        row++;
    return row;
}

size_t sheet_bytes(const Sheet *sheet) {
    size_t bytes =
        sheet->arena.bytes + sheet->rows * row_bytes(sheet) + batches_bytes(&sheet->batches);
    for (size_t i = 0; i < sheet->columns.count; i++)
        bytes += dictionary_bytes(&sheet->columns.items[i].spellings);
    return bytes;
}

static void free_column(SheetColumn *column) {
    owned_free(column->codes, column->room);
    dictionary_free(&column->spellings);
}

void sheet_free(Sheet *sheet) {
    for (size_t i = 0; i < sheet->columns.count; i++)
        free_column(&sheet->columns.items[i]);
    batches_free(&sheet->batches);
    arena_free(&sheet->arena);
    *sheet = (Sheet){0};
}

void sheet_drop_first_column(Sheet *sheet) {
    free_column(sheet->columns.items++);
    sheet->columns.count--;
    sheet->columns.capacity--;
}
