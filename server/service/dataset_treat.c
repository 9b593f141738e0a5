/* Changing treatments. A new table is built over the same sheet while readers use the old. */
#include "server/service/dataset_state.h"

/* New weights reopen every ruling that went by the old ones. Whatever is reopened is decided on
 * all the rows that there are now. */
static void reopen(const Table *old, Treatment *treatments, uint64_t last_batch) {
    size_t count = old->sheet.columns.count;
    bool reweighed = false;
    for (size_t i = 0; i < count; i++)
        reweighed |= (treatments[i].declared.role == ROLE_WEIGHT) != (i == old->weight);
    for (size_t i = 0; i < count; i++)
        if (reweighed || treatments[i].ruling.role == ROLE_AUTO)
            treatments[i].ruling = (Ruling){.through = last_batch};
}

/* The sheet stays the same, so an export carries on with it. */
static void adopt(Dataset *dataset, Table **table, uint64_t version) {
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_wrlock(memory.lock);
    Table *old = dataset->shared->table;
    table_hand_over(old, dataset->shared->table = *table);
    dataset->stamp =
        (DatasetStamp){version, version, dataset->stamp.rows, (*table)->specials.total};
    *table = old;
}

static void end_table(Table **table) {
    table_free(*table);
}

Status dataset_treat(Task *task, Dataset *dataset, TreatmentEditor *edit, void *context,
                     Origin *origin) {
    SCOPED_HOLD gate = {0};
    TRY(dataset_hold_gate(task, dataset, &gate));
    const Table *old = dataset->shared->table;
    Table *table __attribute__((cleanup(end_table))) = NULL;
    Treatment *treatments;
    TRY(table_treatments(task, old, &treatments));
    TRY(edit(task, old, treatments, context));
    reopen(old, treatments, dataset->stamp.version);
    TRY(table_treat(task, old, treatments, &table));
    Save save = {dataset->next_batch++};
    TRY(save_add_columns(task, &save, table));
    TRY(dataset_save(task, dataset, &save, origin));
    adopt(dataset, &table, save.version);
    dataset_tell_change(dataset);
    return STATUS_OK;
}
