/* A dataset's life in memory, and reading it. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/format/csv_export.h"
#include "core/table/snapshot.h"
#include "server/service/dataset_rows.h"
#include "server/service/dataset_state.h"

enum {
    EXPORT_PIECE = 256 << 10
};

Status shared_table_new(Task *task, Sheet *sheet, const Treatment *treatments, Review review,
                        const Places *places, SharedTable **shared) {
    NEED(task, *shared = malloc(sizeof **shared));
    **shared = (SharedTable){.users = 1};
    return table_new(task, sheet, treatments, review, places, &(*shared)->table);
}

void shared_table_release(SharedTable **shared) {
    if (*shared && atomic_fetch_sub(&(*shared)->users, 1) == 1) {
        table_free((*shared)->table);
        free(*shared);
    }
    *shared = NULL;
}

static void free_dataset(void *object) {
    Dataset *dataset = object;
    shared_table_release(&dataset->shared);
    arena_free(&dataset->arena);
    free(dataset);
}

static size_t dataset_bytes(const void *object) {
    const Dataset *dataset = object;
    return sizeof *dataset + dataset->arena.bytes + table_bytes(dataset->shared->table);
}

Status dataset_new(Task *task, Service *service, const char *id, Dialect dialect,
                   const Treatment *usual, Dataset **result) {
    Dataset *dataset = *result = malloc(sizeof *dataset);
    NEED(task, dataset);
    *dataset = (Dataset){.service = service,
                         .dialect = dialect,
                         .gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                         .next_batch = 1,
                         .memory = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                         .boarding = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    snprintf(dataset->id.text, sizeof dataset->id.text, "%s", id);
    Task lasting = task_using(task, &dataset->arena);
    if (dialect.charset)
        TRY(string_copy(&lasting, bytes_of(dialect.charset), &dataset->dialect.charset));
    return treatment_copy(&lasting, usual, &dataset->usual);
}

void tail_add(Tail *tail, const Chunk *chunk) {
    if (chunk->rows >= SMALL_CHUNK || chunk->part > 0)
        *tail = (Tail){0};
    else if (chunk->rows)
        *tail = (Tail){tail->rows ? tail->batch : chunk->batch, tail->rows + chunk->rows};
}

void dataset_swap_table(Dataset *dataset, SharedTable **shared, uint64_t version, Tail tail) {
    SharedTable *new = *shared;
    pthread_rwlock_wrlock(&dataset->memory);
    *shared = dataset->shared;
    dataset->shared = new;
    dataset->stamp =
        (DatasetStamp){version, version, new->table->sheet.rows, new->table->specials.total};
    dataset->tail = tail;
    dataset->stale = false;
    pthread_rwlock_unlock(&dataset->memory);
}

static Status load_sheet(Task *task, Db *db, int64_t key, Sheet *sheet, Tail *tail) {
    ChunkList chunks = {0};
    size_t rows = 0;
    TRY(dataset_chunks_select(task, db, key, &chunks));
    for (size_t i = 0; i < chunks.count; i++) {
        rows += chunks.items[i].rows;
        tail_add(tail, &chunks.items[i]);
    }
    TRY(sheet_reserve(task, sheet, rows));
    return dataset_chunks_load(task, db, key, sheet);
}

static Status load_table(Task *task, Db *db, const DatasetRecord *record, ColumnRecords columns,
                         Dataset *dataset) {
    SCOPED_SHEET sheet = {0};
    SCOPED_TABLE *shared = NULL;
    Treatment *treatments;
    Tail tail = {0};
    ALLOC(task, treatments, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        if (columns.items[i].position == POSITION_USUAL)
            continue;
        treatments[sheet.columns.count] = columns.items[i].treatment;
        TRY(sheet_add_column(task, &sheet, bytes_of(columns.items[i].name)));
    }
    TRY(load_sheet(task, db, record->key, &sheet, &tail));
    uint64_t version = MAX(sheet.batches.last_number, record->version);
    TRY(shared_table_new(task, &sheet, treatments, (Review){0}, NULL, &shared));
    dataset_swap_table(dataset, &shared, version, tail);
    dataset->next_batch = MAX(version, record->staged) + 1;
    return STATUS_OK;
}

/* Into `*dataset`, or into a new one if that is NULL. What is stored can be read whatever the
 * memory limit is now. */
static Status load_into(Task *caller, Service *service, const char *id, Dataset **dataset) {
    SCOPED_ARENA scratch = {0};
    Task *task = &(Task){.arena = &scratch, .error = caller->error, .control = caller->control};
    SCOPED_READ read = {0};
    Resource resource;
    DatasetRecord record;
    ColumnRecords columns = {0};
    TRY(store_read(task, service->store, &read));
    TRY(resource_select(task, read.db, dataset_kind.name, id, &resource));
    TRY(dataset_select(task, read.db, resource.key, &record));
    TRY(dataset_columns_select(task, read.db, record.key, &columns));
    if (*dataset ? (*dataset)->key != record.key : columns.count == 0)
        return FAIL(task, NOT_FOUND, "The dataset \"%s\" has just been deleted.", id);
    if (!*dataset) {
        TRY(dataset_new(task, service, id, record.dialect, &columns.items[0].treatment, dataset));
        (*dataset)->key = record.key;
        (*dataset)->created = resource.created;
    }
    return load_table(task, read.db, &record, columns, *dataset);
}

static Status load_dataset(Task *task, Service *service, const char *id, void **object) {
    Dataset *dataset = NULL;
    Status status = load_into(task, service, id, &dataset);
    if (status == STATUS_OK)
        *object = dataset;
    else if (dataset)
        free_dataset(dataset);
    return status;
}

const Kind dataset_kind = {"dataset", load_dataset, free_dataset, dataset_bytes};

Status dataset_acquire(Task *task, Service *service, const char *id, Dataset **dataset) {
    Lease lease = {0};
    TRY(cache_lease(task, service->cache, &dataset_kind, id, &lease));
    *dataset = lease.object;
    (*dataset)->entry = lease.entry;
    return STATUS_OK;
}

void dataset_release(Dataset *dataset) {
    if (dataset)
        lease_end(&(Lease){dataset, dataset->entry});
}

void dataset_tell_change(Dataset *dataset) {
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_rdlock(memory.lock);
    lease_report_bytes(&(Lease){dataset, dataset->entry}, dataset_bytes(dataset));
    hold_end(&memory);
    service_announce(dataset->service, &dataset_kind, dataset->id.text);
}

void hold_end(Hold *hold) {
    if (hold->lock)
        pthread_rwlock_unlock(hold->lock);
    hold->lock = NULL;
}

Status dataset_hold_gate(Task *task, Dataset *dataset, Hold *hold) {
    pthread_rwlock_wrlock(hold->lock = &dataset->gate);
    return dataset->stale ? load_into(task, dataset->service, dataset->id.text, &dataset)
                          : STATUS_OK;
}

Status dataset_hold_memory(Task *task, Dataset *dataset, Hold *hold) {
    for (;;) {
        pthread_rwlock_rdlock(hold->lock = &dataset->memory);
        if (!dataset->stale)
            return STATUS_OK;
        hold_end(hold);
        SCOPED_HOLD gate = {0};
        TRY(dataset_hold_gate(task, dataset, &gate));
    }
}

int64_t dataset_created(const Dataset *dataset) {
    return dataset->created;
}

Dialect dataset_dialect(const Dataset *dataset) {
    return dataset->dialect;
}

DatasetStamp dataset_stamp(Dataset *dataset) {
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_rdlock(memory.lock);
    return dataset->stamp;
}

Status dataset_view(Task *task, Dataset *dataset, const Names *names, size_t first, size_t count,
                    View *view, DatasetStamp *stamp) {
    SCOPED_HOLD memory = {0};
    TRY(dataset_hold_memory(task, dataset, &memory));
    if (stamp)
        *stamp = dataset->stamp;
    return table_view(task, dataset->shared->table, names, first, count, view);
}

Status dataset_view_as(Task *task, Dataset *dataset, Names names, const Variable *variables,
                       View *view) {
    SCOPED_HOLD memory = {0};
    TRY(dataset_hold_memory(task, dataset, &memory));
    return table_view_as(task, dataset->shared->table, names, variables, view);
}

Status dataset_snapshot(Task *task, Service *service, const char *id, View *view,
                        DatasetStamp *stamp) {
    SCOPED_DATASET *dataset = NULL;
    TRY(dataset_acquire(task, service, id, &dataset));
    return dataset_view(task, dataset, NULL, 0, DATASET_ALL_ROWS, view, stamp);
}

Status dataset_visit(Task *task, Dataset *dataset, TableVisitor *visit, void *context) {
    SCOPED_HOLD memory = {0};
    TRY(dataset_hold_memory(task, dataset, &memory));
    return visit(task, dataset->shared->table, dataset->stamp, context);
}

Status dataset_export(Task *task, Dataset *dataset, Sink sink) {
    SCOPED_TABLE *shared = NULL;
    SCOPED_HOLD memory = {0};
    TRY(dataset_hold_memory(task, dataset, &memory));
    (shared = dataset->shared)->users++;
    CsvExport export = {.end = dataset->stamp.rows};
    for (Text text = {0};; text.count = 0) {
        TRY(csv_export_some(task, &export, &shared->table->sheet, EXPORT_PIECE, &text));
        hold_end(&memory);
        TRY(sink.write(task, sink.context, text_bytes(&text)));
        if (export.row == export.end)
            return STATUS_OK;
        pthread_rwlock_rdlock(memory.lock = &dataset->memory);
    }
}
