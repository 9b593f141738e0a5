/* Replacing and erasing rows. Most single rows are corrected in place. Anything else
 * builds a new table beside the old one, so readers carry on meanwhile, a failure leaves nothing to
 * undo, and no deleted spelling is carried over. */
#include <inttypes.h>
#include <sys/param.h>

#include "core/table/chunk.h"
#include "core/table/correction.h"
#include "core/table/spelling.h"
#include "server/service/dataset_rows.h"
#include "server/service/dataset_state.h"

/* Rows [first, end), all of one batch, give way to one other row or to none. */
typedef struct {
    size_t first, end;
    const Sheet *replacement;
} Splice;

/* What becomes of the rows [first, end), some of which the splice must touch. */
static Status copy_spliced(Task *task, const Sheet *old, Splice splice, size_t first, size_t end,
                           Sheet *sheet) {
    TRY(sheet_add_columns_of(task, sheet, old));
    TRY(sheet_reserve(task, sheet, end - first));
    TRY(sheet_append(task, sheet, old, first, MAX(first, splice.first)));
    if (splice.replacement)
        TRY(sheet_append(task, sheet, splice.replacement, 0, 1));
    return sheet_append(task, sheet, old, MIN(splice.end, end), end);
}

static Status list_chunks(Task *task, const Dataset *dataset, uint64_t batch, ChunkList *chunks) {
    SCOPED_READ read = {0};
    TRY(store_read(task, dataset->service->store, &read));
    return dataset_chunks_of_batch(task, read.db, dataset->key, batch, chunks);
}

static Status rewrite_chunk(Task *task, const Sheet *old, Splice splice, size_t first,
                            Chunk *chunk) {
    SCOPED_SHEET sheet = {0};
    TRY(copy_spliced(task, old, splice, first, first + chunk->rows, &sheet));
    chunk->rows = sheet.rows;
    return sheet.rows ? chunk_encode(task, &sheet, 0, sheet.rows, chunk->batch, &chunk->body)
                      : STATUS_OK;
}

/* Encodes anew each stored chunk that the splice touches. */
static Status rewrite_chunks(Task *task, const Dataset *dataset, Splice splice,
                             ChunkList *rewritten) {
    const Sheet *old = &dataset->shared->table->sheet;
    ChunkList chunks = {0};
    TRY(list_chunks(task, dataset, batches_at_row(&old->batches, splice.first).number, &chunks));
    if (chunks.count == 0)
        return FAIL(task, NOT_FOUND, "The dataset has just been deleted.");
    size_t first = batches_from(&old->batches, chunks.items[0].batch).first;
    for (size_t i = 0; i < chunks.count && first < splice.end; first += chunks.items[i++].rows) {
        Chunk chunk = chunks.items[i];
        if (first + chunk.rows <= splice.first)
            continue;
        TRY(rewrite_chunk(task, old, splice, first, &chunk));
        PUSH(task, rewritten, chunk);
    }
    return STATUS_OK;
}

static Tail tail_after(const Dataset *dataset, Splice splice) {
    Tail tail = dataset->tail;
    size_t first = dataset->stamp.rows - tail.rows;
    if (!splice.replacement && splice.end > first)
        tail.rows -= splice.end - MAX(splice.first, first);
    return tail;
}

static Status correct_anew(Task *task, Dataset *dataset, Splice splice, Save *save,
                           Origin *origin) {
    const Table *old = dataset->shared->table;
    Review review = {true, batches_at_row(&old->sheet.batches, splice.first).number};
    SCOPED_SHEET sheet = {0};
    SCOPED_TABLE *shared = NULL;
    Treatment *treatments;
    TRY(table_treatments(task, old, &treatments));
    TRY(copy_spliced(task, &old->sheet, splice, 0, old->sheet.rows, &sheet));
    TRY(shared_table_new(task, &sheet, treatments, review, NULL, &shared));
    TRY(save_add_columns(task, save, shared->table));
    dataset->next_batch++;
    TRY(dataset_save(task, dataset, save, origin));
    dataset_swap_table(dataset, &shared, save->version, tail_after(dataset, splice));
    return STATUS_OK;
}

/* An export that began during the commit keeps the table as it is, and the dataset loads another.
 */
static void apply(Dataset *dataset, const Correction *correction, uint64_t version, Tail tail) {
    SCOPED_ARENA scratch = {0};
    Task task = {&scratch, &(Error){{0}}};
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_wrlock(memory.lock);
    Table *table = dataset->shared->table;
    dataset->stale =
        dataset->shared->users > 1 || correction_apply(&task, table, correction) != STATUS_OK;
    dataset->stamp = (DatasetStamp){
        version, version, dataset->stamp.rows - !correction->replacement, correction->total};
    dataset->tail = tail;
}

static Status correct_in_place(Task *task, Dataset *dataset, const Correction *correction,
                               Save *save, Origin *origin) {
    Splice splice = {correction->row, correction->row + 1, correction->replacement};
    dataset->next_batch++;
    TRY(dataset_save(task, dataset, save, origin));
    apply(dataset, correction, save->version, tail_after(dataset, splice));
    return STATUS_OK;
}

/* A dataset that has reached the limit on its size must still let its rows go. */
static Status correct(Task *caller, Dataset *dataset, Splice splice, Origin *origin) {
    Task unlimited = *caller, *task = &unlimited;
    task->memory_limit = 0;
    Correction correction = {splice.first, splice.replacement};
    Save save = {dataset->next_batch, .erases = true};
    TRY(rewrite_chunks(task, dataset, splice, &save.chunks));
    if (splice.end == splice.first + 1 && dataset->shared->users == 1)
        TRY(correction_plan(task, dataset->shared->table, &correction));
    TRY(correction.in_place ? correct_in_place(task, dataset, &correction, &save, origin)
                            : correct_anew(task, dataset, splice, &save, origin));
    dataset_tell_change(dataset);
    return STATUS_OK;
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

/* A row that is no longer than the old, always fits. */
static Status afford_replacement(Task *task, const Sheet *sheet, size_t row,
                                 const Sheet *replacement) {
    size_t old = 0, new = 0;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        old += sheet_cell(&sheet->columns.items[i], row).size;
        new += sheet_cell(&replacement->columns.items[i], 0).size;
    }
    return new > old ? sheet_afford(task, sheet->rows, sheet_bytes(sheet) + new - old) : STATUS_OK;
}

static Status prepare_replacement(Task *task, const Table *table, size_t row, Delivery *delivery) {
    Upload *upload = &delivery->upload;
    if (upload->sheet.rows != 1)
        return FAIL(task, INVALID, "A row is replaced by exactly one, but the body has %zu.",
                    upload->sheet.rows);
    TRY(table_align(task, table, upload));
    TRY(notation_apply(task, upload, table, delivery->numerals, &(bool){0}));
    TRY(keep_key(task, table, row, &upload->sheet));
    TRY(afford_replacement(task, &table->sheet, row, &upload->sheet));
    Batch batch = batches_at_row(&table->sheet.batches, row);
    batch.rows = 1;
    return batches_add(task, &upload->sheet.batches, batch);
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
    Batch found = batches_from(&dataset->shared->table->sheet.batches, batch);
    if (!found.rows || found.number != batch)
        return FAIL(task, NOT_FOUND, "The dataset has no batch %" PRIu64 ".", batch);
    return correct(task, dataset, (Splice){found.first, found.first + found.rows}, origin);
}
