#include "core/table/table.h"

#include <stdlib.h>

#include "core/table/column.h"
#include "core/table/keys.h"
#include "core/table/specials.h"
#include "core/table/spelling.h"

enum {
    CELLS_WORTH_THREADS = 1 << 18
};

static Status index_names(Task *task, Table *table) {
    const Sheet *sheet = &table->sheet;
    const char **names;
    ALLOC(task, names, sheet->columns.count);
    ALLOC(task, table->by_name, sheet->columns.count);
    for (size_t i = 0; i < sheet->columns.count; i++)
        names[i] = sheet->columns.items[i].name;
    table->names = names_of(names, sheet->columns.count);
    for (uint32_t i = 0; i < sheet->columns.count; i++)
        table->by_name[names_find(table->names, sheet->columns.items[i].name)] = i;
    return STATUS_OK;
}

static Status index_folded_names(Task *task, Table *table) {
    ALLOC(task, table->by_folded_name, table->sheet.columns.count);
    for (uint32_t i = 0; i < table->sheet.columns.count; i++) {
        Bytes folded;
        size_t known = table->folded_names.keys.count;
        uint32_t number;
        TRY(spelling_key(task, bytes_of(table->sheet.columns.items[i].name), true, &folded));
        TRY(interner_add(task, &table->folded_names, folded, &number));
        table->by_folded_name[number] = number == known ? i : COLUMN_NONE;
    }
    return STATUS_OK;
}

typedef struct {
    Table *table;
    Review review;
    const Places *places;
    const Table *before; /* one with the same sheet and weights, or NULL */
} Build;

static Status build_column(Task *task, const Build *build, uint32_t index) {
    Table *table = build->table;
    if (build->before && table->columns[index].treatment.ruling.settled)
        return column_inherit(task, table, index, &build->before->columns[index]);
    return column_build(task, table, index, build->review, build->places);
}

/* The keys take longest, and their faults come first. Their column is built in the same piece,
 * since that replaces the treatment by which they are read. */
static Status build_piece(Task *task, void *context, size_t piece) {
    const Build *build = context;
    Table *table = build->table;
    if (piece > 0)
        return piece - 1 == table->key ? STATUS_OK : build_column(task, build, (uint32_t)piece - 1);
    TRY(keys_index(task, table, &table->sheet, 0, build->places, &table->keys));
    return table->key == COLUMN_NONE ? STATUS_OK : build_column(task, build, table->key);
}

static Status fill(Task *task, Build *build, const Treatment *treatments) {
    Table *table = build->table;
    Task lasting = task_using(task, &table->arena), builder = *task;
    const Sheet *sheet = &table->sheet;
    ALLOC(&lasting, table->columns, sheet->columns.count);
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Task own = task_using(task, &table->columns[i].arena);
        TRY(treatment_copy(&own, &treatments[i], &table->columns[i].treatment));
    }
    TRY(index_names(&lasting, table));
    TRY(index_folded_names(&lasting, table));
    TRY(specials_locate(task, table));
    TRY(specials_extend(task, table, sheet, 0, sheet->rows, build->places, &table->arena,
                        &table->specials));
    /* An upload cannot start again on one thread if all the threads' scratch does not fit. */
    bool crowded = task->memory_limit && sheet->spelling_bytes > task->memory_limit / 4;
    if (crowded || sheet->rows * sheet->columns.count < CELLS_WORTH_THREADS)
        builder.team = NULL;
    return task_parallel(&builder, 1 + sheet->columns.count, build_piece, build);
}

static Status finish(Task *task, Build *build, const Treatment *treatments, Table **table) {
    Status status = fill(task, build, treatments);
    *table = status == STATUS_OK ? build->table : NULL;
    if (status != STATUS_OK)
        table_free(build->table);
    return status;
}

Status table_new(Task *task, Sheet *sheet, const Treatment *treatments, Review review,
                 const Places *places, Table **table) {
    Build build = {calloc(1, sizeof **table), review, places};
    NEED(task, *table = build.table);
    build.table->sheet = *sheet;
    *sheet = (Sheet){0};
    return finish(task, &build, treatments, table);
}

Status table_treat(Task *task, const Table *old, const Treatment *treatments, Table **table) {
    Build build = {malloc(sizeof **table), {.unsettled = true}, NULL, old};
    NEED(task, *table = build.table);
    *build.table =
        (Table){.sheet = old->sheet, .borrows_sheet = true, .erased_bytes = old->erased_bytes};
    for (size_t i = 0; i < old->sheet.columns.count; i++)
        if (!treatments[i].ruling.settled &&
            (i == old->weight || treatments[i].declared.role == ROLE_WEIGHT))
            build.before = NULL;
    return finish(task, &build, treatments, table);
}

void table_hand_over(Table *old, Table *table) {
    old->borrows_sheet = true;
    table->borrows_sheet = false;
}

void table_free(Table *table) {
    if (!table)
        return;
    for (size_t i = 0; table->columns && i < table->sheet.columns.count; i++)
        column_free(&table->columns[i]);
    code_index_free(&table->keys);
    if (!table->borrows_sheet)
        sheet_free(&table->sheet);
    arena_free(&table->arena);
    free(table);
}

size_t table_bytes(const Table *table) {
    size_t bytes = table->arena.bytes + sheet_bytes(&table->sheet) + code_index_bytes(&table->keys);
    for (size_t i = 0; i < table->sheet.columns.count; i++)
        bytes += column_bytes(&table->columns[i]);
    return bytes;
}

Status table_find_column(Task *task, const Table *table, const char *name, uint32_t *column) {
    Node node = names_find(table->names, name);
    if (node != NODE_NONE) {
        *column = table->by_name[node];
        return STATUS_OK;
    }
    Bytes folded;
    TRY(spelling_key(task, spelling_trim(bytes_of(name)), true, &folded));
    uint32_t number = interner_find(&table->folded_names, folded);
    *column = number == INTERNER_ABSENT ? COLUMN_NONE : table->by_folded_name[number];
    return *column == COLUMN_NONE ? names_require(task, table->names, name, &node) : STATUS_OK;
}

Status table_treatments(Task *task, const Table *table, Treatment **treatments) {
    ALLOC(task, *treatments, table->sheet.columns.count);
    for (size_t i = 0; i < table->sheet.columns.count; i++)
        (*treatments)[i] = table->columns[i].treatment;
    return STATUS_OK;
}

Status table_append(Task *task, Table *table, const Sheet *rows, const RevisionList *revisions,
                    bool *reshaped) {
    size_t first = table->sheet.rows, next = 0;
    *reshaped = false;
    TRY(sheet_append(task, &table->sheet, rows, 0, rows->rows));
    TRY(specials_extend(task, table, &table->sheet, first, table->sheet.rows, NULL, &table->arena,
                        &table->specials));
    TRY(keys_index(task, table, &table->sheet, first, NULL, &table->keys));
    for (uint32_t i = 0; i < table->sheet.columns.count; i++) {
        bool revised = next < revisions->count && revisions->items[next].column == i;
        TRY(column_catch_up(task, table, i, first,
                            revised ? &revisions->items[next++].ruling : NULL, reshaped));
    }
    return STATUS_OK;
}
