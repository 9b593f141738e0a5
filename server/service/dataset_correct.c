/* Changes to what a dataset already holds. Each builds a new table beside the old one, so readers
 * carry on meanwhile, a failure leaves nothing to undo, and no deleted spelling is carried over. */
#include <inttypes.h>
#include <sys/param.h>

#include "core/table/chunk.h"
#include "core/table/specials.h"
#include "core/table/spelling.h"
#include "server/service/dataset_rows.h"
#include "server/service/dataset_state.h"

/* Rows [first, end), all of one batch, give way to one other row or to none. */
typedef struct {
    size_t first, end;
    const Sheet *replacement;
} Splice;

static Status copy_spliced(Task *task, const Sheet *old, Splice splice, Sheet *sheet) {
    TRY(sheet_add_columns_of(task, sheet, old));
    TRY(sheet_reserve(task, sheet, old->rows));
    for (size_t i = 0; i < old->columns.count; i++)
        TRY(sheet_expect_spellings(task, sheet, i, old->columns.items[i].spellings.keys.count));
    TRY(sheet_append(task, sheet, old, 0, splice.first));
    if (splice.replacement)
        TRY(sheet_append(task, sheet, splice.replacement, 0, 1));
    return sheet_append(task, sheet, old, splice.end, old->rows);
}

static Status list_chunks(Task *task, const Dataset *dataset, ChunkList *chunks) {
    SCOPED_READ read = {0};
    TRY(store_read(task, dataset->service->store, &read));
    return dataset_chunks_select(task, read.db, dataset->key, chunks);
}

/* Encodes anew each stored chunk that the splice touches. */
static Status rewrite_chunks(Task *task, const Dataset *dataset, Splice splice, const Sheet *sheet,
                             Save *save, Tail *tail) {
    ChunkList chunks = {0};
    TRY(list_chunks(task, dataset, &chunks));
    for (size_t i = 0, old_row = 0, new_row = 0; i < chunks.count; i++) {
        Chunk chunk = chunks.items[i];
        size_t first = MAX(old_row, splice.first);
        old_row += chunk.rows;
        size_t end = MIN(old_row, splice.end);
        if (first < end) {
            chunk.rows -= splice.replacement ? 0 : end - first;
            if (chunk.rows)
                TRY(chunk_encode(task, sheet, new_row, new_row + chunk.rows, chunk.batch,
                                 &chunk.body));
            PUSH(task, &save->chunks, chunk);
        }
        new_row += chunk.rows;
        if (chunk.rows)
            tail_add(tail, &chunk);
    }
    return STATUS_OK;
}

static Status replace_table(Task *task, Dataset *dataset, Save *save, SharedTable **shared,
                            Tail tail, Origin *origin) {
    save->version = dataset->next_batch++;
    TRY(save_add_columns(task, save, (*shared)->table));
    TRY(dataset_save(task, dataset, save, origin));
    dataset_swap_table(dataset, shared, save->version, tail);
    service_announce(dataset->service, &dataset_kind, dataset->id.text);
    return STATUS_OK;
}

static Status correct(Task *task, Dataset *dataset, Splice splice, Origin *origin) {
    const Table *old = dataset->shared->table;
    size_t batch = sheet_batch_of_row(&old->sheet, splice.first);
    Review review = {.unsettled = true, .corrected = old->sheet.batches.items[batch].number};
    SCOPED_SHEET sheet = {0};
    SCOPED_TABLE *shared = NULL;
    Treatment *treatments;
    TRY(table_treatments(task, old, &treatments));
    TRY(copy_spliced(task, &old->sheet, splice, &sheet));
    TRY(shared_table_new(task, &sheet, treatments, review, NULL, &shared));
    if (splice.replacement && shared->table->specials.total > TABLE_MAX_WEIGHT)
        return specials_refuse_weight(task);
    Save save = {.erases = true};
    Tail tail = {0};
    TRY(rewrite_chunks(task, dataset, splice, &shared->table->sheet, &save, &tail));
    return replace_table(task, dataset, &save, &shared, tail, origin);
}

/* A replacement may leave its key out, but may not change it. */
static Status keep_key(Task *task, const Table *table, size_t row, Sheet *replacement) {
    SheetColumn *column = &replacement->columns.items[table->key];
    Bytes key = sheet_cell(&table->sheet.columns.items[table->key], row);
    Bytes given = sheet_cell(column, 0);
    size_t found = row;
    Status status = given.size ? table_find_row(task, table, given, &found) : STATUS_OK;
    if (status == STATUS_NOT_FOUND || found != row)
        return FAIL(task, INVALID,
                    "The row has the key \"%.*s\", but the address \"%.*s\". To change a key, "
                    "delete the row and add it again.",
                    SHOWN(given), SHOWN(key));
    TRY(status);
    uint32_t code;
    TRY(sheet_spell(task, replacement, column, key, &code));
    sheet_set_code(column, 0, code);
    return STATUS_OK;
}

static Status prepare_replacement(Task *task, const Table *table, size_t row, Delivery *delivery) {
    Upload *upload = &delivery->upload;
    if (upload->sheet.rows != 1)
        return FAIL(task, INVALID, "A row is replaced by exactly one, but the body has %zu.",
                    upload->sheet.rows);
    TRY(table_align(task, table, upload));
    TRY(notation_apply(task, upload, table, delivery->numerals, &(bool){0}));
    TRY(keep_key(task, table, row, &upload->sheet));
    Batch batch = sheet_batch(&table->sheet, sheet_batch_of_row(&table->sheet, row));
    batch.end = 1;
    return sheet_add_batch(task, &upload->sheet, batch);
}

Status dataset_replace_row(Task *task, Dataset *dataset, const char *key, Delivery *delivery,
                           Origin *origin) {
    SCOPED_HOLD gate = {0};
    size_t row;
    TRY(dataset_hold_gate(task, dataset, &gate));
    TRY(table_find_row(task, dataset->shared->table, bytes_of(key), &row));
    TRY(prepare_replacement(task, dataset->shared->table, row, delivery));
    return correct(task, dataset, (Splice){row, row + 1, &delivery->upload.sheet}, origin);
}

Status dataset_delete_row(Task *task, Dataset *dataset, const char *key, Origin *origin) {
    SCOPED_HOLD gate = {0};
    size_t row;
    TRY(dataset_hold_gate(task, dataset, &gate));
    TRY(table_find_row(task, dataset->shared->table, bytes_of(key), &row));
    return correct(task, dataset, (Splice){row, row + 1}, origin);
}

Status dataset_withdraw_batch(Task *task, Dataset *dataset, uint64_t batch, Origin *origin) {
    SCOPED_HOLD gate = {0};
    TRY(dataset_hold_gate(task, dataset, &gate));
    const Sheet *sheet = &dataset->shared->table->sheet;
    size_t index = sheet_batch_from(sheet, batch);
    if (index == sheet->batches.count || sheet->batches.items[index].number != batch)
        return FAIL(task, NOT_FOUND, "The dataset has no batch %" PRIu64 ".", batch);
    Splice splice = {sheet_batch_start(sheet, index), sheet->batches.items[index].end};
    return correct(task, dataset, splice, origin);
}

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

Status dataset_treat(Task *task, Dataset *dataset, TreatmentEditor *edit, void *context,
                     Origin *origin) {
    SCOPED_HOLD gate = {0};
    TRY(dataset_hold_gate(task, dataset, &gate));
    const Table *old = dataset->shared->table;
    SCOPED_SHEET sheet = {0};
    SCOPED_TABLE *shared = NULL;
    Treatment *treatments;
    TRY(table_treatments(task, old, &treatments));
    TRY(edit(task, old, treatments, context));
    reopen(old, treatments, dataset->stamp.version);
    TRY(copy_spliced(task, &old->sheet, (Splice){0}, &sheet));
    TRY(shared_table_new(task, &sheet, treatments, (Review){.unsettled = true}, NULL, &shared));
    return replace_table(task, dataset, &(Save){0}, &shared, dataset->tail, origin);
}
