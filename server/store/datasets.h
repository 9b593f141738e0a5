/* Datasets on disk. `key` is a dataset's own, which it has before it has an id. */
#pragma once

#include "core/table/notation.h"
#include "core/table/treatment.h"
#include "server/store/db.h"

/* How its first upload was written, which later ones inherit. */
typedef struct {
    const char *charset; /* NULL: UTF-8 */
    Notation notation;
} Dialect;

typedef struct {
    int64_t key;
    uint64_t version, staged;
    Dialect dialect;
} DatasetRecord;

/* Nobody can see it until it is named. */
Status dataset_insert(Task *task, Db *db, Dialect dialect, int64_t *key);
Status dataset_name(Task *task, Db *db, int64_t key, int64_t resource);
Status dataset_select(Task *task, Db *db, int64_t resource, DatasetRecord *record);

/* Hides the chunks of this batch, or of none (0), and deletes those that were hidden before. */
Status dataset_stage(Task *task, Db *db, int64_t key, uint64_t batch);

/* Shows the staged batch if it is this version. NOT_FOUND if the dataset is gone. */
Status dataset_publish(Task *task, Db *db, int64_t key, uint64_t version);

/* Deletes what is unnamed or staged, in one dataset or (0) in all. */
Status datasets_delete_unpublished(Task *task, Db *db, int64_t key);

Status dataset_count(Task *task, Db *db, int64_t resource, int64_t *rows, int64_t *columns);

enum {
    POSITION_USUAL = -1
};

typedef struct {
    int64_t position;
    const char *name;
    Treatment treatment;
} ColumnRecord;
typedef LIST(ColumnRecord) ColumnRecords;

Status dataset_column_put(Task *task, Db *db, int64_t key, const ColumnRecord *column);

/* By position. */
Status dataset_columns_select(Task *task, Db *db, int64_t key, ColumnRecords *columns);

typedef struct {
    uint64_t batch;
    int64_t part;
    size_t rows;
    Bytes body;
} Chunk;
typedef LIST(Chunk) ChunkList;

/* Inserts or replaces it or, if it has no rows, deletes it. */
Status dataset_chunk_put(Task *task, Db *db, int64_t key, const Chunk *chunk);
Status dataset_chunks_delete(Task *task, Db *db, int64_t key, uint64_t first, uint64_t last);

/* The published chunks in order, without their bodies. */
Status dataset_chunks_select(Task *task, Db *db, int64_t key, ChunkList *chunks);

/* Likewise, those that could hold rows of this batch. The first starts with a batch's first row. */
Status dataset_chunks_of_batch(Task *task, Db *db, int64_t key, uint64_t batch, ChunkList *chunks);

/* Appends their rows to a sheet that has the dataset's columns. */
Status dataset_chunks_load(Task *task, Db *db, int64_t key, Sheet *sheet);
