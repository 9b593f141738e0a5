#include "core/table/chunk.h"

#include <endian.h>
#include <sys/param.h>

#include "core/base/packing.h"

enum {
    /* Past this many spellings for each row, finding repeats costs more than it saves. */
    SPARSE = 16,
};

static unsigned code_bits(size_t spellings) {
    return spellings > 1 ? 64 - (unsigned)__builtin_clzll(spellings - 1) : 0;
}

static Bytes author_of(Batch batch) {
    return bytes_of(batch.author ? batch.author : "");
}

static Status put_batch(Task *task, Text *out, Batch last, Batch batch, size_t rows) {
    bool details = batch.number != last.number + 1 || rows != 1 || batch.author != last.author;
    TRY(pack_number(task, out, 2 * (uint64_t)(batch.time - last.time) + details));
    if (!details)
        return STATUS_OK;
    TRY(pack_number(task, out, batch.number - last.number));
    TRY(pack_number(task, out, rows));
    return pack_text(task, out, author_of(batch));
}

static Status put_batches(Task *task, Text *out, const BatchLog *log, size_t first, size_t end,
                          uint64_t base) {
    Batch last = {base}, start = batches_at_row(log, first);
    size_t count = 0;
    for (Batch batch = start; batch.first < end; batch = batches_next(log, batch))
        count++;
    TRY(pack_number(task, out, count));
    for (Batch batch = start; batch.first < end; last = batch, batch = batches_next(log, batch))
        TRY(put_batch(task, out, last, batch,
                      MIN(batch.first + batch.rows, end) - MAX(batch.first, first)));
    return STATUS_OK;
}

/* Scratch for one column at a time. */
typedef struct {
    size_t first, rows;
    uint32_t *used; /* the sheet's codes, by the chunk's */
    uint32_t
        *places; /* the chunk's codes plus one, by the sheet's, for the first `known` of those */
    size_t known;
} Renumbering;

/* It covers every code of one byte. */
static size_t most_known(size_t rows) {
    return MAX(SPARSE * rows, 256);
}

/* Returns how many spellings the chunk has. One of `known` or more gets a code for each row. */
static uint32_t renumber(const Renumbering work, const SheetColumn column) {
    memset(work.places, 0, work.known * sizeof *work.places);
    /* Most columns show all their spellings in the first rows, but for the empty one. */
    size_t enough = SIZE_MAX, end = work.first + work.rows;
    if (column.width == 1)
        enough = work.known - !memchr((const uint8_t *)column.codes + work.first, 0, work.rows);
    uint32_t count = 0;
    for (size_t row = work.first; row < end && count < enough; row++) {
        uint32_t code = sheet_code(&column, row);
        if (code >= work.known || !work.places[code])
            work.used[count++] = code;
        if (code < work.known && !work.places[code])
            work.places[code] = count;
    }
    return count;
}

/* Eight codes make `bits` whole bytes. Returns how many rows it has packed. */
static size_t pack_bytes(const Renumbering work, const uint8_t *codes, unsigned bits, char *out) {
    size_t row = 0;
    for (; row + 8 <= work.rows; row += 8, out += bits) {
        uint64_t word = 0;
#pragma GCC unroll 8
        for (size_t i = 8; i-- > 0;)
            word = word << bits | (work.places[codes[work.first + row + i]] - 1);
        memcpy(out, &(uint64_t){htole64(word)}, sizeof word);
    }
    return row;
}

static Status put_codes(Task *task, Text *out, const Renumbering work, const SheetColumn column,
                        unsigned bits) {
    size_t size = (work.rows * bits + 7) / 8, row = 0;
    RESERVE(task, out, size + sizeof(uint64_t));
    if (column.width == 1)
        row = pack_bytes(work, column.codes, bits, out->items + out->count);
    char *at = out->items + out->count + row / 8 * bits;
    uint64_t pending = 0;
    for (size_t filled = 0, met = 0; row < work.rows; row++) {
        uint32_t code = sheet_code(&column, work.first + row);
        size_t place = code < work.known ? work.places[code] - 1 : met;
        met += place == met;
        pending |= (uint64_t)place << filled;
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

/* The column and the scratch go by value: copies that no store can alias. */
static Status put_column(Task *task, Text *out, Renumbering work, const SheetColumn *column) {
    work.known = MIN(dictionary_count(&column->spellings), most_known(work.rows));
    uint32_t count = renumber(work, *column);
    TRY(pack_number(task, out, count));
    for (uint32_t i = 0; i < count; i++)
        TRY(pack_text(task, out, dictionary_get(&column->spellings, work.used[i])));
    return count == work.rows ? STATUS_OK : put_codes(task, out, work, *column, code_bits(count));
}

Status chunk_encode(Task *task, const Sheet *sheet, size_t first, size_t end, uint64_t base,
                    Bytes *chunk) {
    SCOPED_ARENA scratch = {0};
    Task brief = task_using(task, &scratch);
    Renumbering work = {first, end - first};
    ALLOC_RAW(&brief, work.used, work.rows);
    ALLOC_RAW(&brief, work.places, most_known(work.rows));
    Text out = {0};
    size_t text = sheet->spelling_bytes / sheet->rows;
    RESERVE(task, &out, sheet->columns.count * (work.rows / 4 + 16) + work.rows * text);
    TRY(put_batches(task, &out, &sheet->batches, first, end, base));
    for (size_t i = 0; i < sheet->columns.count; i++)
        TRY(put_column(task, &out, work, &sheet->columns.items[i]));
    *chunk = text_bytes(&out);
    return STATUS_OK;
}

static Status refuse(Task *task) {
    return FAIL(task, STORAGE, "The stored rows are damaged. Restore the database from a backup.");
}

/* `batch` is the one before, and becomes this one. */
static Status take_batch(Task *task, Unpacker *in, Sheet *sheet, Batch *batch) {
    uint64_t lead = unpack_number(in, UINT64_C(2) << 32);
    batch->time += (uint32_t)(lead / 2);
    batch->number += lead % 2 ? unpack_number(in, INT64_MAX) : 1;
    batch->rows = lead % 2 ? unpack_number(in, SHEET_MAX_ROWS) : 1;
    if (lead % 2) {
        Bytes author = unpack_text(in);
        batch->author = NULL;
        if (author.size)
            TRY(string_copy(task, author, &batch->author));
    }
    return in->damaged || !batch->rows ? refuse(task) : batches_add(task, &sheet->batches, *batch);
}

/* `codes` has an entry for every value of `bits` bits. */
static void unpack(SheetColumn column, size_t first, size_t end, const uint8_t *packed,
                   unsigned bits, const uint32_t *codes) {
    uint64_t pending = 0, mask = ((uint64_t)1 << bits) - 1;
    size_t row = first;
    /* Eight codes at a time, while a whole word is left to load. */
    for (; column.width == 1 && bits && bits <= 8 && row + 64 <= end; row += 8, packed += bits) {
        uint64_t word;
        memcpy(&word, packed, sizeof word);
        word = le64toh(word);
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++, word >>= bits)
            ((uint8_t *)column.codes)[row + i] = (uint8_t)codes[word & mask];
    }
    for (size_t filled = 0; row < end; row++) {
        for (; filled < bits; filled += 8)
            pending |= (uint64_t)*packed++ << filled;
        sheet_set_code(&column, row, codes[pending & mask]);
        pending >>= bits;
        filled -= bits;
    }
}

static Status take_column(Task *task, Unpacker *in, Sheet *sheet, SheetColumn *column, size_t end) {
    size_t rows = end - sheet->rows, count = unpack_number(in, MIN(rows, in->rest.size) + 1);
    unsigned bits = code_bits(count);
    uint32_t *codes;
    ALLOC(task, codes, (size_t)1 << bits);
    for (size_t i = 0; i < count; i++)
        TRY(sheet_spell(task, sheet, column, unpack_text(in), &codes[i]));
    Bytes packed = unpack_bytes(in, count == rows ? 0 : (rows * bits + 7) / 8);
    if (in->damaged)
        return refuse(task);
    if (count < rows)
        unpack(*column, sheet->rows, end, (const uint8_t *)packed.data, bits, codes);
    else
        for (size_t i = 0; i < rows; i++)
            sheet_set_code(column, sheet->rows + i, codes[i]);
    return STATUS_OK;
}

Status chunk_decode(Task *task, Sheet *sheet, Bytes chunk, uint64_t base) {
    ArenaMark mark = arena_mark(task->arena);
    Unpacker in = {chunk};
    Batch batch = {base};
    for (size_t left = unpack_length(&in); left > 0; left--)
        TRY(take_batch(task, &in, sheet, &batch));
    size_t end = sheet->batches.rows;
    TRY(sheet_reserve(task, sheet, end - sheet->rows));
    for (size_t i = 0; i < sheet->columns.count; i++)
        TRY(take_column(task, &in, sheet, &sheet->columns.items[i], end));
    sheet->rows = end;
    arena_rewind(task->arena, mark);
    return in.damaged || in.rest.size ? refuse(task) : STATUS_OK;
}
