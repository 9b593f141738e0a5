#include "core/table/correction.h"

#include "core/table/column.h"
#include "core/table/ruling.h"
#include "core/table/specials.h"

enum {
    ERASED_ALLOWANCE = 1 << 16 /* bytes, beside a quarter of the sheet's */
};

/* What happens to one row. Without a replacement it gets no weight. */
typedef struct {
    const Table *table;
    const Correction *correction;
    uint64_t batch, old_weight, new_weight;
} Change;

static const SheetColumn *replacement_column(const Correction *correction, uint32_t index) {
    return correction->replacement ? &correction->replacement->columns.items[index] : NULL;
}

static bool keeps_cell(const Table *table, const Correction *correction, uint32_t index) {
    const SheetColumn *new = replacement_column(correction, index);
    return new &&bytes_equal(sheet_cell(new, 0),
                             sheet_cell(&table->sheet.columns.items[index], correction->row));
}

/* The census of the rows before `end`, as it will be. */
static Status take_census(Task *task, const Change *change, uint32_t index, size_t end,
                          Census *census) {
    const SheetColumn *new = replacement_column(change->correction, index);
    size_t stored = dictionary_count(&change->table->sheet.columns.items[index].spellings);
    uint64_t *weights;
    TRY(column_census_with(task, change->table, index, end, new ? &new->spellings : NULL, census,
                           &weights));
    weights[sheet_code(&change->table->sheet.columns.items[index], change->correction->row)] -=
        change->old_weight;
    if (new)
        weights[stored + sheet_code(new, 0)] += change->new_weight;
    return STATUS_OK;
}

/* CONFLICT if the ruling would be another. */
static Status check_ruling(Task *task, const Change *change, uint32_t index, uint64_t *slack) {
    const Treatment *treatment = &change->table->columns[index].treatment;
    const Ruling *old = &treatment->ruling;
    if (old->settled && old->through < change->batch)
        return STATUS_OK;
    if (*slack >= change->old_weight + change->new_weight) {
        *slack -= change->old_weight + change->new_weight;
        return STATUS_OK;
    }
    const Sheet *sheet = &change->table->sheet;
    size_t end = old->settled ? batches_from(&sheet->batches, old->through + 1).first : sheet->rows;
    Census census;
    Ruling new;
    TRY(take_census(task, change, index, end, &census));
    Status status = ruling_reach(task, &treatment->declared, &census, &new);
    *slack = status == STATUS_OK ? new.slack : 0;
    if (status != STATUS_OK) /* a ruling that cannot be made again stays */
        return status == STATUS_INVALID ? STATUS_OK : status;
    bool same = new.role == old->role &&new.reason == old->reason &&new.settled ==
                old->settled &&cuts_equal(new.cuts, old->cuts);
    return same ? STATUS_OK : STATUS_CONFLICT;
}

static Status check_states(Task *task, const Change *change, uint32_t index) {
    const Column *column = &change->table->columns[index];
    const SheetColumn *new = replacement_column(change->correction, index);
    if (!treatment_discovers(&column->treatment))
        return new ? meaning_extend(task, &column->treatment, &column->variable, new->name,
                                    sheet_cell(new, 0), &(uint8_t){0})
                   : STATUS_OK;
    Census census;
    TRY(take_census(task, change, index, change->table->sheet.rows, &census));
    return meaning_find(task, &column->treatment, &census, &(Meaning){0});
}

static Status weigh(Task *task, const Table *table, Correction *correction, Change *change) {
    *change =
        (Change){table, correction, batches_at_row(&table->sheet.batches, correction->row).number,
                 specials_weight(table, &table->sheet, &table->specials, correction->row)};
    Specials specials = {0};
    if (correction->replacement)
        TRY(specials_extend(task, table, correction->replacement, 0, 1, NULL, task->arena,
                            &specials));
    change->new_weight = specials.total;
    correction->total = table->specials.total - change->old_weight + specials.total;
    return specials_limit_weight(task, correction->total);
}

static Status check_columns(Task *task, const Table *table, Correction *correction) {
    Change change;
    TRY(weigh(task, table, correction, &change));
    for (uint32_t i = 0; i < table->sheet.columns.count; i++) {
        correction->slacks[i] = table->columns[i].treatment.ruling.slack;
        if (change.old_weight == change.new_weight && keeps_cell(table, correction, i))
            continue;
        ArenaMark mark = arena_mark(task->arena);
        TRY(check_states(task, &change, i));
        TRY(check_ruling(task, &change, i, &correction->slacks[i]));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

Status correction_plan(Task *task, const Table *table, Correction *correction) {
    correction->in_place = false;
    if (table->sheet.rows == 1 ||
        table->erased_bytes > ERASED_ALLOWANCE + sheet_bytes(&table->sheet) / 4)
        return STATUS_OK;
    ALLOC(task, correction->slacks, table->sheet.columns.count);
    Status status = check_columns(task, table, correction);
    correction->in_place = status == STATUS_OK;
    bool declined = status == STATUS_CONFLICT || status == STATUS_INVALID || status == STATUS_LIMIT;
    return declined ? STATUS_OK : status;
}

static Status replace_cells(Task *task, Table *table, const Correction *correction) {
    Sheet *sheet = &table->sheet;
    for (uint32_t i = 0; i < sheet->columns.count; i++) {
        if (keeps_cell(table, correction, i))
            continue;
        uint32_t code;
        TRY(sheet_spell(task, sheet, &sheet->columns.items[i],
                        sheet_cell(replacement_column(correction, i), 0), &code));
        sheet_set_code(&sheet->columns.items[i], correction->row, code);
    }
    return specials_extend(task, table, sheet, correction->row, correction->row + 1, NULL,
                           &table->arena, &table->specials);
}

Status correction_apply(Task *task, Table *table, const Correction *correction) {
    Sheet *sheet = &table->sheet;
    size_t row = correction->row, end = row + (correction->replacement != NULL);
    uint64_t weight = specials_weight(table, sheet, &table->specials, row);
    uint32_t *old_codes;
    ALLOC_RAW(task, old_codes, sheet->columns.count);
    for (uint32_t i = 0; i < sheet->columns.count; i++)
        old_codes[i] = sheet_code(&sheet->columns.items[i], row);
    table->specials.total -= weight;
    if (correction->replacement)
        TRY(replace_cells(task, table, correction));
    else
        sheet_drop_row(sheet, row);
    for (uint32_t i = 0; i < sheet->columns.count; i++) {
        table->columns[i].treatment.ruling.slack = correction->slacks[i];
        TRY(column_correct(task, table, i, old_codes[i], weight, row, end));
    }
    return STATUS_OK;
}
