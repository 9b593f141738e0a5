/* New rows: those that make a dataset, and those that are added to one. */
#include <time.h>

#include "core/table/report.h"
#include "server/service/dataset_rows.h"
#include "server/service/dataset_state.h"

Status rows_sign(Task *task, Sheet *rows, uint64_t number, const Origin *origin) {
    Batch batch = {number, 0, rows->rows, (uint32_t)time(NULL), origin->actor};
    batches_free(&rows->batches);
    return rows->rows ? batches_add(task, &rows->batches, batch) : STATUS_OK;
}

static Status build_first(Task *task, Delivery *delivery, const Treatment *treatments,
                          const Origin *origin, Save *save, SharedTable **shared, Tail *tail) {
    Upload *upload = &delivery->upload;
    if (upload->sheet.rows && !upload->sheet.columns.count)
        return FAIL(task, INVALID, "The rows have no columns.");
    TRY(rows_sign(task, &upload->sheet, save->version, origin));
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
    dataset_tell_change(dataset);
    return STATUS_OK;
}

void dataset_absorb(Dataset *dataset, const Sheet *rows, const RevisionList *revisions) {
    SCOPED_ARENA scratch = {0};
    Error ignored;
    bool reshaped;
    uint64_t number = rows->batches.last_number;
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_wrlock(memory.lock);
    Table *table = dataset->shared->table;
    if (dataset->stale ||
        table_append(&(Task){&scratch, &ignored}, table, rows, revisions, &reshaped) != STATUS_OK)
        dataset->stale = reshaped = true;
    dataset->stamp = (DatasetStamp){number, reshaped ? number : dataset->stamp.epoch,
                                    dataset->stamp.rows + rows->rows, table->specials.total};
    tail_add(&dataset->tail, &(Chunk){batches_at_row(&rows->batches, 0).number, 0, rows->rows});
}

static Status append_alone(Task *task, Dataset *dataset, Upload *upload, Origin *origin,
                           Admission *admission) {
    SCOPED_HOLD gate = {0};
    TRY(dataset_hold_gate(task, dataset, &gate));
    const Table *table = dataset->shared->table;
    Save save = {dataset->next_batch, &upload->sheet};
    TRY(rows_sign(task, &upload->sheet, save.version, origin));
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
    dataset_absorb(dataset, &upload->sheet, &admission->revisions);
    dataset_tell_change(dataset);
    return STATUS_OK;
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

Status dataset_append(Task *task, Dataset *dataset, Delivery *delivery, Origin *origin,
                      Admission *admission) {
    *admission = (Admission){0};
    origin->receipt.number = 0;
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
        TRY(convoy_append(task, dataset, delivery, origin, admission, &done));
    return done ? STATUS_OK : append_alone(task, dataset, &delivery->upload, origin, admission);
}
