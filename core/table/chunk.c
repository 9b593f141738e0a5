#include "core/table/chunk.h"

#include <endian.h>
#include <sys/param.h>

enum {
    MAX_NUMBER_BYTES = 10,
    /* With this many more spellings than rows, finding repeats costs more than it saves. */
    SPARSE = 16,
};

static unsigned code_bits(size_t spellings) {
    return spellings > 1 ? 64 - (unsigned)__builtin_clzll(spellings - 1) : 0;
}

static Status put_number(Task *task, Text *out, uint64_t number) {
    RESERVE(task, out, MAX_NUMBER_BYTES);
    for (; number >= 0x80; number >>= 7)
        out->items[out->count++] = (char)(number | 0x80);
    out->items[out->count++] = (char)number;
    return STATUS_OK;
}

static Status put_text(Task *task, Text *out, Bytes text) {
    TRY(put_number(task, out, text.size));
    return text_append(task, out, text);
}

static Status put_batches(Task *task, Text *out, const Sheet *sheet, size_t first, size_t end,
                          uint64_t base) {
    size_t low = sheet_batch_of_row(sheet, first), high = sheet_batch_of_row(sheet, end - 1);
    TRY(put_number(task, out, high - low + 1));
    for (size_t i = low; i <= high; i++) {
        Batch batch = sheet_batch(sheet, i);
        size_t stop = MIN(batch.end, end);
        TRY(put_number(task, out, batch.number - base));
        TRY(put_number(task, out, stop - first));
        TRY(put_number(task, out, batch.time));
        TRY(put_text(task, out, bytes_of(batch.author ? batch.author : "")));
        first = stop;
    }
    return STATUS_OK;
}

static Status put_codes(Task *task, Text *out, const uint32_t *codes, size_t count, unsigned bits) {
    size_t size = (count * bits + 7) / 8;
    RESERVE(task, out, size + sizeof(uint32_t));
    char *at = out->items + out->count;
    uint64_t pending = 0;
    for (size_t i = 0, filled = 0; bits && i < count; i++) {
        pending |= (uint64_t)codes[i] << filled;
        if ((filled += bits) >= 32) {
            memcpy(at, &(uint32_t){htole32((uint32_t)pending)}, sizeof(uint32_t));
            at += sizeof(uint32_t);
            pending >>= 32;
            filled -= 32;
        }
    }
    memcpy(at, &(uint32_t){htole32((uint32_t)pending)}, sizeof(uint32_t));
    out->count += size;
    return STATUS_OK;
}

/* Scratch for one column at a time. */
typedef struct {
    size_t first, rows;
    uint32_t *codes;  /* the chunk's, by row */
    uint32_t *used;   /* the sheet's codes, by the chunk's */
    uint32_t *places; /* the chunk's codes plus one, by the sheet's */
} Renumbering;

static uint32_t renumber(const Renumbering *work, const SheetColumn *shared) {
    const SheetColumn column = *shared; /* a copy that the stores below cannot alias */
    bool sparse = column.spellings.keys.count > SPARSE * work->rows;
    if (!sparse)
        memset(work->places, 0, column.spellings.keys.count * sizeof *work->places);
    uint32_t count = 0;
    for (size_t row = 0; row < work->rows; row++) {
        uint32_t code = sheet_code(&column, work->first + row);
        if (sparse || !work->places[code]) {
            work->used[count++] = code;
            work->places[sparse ? 0 : code] = count;
        }
        work->codes[row] = work->places[sparse ? 0 : code] - 1;
    }
    return count;
}

static Status put_column(Task *task, Text *out, const Renumbering *work,
                         const SheetColumn *column) {
    uint32_t count = renumber(work, column);
    TRY(put_number(task, out, count));
    for (uint32_t i = 0; i < count; i++)
        TRY(put_text(task, out, column->spellings.keys.items[work->used[i]]));
    return put_codes(task, out, work->codes, work->rows, code_bits(count));
}

Status chunk_encode(Task *task, const Sheet *sheet, size_t first, size_t end, uint64_t base,
                    Bytes *chunk) {
    SCOPED_ARENA scratch = {0};
    Task brief = task_using(task, &scratch);
    Renumbering work = {first, end - first};
    ALLOC_RAW(&brief, work.codes, work.rows);
    ALLOC_RAW(&brief, work.used, work.rows);
    ALLOC_RAW(&brief, work.places, SPARSE * work.rows);
    Text out = {0};
    RESERVE(task, &out, sheet->columns.count * (work.rows / 4 + 16));
    TRY(put_batches(task, &out, sheet, first, end, base));
    for (size_t i = 0; i < sheet->columns.count; i++)
        TRY(put_column(task, &out, &work, &sheet->columns.items[i]));
    *chunk = text_bytes(&out);
    return STATUS_OK;
}

static Status refuse(Task *task) {
    return FAIL(task, STORAGE, "The stored rows are damaged. Restore the database from a backup.");
}

static Status take_bytes(Task *task, Bytes *in, size_t size, Bytes *bytes) {
    if (size > in->size)
        return refuse(task);
    *bytes = (Bytes){in->data, size};
    *in = (Bytes){in->data + size, in->size - size};
    return STATUS_OK;
}

static Status take_number(Task *task, Bytes *in, uint64_t most, uint64_t *number) {
    *number = 0;
    for (unsigned shift = 0; shift < 64 && in->size; shift += 7) {
        uint8_t byte = (uint8_t)*in->data++;
        in->size--;
        *number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return *number <= most ? STATUS_OK : refuse(task);
    }
    return refuse(task);
}

static Status take_text(Task *task, Bytes *in, Bytes *text) {
    uint64_t size;
    TRY(take_number(task, in, in->size, &size));
    return take_bytes(task, in, size, text);
}

static Status take_batch(Task *task, Bytes *in, Sheet *sheet, uint64_t base, size_t *end) {
    uint64_t number, rows, time;
    Bytes author;
    TRY(take_number(task, in, INT64_MAX, &number));
    TRY(take_number(task, in, SHEET_MAX_ROWS - *end, &rows));
    TRY(take_number(task, in, UINT32_MAX, &time));
    TRY(take_text(task, in, &author));
    *end += rows;
    Batch batch = {base + number, (uint32_t)*end, (uint32_t)time};
    if (author.size)
        TRY(string_copy(task, author, &batch.author));
    return rows ? sheet_add_batch(task, sheet, batch) : refuse(task);
}

/* `codes` has an entry for every value of `bits` bits. */
static void unpack(SheetColumn column, size_t first, size_t end, const uint8_t *packed,
                   unsigned bits, const uint32_t *codes) {
    uint64_t pending = 0, mask = ((uint64_t)1 << bits) - 1;
    for (size_t row = first, filled = 0; row < end; row++) {
        for (; filled < bits; filled += 8)
            pending |= (uint64_t)*packed++ << filled;
        sheet_set_code(&column, row, codes[pending & mask]);
        pending >>= bits;
        filled -= bits;
    }
}

static Status take_column(Task *task, Bytes *in, Sheet *sheet, SheetColumn *column, size_t end) {
    uint64_t count;
    uint32_t *codes;
    Bytes bytes, *spellings;
    TRY(take_number(task, in, end - sheet->rows, &count));
    unsigned bits = code_bits(count);
    ALLOC(task, codes, (size_t)1 << bits);
    ALLOC_RAW(task, spellings, count);
    for (size_t i = 0; i < count; i++)
        TRY(take_text(task, in, &spellings[i]));
    for (size_t i = 0; i < count; i++) {
        if (i + INTERNER_LOOKAHEAD < count)
            interner_prefetch(&column->spellings, spellings[i + INTERNER_LOOKAHEAD]);
        TRY(sheet_spell(task, sheet, column, spellings[i], &codes[i]));
    }
    TRY(take_bytes(task, in, ((end - sheet->rows) * bits + 7) / 8, &bytes));
    unpack(*column, sheet->rows, end, (const uint8_t *)bytes.data, bits, codes);
    return STATUS_OK;
}

Status chunk_decode(Task *task, Sheet *sheet, Bytes chunk, uint64_t base) {
    ArenaMark mark = arena_mark(task->arena);
    uint64_t batches;
    size_t end = sheet->rows;
    TRY(take_number(task, &chunk, chunk.size, &batches));
    for (; batches > 0; batches--)
        TRY(take_batch(task, &chunk, sheet, base, &end));
    TRY(sheet_reserve(task, sheet, end - sheet->rows));
    for (size_t i = 0; i < sheet->columns.count; i++)
        TRY(take_column(task, &chunk, sheet, &sheet->columns.items[i], end));
    sheet->rows = end;
    arena_rewind(task->arena, mark);
    return chunk.size ? refuse(task) : STATUS_OK;
}
