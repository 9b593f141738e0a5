#include "server/store/datasets.h"

#include <stdlib.h>

#include "core/table/chunk.h"
#include "core/table/number.h"

static const char *const notation_names[] = {"plain", "point", "comma", "semicolon"};

static Status read_choice(const Rows *rows, int column, Words names, unsigned *choice) {
    Bytes name;
    TRY(rows_bytes(rows, column, &name));
    *choice = words_find(names, name);
    if (*choice == names.count)
        return FAIL(rows->task, STORAGE, "The stored dataset is damaged. Restore a backup.");
    return STATUS_OK;
}

Status dataset_insert(Task *task, Db *db, Dialect dialect, int64_t *key) {
    TRY(db_run(task, db, "INSERT INTO datasets (charset, notation) VALUES (?, ?)",
               ARGS(db_text(dialect.charset), db_text(notation_names[dialect.notation]))));
    *key = db_last_key(db);
    return STATUS_OK;
}

Status dataset_name(Task *task, Db *db, int64_t key, int64_t resource) {
    return db_run(task, db, "UPDATE datasets SET resource = ? WHERE key = ?",
                  ARGS(db_int(resource), db_int(key)));
}

Status dataset_select(Task *task, Db *db, int64_t resource, DatasetRecord *record) {
    Rows rows = db_query(
        task, db, "SELECT key, version, staged, charset, notation FROM datasets WHERE resource = ?",
        ARGS(db_int(resource)));
    if (!rows_next(&rows)) {
        TRY(rows.status);
        return FAIL(task, STORAGE, "The stored dataset is damaged. Restore a backup.");
    }
    *record = (DatasetRecord){rows_int(&rows, 0), (uint64_t)rows_int(&rows, 1),
                              (uint64_t)rows_int(&rows, 2)};
    TRY(rows_text(&rows, 3, &record->dialect.charset));
    return read_choice(&rows, 4, WORDS_OF(notation_names), &record->dialect.notation);
}

Status dataset_stage(Task *task, Db *db, int64_t key, uint64_t batch) {
    TRY(db_run(task, db,
               "DELETE FROM dataset_chunks"
               " WHERE dataset = ?1 AND batch = (SELECT staged FROM datasets WHERE key = ?1)",
               ARGS(db_int(key))));
    return db_run(task, db, "UPDATE datasets SET staged = ? WHERE key = ?",
                  ARGS(db_int((int64_t)batch), db_int(key)));
}

Status dataset_publish(Task *task, Db *db, int64_t key, uint64_t version) {
    TRY(db_run(task, db,
               "UPDATE datasets SET version = ?1, staged = iif(staged = ?1, 0, staged)"
               " WHERE key = ?2",
               ARGS(db_int((int64_t)version), db_int(key))));
    return db_changes(db) ? STATUS_OK : FAIL(task, NOT_FOUND, "The dataset has just been deleted.");
}

Status datasets_delete_unpublished(Task *task, Db *db, int64_t key) {
    const Value *which = ARGS(db_int(key));
    TRY(db_run(task, db, "DELETE FROM datasets WHERE resource IS NULL AND ?1 IN (0, key)", which));
    TRY(db_run(task, db,
               "DELETE FROM dataset_chunks WHERE (dataset, batch) IN"
               " (SELECT key, staged FROM datasets WHERE staged AND ?1 IN (0, key))",
               which));
    return db_run(task, db, "UPDATE datasets SET staged = 0 WHERE staged AND ?1 IN (0, key)",
                  which);
}

Status dataset_count(Task *task, Db *db, int64_t resource, int64_t *rows, int64_t *columns) {
    Rows found = db_query(
        task, db,
        "SELECT (SELECT sum(rows) FROM dataset_chunks WHERE dataset = key AND batch != staged),"
        " (SELECT count(*) FROM dataset_columns WHERE dataset = key AND name != '')"
        " FROM datasets WHERE resource = ?",
        ARGS(db_int(resource)));
    bool exists = rows_next(&found);
    *rows = exists ? rows_int(&found, 0) : 0;
    *columns = exists ? rows_int(&found, 1) : 0;
    return found.status;
}

static Status join_words(Task *task, Words words, Text *joined) {
    for (uint32_t i = 0; i < words.count; i++)
        TRY(text_append(task, joined, (Bytes){words.items[i], strlen(words.items[i]) + 1}));
    return STATUS_OK;
}

static Status join_cuts(Task *task, Cuts cuts, Text *joined) {
    for (uint32_t i = 0; i < cuts.count; i++)
        TRY(text_printf(task, joined, "%s%c", number_of(cuts.items[i]).text, '\0'));
    return STATUS_OK;
}

static Status read_words(const Rows *rows, int column, Words *words) {
    LIST(const char *) items = {0};
    Bytes joined;
    TRY(rows_bytes(rows, column, &joined));
    TRY(string_copy(rows->task, joined, &joined.data));
    for (size_t at = 0; at < joined.size; at += strlen(joined.data + at) + 1)
        PUSH(rows->task, &items, joined.data + at);
    *words = (Words){items.items, (uint32_t)items.count};
    return STATUS_OK;
}

static Status read_cuts(const Rows *rows, int column, Cuts *cuts) {
    Words words;
    double *items;
    TRY(read_words(rows, column, &words));
    ALLOC(rows->task, items, words.count);
    for (uint32_t i = 0; i < words.count; i++)
        items[i] = strtod(words.items[i], NULL);
    *cuts = (Cuts){items, words.count};
    return STATUS_OK;
}

Status dataset_column_put(Task *task, Db *db, int64_t key, const ColumnRecord *column) {
    const Declaration *declared = &column->treatment.declared;
    const Ruling *ruling = &column->treatment.ruling;
    Text states = {0}, missing = {0}, aliases = {0}, declared_cuts = {0}, cuts = {0};
    TRY(join_words(task, declared->states, &states));
    TRY(join_words(task, declared->missing, &missing));
    TRY(join_words(task, declared->aliases, &aliases));
    TRY(join_cuts(task, declared->cuts, &declared_cuts));
    TRY(join_cuts(task, ruling->cuts, &cuts));
    return db_run(task, db, "REPLACE INTO dataset_columns VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                  ARGS(db_int(key), db_int(column->position), db_text(column->name),
                       db_text(role_names[declared->role]),
                       db_text(case_names[declared->letter_case]), db_int(declared->bins),
                       db_blob(text_bytes(&states)), db_blob(text_bytes(&missing)),
                       db_blob(text_bytes(&aliases)), db_blob(text_bytes(&declared_cuts)),
                       db_text(role_names[ruling->role]), db_text(reason_names[ruling->reason]),
                       db_blob(text_bytes(&cuts)), db_int(ruling->settled),
                       db_int((int64_t)ruling->through)));
}

static Status read_treatment(const Rows *rows, Treatment *treatment) {
    Declaration *declared = &treatment->declared;
    Ruling *ruling = &treatment->ruling;
    TRY(read_choice(rows, 2, WORDS_OF(role_names), &declared->role));
    TRY(read_choice(rows, 3, WORDS_OF(case_names), &declared->letter_case));
    declared->bins = (uint32_t)rows_int(rows, 4);
    TRY(read_words(rows, 5, &declared->states));
    TRY(read_words(rows, 6, &declared->missing));
    TRY(read_words(rows, 7, &declared->aliases));
    TRY(read_cuts(rows, 8, &declared->cuts));
    TRY(read_choice(rows, 9, WORDS_OF(role_names), &ruling->role));
    TRY(read_choice(rows, 10, WORDS_OF(reason_names), &ruling->reason));
    ruling->settled = rows_int(rows, 12);
    ruling->through = (uint64_t)rows_int(rows, 13);
    return read_cuts(rows, 11, &ruling->cuts);
}

Status dataset_columns_select(Task *task, Db *db, int64_t key, ColumnRecords *columns) {
    Rows rows = db_query(task, db,
                         "SELECT position, name, declared_role, letter_case, bins, states, missing,"
                         " aliases, declared_cuts, role, reason, cuts, settled, through"
                         " FROM dataset_columns WHERE dataset = ? ORDER BY position",
                         ARGS(db_int(key)));
    while (rows_next(&rows)) {
        ColumnRecord column = {rows_int(&rows, 0)};
        TRY(rows_text(&rows, 1, &column.name));
        TRY(read_treatment(&rows, &column.treatment));
        PUSH(task, columns, column);
    }
    return rows.status;
}

Status dataset_chunk_put(Task *task, Db *db, int64_t key, const Chunk *chunk) {
    Value batch = db_int((int64_t)chunk->batch), part = db_int(chunk->part);
    if (chunk->rows == 0)
        return db_run(task, db,
                      "DELETE FROM dataset_chunks WHERE dataset = ? AND batch = ? AND part = ?",
                      ARGS(db_int(key), batch, part));
    return db_run(
        task, db, "REPLACE INTO dataset_chunks VALUES (?, ?, ?, ?, ?)",
        ARGS(db_int(key), batch, part, db_int((int64_t)chunk->rows), db_blob(chunk->body)));
}

Status dataset_chunks_delete(Task *task, Db *db, int64_t key, uint64_t first, uint64_t last) {
    return db_run(task, db,
                  "DELETE FROM dataset_chunks WHERE dataset = ? AND batch BETWEEN ? AND ?",
                  ARGS(db_int(key), db_int((int64_t)first), db_int((int64_t)last)));
}

#define PUBLISHED_CHUNKS                                                                           \
    " FROM dataset_chunks WHERE dataset = ?1"                                                      \
    " AND batch != (SELECT staged FROM datasets WHERE key = ?1) ORDER BY batch, part"

static Status read_chunks(Rows rows, ChunkList *chunks) {
    while (rows_next(&rows))
        PUSH(rows.task, chunks,
             (Chunk){(uint64_t)rows_int(&rows, 0), rows_int(&rows, 1), (size_t)rows_int(&rows, 2)});
    return rows.status;
}

Status dataset_chunks_select(Task *task, Db *db, int64_t key, ChunkList *chunks) {
    return read_chunks(
        db_query(task, db, "SELECT batch, part, rows" PUBLISHED_CHUNKS, ARGS(db_int(key))), chunks);
}

Status dataset_chunks_of_batch(Task *task, Db *db, int64_t key, uint64_t batch, ChunkList *chunks) {
    return read_chunks(
        db_query(task, db,
                 "SELECT batch, part, rows FROM dataset_chunks WHERE dataset = ?1 AND batch ="
                 " (SELECT max(batch) FROM dataset_chunks WHERE dataset = ?1 AND batch <= ?2)"
                 " ORDER BY part",
                 ARGS(db_int(key), db_int((int64_t)batch))),
        chunks);
}

Status dataset_chunks_load(Task *task, Db *db, int64_t key, Sheet *sheet) {
    Rows rows = db_query(task, db, "SELECT batch, body" PUBLISHED_CHUNKS, ARGS(db_int(key)));
    while (rows_next(&rows)) {
        Bytes body;
        TRY(rows_bytes(&rows, 1, &body));
        TRY(chunk_decode(task, sheet, body, (uint64_t)rows_int(&rows, 0)));
    }
    return rows.status;
}
