/* Writing a change to a dataset, in one commit or in several. */
#include <sys/param.h>

#include "core/table/chunk.h"
#include "server/service/dataset_state.h"

enum {
    /* A correction writes its chunk again, and a smaller one repeats more of its spellings. */
    CHUNK_BYTES = 1 << 18, /* in memory */
    CHUNK_ROWS = 1 << 12,
    COMMIT_BYTES = 4 << 20,
};

typedef struct {
    Dataset *dataset;
    const Save *save;
    int64_t key;     /* the dataset's, once a commit has made it */
    int64_t new_key; /* the same, until then */
    size_t next_row; /* of the batch */
    int64_t next_part;
    ChunkList chunks; /* of the batch, in this commit */
    bool first, last;
} Saving;

Status save_add_columns(Task *task, Save *save, const Table *table) {
    for (size_t i = 0; i < table->sheet.columns.count; i++)
        PUSH(task, &save->columns,
             (ColumnRecord){(int64_t)i, table->sheet.columns.items[i].name,
                            table->columns[i].treatment});
    return STATUS_OK;
}

static size_t chunk_rows(const Sheet *sheet) {
    size_t row_bytes = sheet->columns.count + sheet->spelling_bytes / sheet->rows;
    return MAX(MIN(CHUNK_BYTES / row_bytes, CHUNK_ROWS), SMALL_CHUNK);
}

static Status encode_some(Task *task, Saving *saving) {
    const Sheet *sheet = saving->save->batch;
    size_t rows = sheet ? sheet->rows : 0;
    saving->chunks = (ChunkList){0};
    for (size_t bytes = 0; saving->next_row < rows && bytes < COMMIT_BYTES;) {
        size_t most = chunk_rows(sheet), left = rows - saving->next_row;
        Chunk chunk = {saving->save->version, saving->next_part++, MIN(left, most)};
        TRY(task_poll(task));
        TRY(chunk_encode(task, sheet, saving->next_row, saving->next_row + chunk.rows, chunk.batch,
                         &chunk.body));
        PUSH(task, &saving->chunks, chunk);
        saving->next_row += chunk.rows;
        bytes += chunk.body.size;
    }
    saving->last = saving->next_row == rows;
    return STATUS_OK;
}

static Status put_chunks(Task *task, Db *db, int64_t key, const ChunkList *chunks) {
    for (size_t i = 0; i < chunks->count; i++)
        TRY(dataset_chunk_put(task, db, key, &chunks->items[i]));
    return STATUS_OK;
}

static Status name_dataset(Task *task, Db *db, Saving *saving) {
    Dataset *dataset = saving->dataset;
    Resource resource;
    ColumnRecord usual = {POSITION_USUAL, "", dataset->usual};
    TRY(resource_insert(task, db, dataset_kind.name, dataset->id.text, &resource.key));
    TRY(resource_select(task, db, dataset_kind.name, dataset->id.text, &resource));
    dataset->created = resource.created;
    TRY(dataset_name(task, db, saving->new_key, resource.key));
    return dataset_column_put(task, db, saving->new_key, &usual);
}

static Status write_step(Task *task, Db *db, void *context) {
    Saving *saving = context;
    const Save *save = saving->save;
    saving->new_key = saving->key;
    if (!saving->key)
        TRY(dataset_insert(task, db, saving->dataset->dialect, &saving->new_key));
    int64_t key = saving->new_key;
    if (saving->first)
        TRY(dataset_stage(task, db, key, saving->last ? 0 : save->version));
    TRY(put_chunks(task, db, key, &saving->chunks));
    if (!saving->last)
        return STATUS_OK;
    if (!saving->dataset->key)
        TRY(name_dataset(task, db, saving));
    TRY(put_chunks(task, db, key, &save->chunks));
    for (size_t i = 0; i < save->columns.count; i++)
        TRY(dataset_column_put(task, db, key, &save->columns.items[i]));
    return dataset_publish(task, db, key, save->version);
}

static void publish_step(void *context) {
    Saving *saving = context;
    Dataset *dataset = saving->dataset;
    saving->key = saving->new_key;
    if (saving->last && !dataset->key) {
        dataset->key = saving->key;
        cache_offer(dataset->service->cache, &dataset_kind, dataset->id.text, dataset);
    }
}

static Status commit_step(Task *task, Store *store, Saving *saving, Origin *origin) {
    SCOPED_ARENA scratch = {0};
    Task brief = task_using(task, &scratch);
    TRY(encode_some(&brief, saving));
    return store_commit(&brief, store,
                        &(Change){write_step, publish_step, saving, saving->last ? origin : NULL,
                                  saving->save->erases});
}

static Status delete_unpublished(Task *task, Db *db, void *key) {
    return datasets_delete_unpublished(task, db, *(int64_t *)key);
}

static Status sweep(Task *task, Store *store, int64_t key) {
    return store_commit(task, store,
                        &(Change){delete_unpublished, .context = &key, .erases = true});
}

Status datasets_sweep(Task *task, Service *service) {
    return sweep(task, service->store, 0);
}

Status dataset_save(Task *task, Dataset *dataset, const Save *save, Origin *origin) {
    Store *store = dataset->service->store;
    Saving saving = {dataset, save, dataset->key, .first = true};
    Status status;
    while ((status = commit_step(task, store, &saving, origin)) == STATUS_OK && !saving.last)
        saving.first = false;
    /* If this fails too, the staged rows stay hidden until the next save or start. */
    if (status != STATUS_OK && !saving.first)
        sweep(&(Task){task->arena, &(Error){{0}}}, store, saving.key);
    return status;
}
