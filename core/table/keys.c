#include "core/table/keys.h"

#include "core/table/spelling.h"

enum {
    LOOKAHEAD = 16
};

/* The key column of a sheet. */
typedef struct {
    const Declaration *declared;
    const SheetColumn *column;
} Keys;

static Keys keys_of(const Table *table, const Sheet *sheet) {
    return (Keys){&table->columns[table->key].treatment.declared,
                  &sheet->columns.items[table->key]};
}

static Status make_plain(Task *task, Bytes text, Bytes *plain) {
    *plain = text;
    return spelling_is_key(text) ? STATUS_OK : spelling_key(task, text, false, plain);
}

static Status read_key(Task *task, Keys keys, uint32_t code, Bytes *plain) {
    Bytes spelling = dictionary_get(&keys.column->spellings, code);
    return make_plain(task, declaration_read(keys.declared, spelling), plain);
}

/* The code that `index` has for a plain key, or 0. */
static Status find_code(Task *task, Keys keys, const CodeIndex *index, Bytes key, uint32_t hash,
                        uint32_t *code) {
    for (size_t at = hash; (*code = code_index_next(index, hash, &at));) {
        Bytes other;
        TRY(read_key(task, keys, *code, &other));
        if (bytes_equal(key, other))
            break;
    }
    return STATUS_OK;
}

/* The rows from `first` on, as a walk over their keys. */
typedef struct {
    Keys keys;
    size_t first;
    const Places *places;
    KeyHashes hashes;
} Walk;

/* All hashes come first, so that each one's place in an index can be fetched ahead. */
static Status hash_rows(Task *task, Walk *walk, size_t end) {
    RESERVE(task, &walk->hashes, end - walk->first);
    ArenaMark mark = arena_mark(task->arena);
    for (size_t row = walk->first; row < end; row++) {
        Bytes key;
        TRY(read_key(task, walk->keys, sheet_code(walk->keys.column, row), &key));
        walk->hashes.items[walk->hashes.count++] = code_index_hash(key);
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static Status is_known(Task *task, const Walk *walk, size_t at, Keys others, const CodeIndex *index,
                       bool *known) {
    if (at + LOOKAHEAD < walk->hashes.count)
        code_index_prefetch(index, walk->hashes.items[at + LOOKAHEAD]);
    uint32_t hash = walk->hashes.items[at], code = code_index_next(index, hash, &(size_t){hash});
    if (code) {
        Bytes key;
        TRY(read_key(task, walk->keys, sheet_code(walk->keys.column, walk->first + at), &key));
        TRY(find_code(task, others, index, key, hash, &code));
    }
    *known = code;
    return STATUS_OK;
}

static Status index_row(Task *task, const Walk *walk, size_t at, CodeIndex *index) {
    const SheetColumn *column = walk->keys.column;
    Bytes text = declaration_read(walk->keys.declared, sheet_cell(column, walk->first + at));
    if (text.size == 0)
        return FAIL(task, INVALID, "The key column \"%s\" has no value.", column->name);
    bool known;
    TRY(is_known(task, walk, at, walk->keys, index, &known));
    if (known)
        return FAIL(task, INVALID,
                    "An earlier row has the same key \"%.*s\" in the column \"%s\". Keys must "
                    "differ.",
                    SHOWN(text), column->name);
    return code_index_add(task, index, walk->hashes.items[at],
                          sheet_code(column, walk->first + at));
}

static Status index_rows(Task *task, Walk *walk, size_t end, CodeIndex *index) {
    TRY(hash_rows(task, walk, end));
    TRY(code_index_reserve(task, index, index->count + walk->hashes.count));
    for (size_t at = 0; at < walk->hashes.count; at++) {
        Status status = index_row(task, walk, at, index);
        if (status == STATUS_INVALID)
            places_blame(task, walk->places, walk->first + at);
        TRY(status);
    }
    return STATUS_OK;
}

Status keys_index(Task *task, const Table *table, const Sheet *sheet, size_t first,
                  const Places *places, CodeIndex *index) {
    if (table->key == COLUMN_NONE)
        return STATUS_OK;
    return index_rows(task, &(Walk){keys_of(table, sheet), first, places}, sheet->rows, index);
}

Status keys_admit(Task *task, const Table *table, const Upload *upload, KeyHashes *hashes) {
    *hashes = (KeyHashes){0};
    if (table->key == COLUMN_NONE)
        return STATUS_OK;
    SCOPED_CODE_INDEX own = {0};
    Walk walk = {keys_of(table, &upload->sheet), 0, &upload->places};
    TRY(index_rows(task, &walk, upload->sheet.rows, &own));
    for (size_t row = 0; row < upload->sheet.rows; row++) {
        bool known;
        TRY(is_known(task, &walk, row, keys_of(table, &table->sheet), &table->keys, &known));
        if (!known)
            continue;
        Bytes text = sheet_cell(walk.keys.column, row);
        error_set(task->error,
                  "The dataset already has a row with the key \"%.*s\". To replace it, PUT to "
                  "rows/{key}.",
                  SHOWN(text));
        places_blame(task, &upload->places, row);
        return STATUS_CONFLICT;
    }
    *hashes = walk.hashes;
    return STATUS_OK;
}

bool keys_may_meet(const KeyHashes *a, const KeyHashes *b) {
    unsigned alike = 0;
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            alike |= a->items[i] == b->items[j];
    return alike;
}

/* Each row brought a new spelling, so the codes rise, unless one was met before its row was. */
static size_t find_rising(const Sheet *sheet, const SheetColumn *column, uint32_t code) {
    size_t low = 0;
    for (size_t high = sheet->rows; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        *(sheet_code(column, middle) <= code ? &low : &high) = middle;
    }
    return sheet_code(column, low) == code ? low : sheet_find(sheet, column, code);
}

Status table_find_row(Task *task, const Table *table, Bytes key, size_t *row) {
    if (table->key == COLUMN_NONE)
        return FAIL(task, INVALID,
                    "The dataset has no key by which to find a row. Give a column the role \"key\" "
                    "in a PATCH, or withdraw the row's batch.");
    Keys keys = keys_of(table, &table->sheet);
    Bytes plain;
    uint32_t code;
    TRY(make_plain(task, spelling_trim(key), &plain));
    TRY(find_code(task, keys, &table->keys, plain, code_index_hash(plain), &code));
    if (!code || !plain.size)
        return FAIL(task, NOT_FOUND, "No row has the key \"%.*s\".", SHOWN(key));
    *row = find_rising(&table->sheet, keys.column, code);
    return STATUS_OK;
}
