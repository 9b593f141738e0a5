/* New rows: those that make a dataset, and those that are added to one. */
#include <time.h>

#include "core/table/chunk.h"
#include "core/table/report.h"
#include "server/service/dataset_rows.h"
#include "server/service/dataset_state.h"

/* The keys of an append that is on its way to the disk. */
struct KeyClaim {
    KeyClaim *next;
    const Interner *keys;
};

/* An append that shares the gate. */
typedef struct {
    Dataset *dataset;
    Sheet *rows;
    Origin *origin;
    KeyClaim claim;
    Chunk chunk;
    Chunk merged; /* the tail as one chunk, if it has rows */
    uint64_t merged_through;
} Append;

static Status sign(Task *task, Sheet *rows, uint64_t number, const Origin *origin) {
    Batch batch = {number, (uint32_t)rows->rows, (uint32_t)time(NULL), origin->actor};
    rows->batches.count = 0;
    return rows->rows ? sheet_add_batch(task, rows, batch) : STATUS_OK;
}

static Status build_first(Task *task, Delivery *delivery, const Treatment *treatments,
                          const Origin *origin, Save *save, SharedTable **shared, Tail *tail) {
    Upload *upload = &delivery->upload;
    if (upload->sheet.rows && !upload->sheet.columns.count)
        return FAIL(task, INVALID, "The rows have no columns.");
    TRY(sign(task, &upload->sheet, save->version, origin));
    tail_add(tail, &(Chunk){save->version, 0, upload->sheet.rows});
    TRY(shared_table_new(task, &upload->sheet, treatments, (Review){.unsettled = true},
                         &upload->places, shared));
    save->batch = &(*shared)->table->sheet;
    return save_add_columns(task, save, (*shared)->table);
}

static Status create(Task *task, Dataset *dataset, Delivery *delivery, const Treatment *treatments,
                     Origin *origin) {
    SCOPED_TABLE *shared = NULL;
    Save save = {dataset->next_batch++};
    Tail tail = {0};
    TRY(build_first(task, delivery, treatments, origin, &save, &shared, &tail));
    dataset_swap_table(dataset, &shared, save.version, tail);
    return dataset_save(task, dataset, &save, origin);
}

Status dataset_create(Task *task, Service *service, const char *id, Delivery *delivery,
                      const Treatment *treatments, const Treatment *usual, Origin *origin) {
    Dialect dialect = {delivery->charset, delivery->numerals.notation};
    bool commas;
    TRY(notation_apply(task, &delivery->upload, NULL, delivery->numerals, &commas));
    if (dialect.notation == NOTATION_SEMICOLON && !commas)
        dialect.notation = NOTATION_PLAIN;
    Dataset *dataset = NULL;
    Status status = dataset_new(task, service, id, dialect, usual, &dataset);
    if (status == STATUS_OK)
        status = create(task, dataset, delivery, treatments, origin);
    if (status != STATUS_OK && dataset)
        dataset_kind.free(dataset);
    return status;
}

static Status list_all_states(Task *task, const Table *table, Admission *admission) {
    TableReport report;
    TRY(table_report(task, table, &report));
    admission->notes = report.warnings;
    for (size_t i = 0; i < report.columns.count; i++)
        if (report.columns.items[i].states.count)
            PUSH(task, &admission->new_states,
                 (NewStates){report.columns.items[i].name, report.columns.items[i].states});
    return STATUS_OK;
}

/* A dataset that was made with no columns takes those of its first rows. */
static Status adopt_columns(Task *task, Dataset *dataset, Delivery *delivery, Origin *origin,
                            Admission *admission) {
    const Sheet *rows = &delivery->upload.sheet;
    Treatment *treatments;
    ALLOC(task, treatments, rows->columns.count);
    for (size_t i = 0; i < rows->columns.count; i++)
        treatments[i] = treatment_for(&dataset->usual, rows->columns.items[i].name);
    SCOPED_TABLE *shared = NULL;
    Save save = {dataset->next_batch++};
    Tail tail = {0};
    origin->receipt.number = (int64_t)save.version;
    TRY(notation_apply(task, &delivery->upload, NULL, delivery->numerals, &(bool){0}));
    TRY(build_first(task, delivery, treatments, origin, &save, &shared, &tail));
    TRY(list_all_states(task, shared->table, admission));
    TRY(dataset_save(task, dataset, &save, origin));
    dataset_swap_table(dataset, &shared, save.version, tail);
    return STATUS_OK;
}

/* Memory catches up with a batch that is durable. */
static void absorb(Dataset *dataset, const Sheet *rows, const RevisionList *revisions) {
    SCOPED_ARENA scratch = {0};
    Error ignored;
    bool reshaped;
    uint64_t number = rows->batches.items[0].number;
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_wrlock(memory.lock);
    Table *table = dataset->shared->table;
    if (dataset->stale ||
        table_append(&(Task){&scratch, &ignored}, table, rows, revisions, &reshaped) != STATUS_OK)
        dataset->stale = reshaped = true;
    dataset->stamp = (DatasetStamp){number, reshaped ? number : dataset->stamp.epoch,
                                    dataset->stamp.rows + rows->rows, table->specials.total};
    tail_add(&dataset->tail, &(Chunk){number, 0, rows->rows});
}

static Status append_alone(Task *task, Dataset *dataset, Upload *upload, Origin *origin,
                           Admission *admission) {
    SCOPED_HOLD gate = {0};
    TRY(dataset_hold_gate(task, dataset, &gate));
    const Table *table = dataset->shared->table;
    Save save = {dataset->next_batch, &upload->sheet};
    TRY(sign(task, &upload->sheet, save.version, origin));
    TRY(table_admit(task, table, upload, save.version, admission));
    for (size_t i = 0; i < admission->revisions.count; i++) {
        const Revision *revision = &admission->revisions.items[i];
        Treatment revised = {table->columns[revision->column].treatment.declared, revision->ruling};
        PUSH(task, &save.columns,
             (ColumnRecord){revision->column, table->sheet.columns.items[revision->column].name,
                            revised});
    }
    origin->receipt.number = (int64_t)dataset->next_batch++;
    TRY(dataset_save(task, dataset, &save, origin));
    absorb(dataset, &upload->sheet, &admission->revisions);
    return STATUS_OK;
}

static Status write_append(Task *task, Db *db, void *context) {
    Append *append = context;
    Dataset *dataset = append->dataset;
    if (append->merged.rows) {
        TRY(dataset_chunks_delete(task, db, dataset->key, append->merged.batch,
                                  append->merged_through));
        TRY(dataset_chunk_put(task, db, dataset->key, &append->merged));
    }
    /* Numbered here, so that the order of the numbers is that of the commits. */
    append->chunk.batch = dataset->next_batch++;
    append->rows->batches.items[0].number = append->chunk.batch & BATCH_MAX_NUMBER;
    append->origin->receipt.number = (int64_t)append->chunk.batch;
    return dataset_chunk_put(task, db, dataset->key, &append->chunk);
}

static void publish_append(void *context) {
    Append *append = context;
    absorb(append->dataset, append->rows, &(RevisionList){0});
}

static bool keys_are_claimed(const Dataset *dataset, const Interner *keys) {
    for (const KeyClaim *claim = dataset->claimed_keys; claim; claim = claim->next)
        for (size_t i = 0; i < keys->keys.count; i++)
            if (interner_find(claim->keys, keys->keys.items[i]) != INTERNER_ABSENT)
                return true;
    return false;
}

/* Claims the keys and, if it is long enough, the tail. A tail whose merge fails stays as it is. */
static bool claim(Dataset *dataset, Append *append, const Interner *keys) {
    SCOPED_LOCK(&dataset->claims);
    if (keys_are_claimed(dataset, keys))
        return false;
    append->claim = (KeyClaim){dataset->claimed_keys, keys};
    dataset->claimed_keys = &append->claim;
    if (dataset->tail.rows >= SMALL_CHUNK) {
        append->merged = (Chunk){dataset->tail.batch, 0, dataset->tail.rows};
        append->merged_through = dataset->stamp.version;
        dataset->tail = (Tail){0};
    }
    return true;
}

static void end_claim(Append *append) {
    if (!append->claim.keys)
        return;
    SCOPED_LOCK(&append->dataset->claims);
    KeyClaim **link = &append->dataset->claimed_keys;
    while (*link != &append->claim)
        link = &(*link)->next;
    *link = append->claim.next;
}

/* Leaves `*done` false if the rows need the gate to themselves. */
static Status append_together(Task *task, Dataset *dataset, Upload *upload, Origin *origin,
                              Admission *admission, bool *done) {
    SCOPED_HOLD gate = {&dataset->gate};
    pthread_rwlock_rdlock(gate.lock);
    Append append __attribute__((cleanup(end_claim))) = {dataset, &upload->sheet, origin};
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_rdlock(memory.lock);
    if (dataset->stale)
        return STATUS_OK;
    const Table *table = dataset->shared->table;
    TRY(table_admit(task, table, upload, 0, admission));
    if (admission->revisions.count || !claim(dataset, &append, &admission->keys))
        return STATUS_OK;
    if (append.merged.rows)
        TRY(chunk_encode(task, &table->sheet, table->sheet.rows - append.merged.rows,
                         table->sheet.rows, append.merged.batch, &append.merged.body));
    hold_end(&memory);
    append.chunk.rows = upload->sheet.rows;
    TRY(sign(task, &upload->sheet, 0, origin));
    TRY(chunk_encode(task, &upload->sheet, 0, append.chunk.rows, 0, &append.chunk.body));
    *done = true;
    return store_commit(task, dataset->service->store,
                        &(Change){write_append, publish_append, &append, origin});
}

/* Once a dataset has columns they never change, so this holds for as long as the append takes. */
static Status align(Task *task, Dataset *dataset, Delivery *delivery, bool *has_columns) {
    SCOPED_HOLD memory = {0};
    TRY(dataset_hold_memory(task, dataset, &memory));
    const Table *table = dataset->shared->table;
    *has_columns = table->sheet.columns.count;
    if (!*has_columns)
        return STATUS_OK;
    TRY(table_align(task, table, &delivery->upload));
    return notation_apply(task, &delivery->upload, table, delivery->numerals, &(bool){0});
}

static Status append(Task *task, Dataset *dataset, Delivery *delivery, Origin *origin,
                     Admission *admission) {
    for (bool has_columns;;) {
        TRY(align(task, dataset, delivery, &has_columns));
        if (delivery->upload.sheet.rows == 0)
            return STATUS_OK;
        if (has_columns)
            break;
        SCOPED_HOLD gate = {0};
        TRY(dataset_hold_gate(task, dataset, &gate));
        if (dataset->shared->table->sheet.columns.count == 0)
            return adopt_columns(task, dataset, delivery, origin, admission);
    }
    bool done = false;
    if (delivery->upload.sheet.rows < SMALL_CHUNK)
        TRY(append_together(task, dataset, &delivery->upload, origin, admission, &done));
    return done ? STATUS_OK : append_alone(task, dataset, &delivery->upload, origin, admission);
}

Status dataset_append(Task *task, Dataset *dataset, Delivery *delivery, Origin *origin,
                      Admission *admission) {
    *admission = (Admission){0};
    origin->receipt.number = 0;
    TRY(append(task, dataset, delivery, origin, admission));
    dataset_report_bytes(dataset);
    if (origin->receipt.number)
        service_announce(dataset->service, &dataset_kind, dataset->id.text);
    return STATUS_OK;
}
