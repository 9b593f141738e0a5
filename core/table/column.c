#include "core/table/column.h"

#include "core/table/ruling.h"
#include "core/table/specials.h"

Census column_census(const Table *table, uint32_t column) {
    const SheetColumn *source = &table->sheet.columns.items[column];
    return (Census){source->name, source->spellings.keys.items,
                    table->columns[column].weights.items, source->spellings.keys.count};
}

void census_blame(Task *task, const Census *census, size_t first, const Sheet *sheet,
                  uint32_t column, const Places *places) {
    if (census->culprit < first || census->culprit >= census->count)
        return;
    uint32_t code = (uint32_t)(census->culprit - first);
    size_t row = sheet_find(sheet, &sheet->columns.items[column], code);
    if (row < sheet->rows)
        places_blame(task, places, row);
}

static Status pack_labels(Task *task, Column *column) {
    Variable *variable = &column->variable;
    const char **labels;
    char *block;
    for (uint32_t state = 0; state < variable->state_count; state++)
        column->label_bytes += strlen(variable->states[state]) + 1;
    ALLOC_RAW(task, labels, variable->state_count);
    ALLOC_RAW(task, block, column->label_bytes);
    for (uint32_t state = 0; state < variable->state_count; state++) {
        labels[state] = block;
        block = stpcpy(block, variable->states[state]) + 1;
    }
    variable->states = labels;
    return STATUS_OK;
}

static bool reads_alike(const Column *old, const Column *new) {
    if (old->treatment.ruling.role != new->treatment.ruling.role ||
        !cuts_equal(old->treatment.ruling.cuts, new->treatment.ruling.cuts) ||
        old->label_bytes != new->label_bytes)
        return false;
    /* With the same labels in the same order, every spelling keeps its state. */
    return new->label_bytes == 0 ||
           memcmp(old->variable.states[0], new->variable.states[0], new->label_bytes) == 0;
}

/* Gives the column this treatment and the states that follow from it. */
static Status interpret(Task *task, Table *table, uint32_t index, const Treatment *treatment,
                        Census *census, bool *reshaped) {
    Column *column = &table->columns[index];
    SCOPED_ARENA arena = {0};
    SCOPED_ARENA scratch = {0};
    Task own = task_using(task, &arena), brief = task_using(task, &scratch);
    Task lasting = task_using(task, &table->arena);
    Column new = {0};
    Meaning meaning;
    TRY(treatment_copy(&own, treatment, &new.treatment));
    TRY(meaning_find(&brief, &new.treatment, census, &meaning));
    new.variable = meaning.variable;
    TRY(pack_labels(&own, &new));
    RESERVE(&lasting, &column->states, census->count - column->states.count);
    *reshaped |= !reads_alike(column, &new);
    memcpy(column->states.items, meaning.states, column->states.count = census->count);
    column->treatment = new.treatment;
    column->variable = new.variable;
    column->label_bytes = new.label_bytes;
    column->contested = meaning.contested;
    Arena old = column->arena;
    column->arena = arena;
    arena = old;
    return STATUS_OK;
}

static Status tally(Task *task, Table *table, uint32_t index, size_t first) {
    Task lasting = task_using(task, &table->arena);
    Column *column = &table->columns[index];
    size_t spellings = table->sheet.columns.items[index].spellings.keys.count;
    RESERVE(&lasting, &column->weights, spellings - column->weights.count);
    while (column->weights.count < spellings)
        column->weights.items[column->weights.count++] = 0;
    specials_tally(table, &table->sheet, &table->specials, index, first, table->sheet.rows,
                   column->weights.items);
    return STATUS_OK;
}

/* Whether a batch gives a column's ruling anything new to go by. It raises `count` to cover the
 * batch's codes, which follow the order of first appearance. */
static bool brings_values(const Table *table, uint32_t index, size_t first, size_t end,
                          size_t *count) {
    const SheetColumn *column = &table->sheet.columns.items[index];
    const Declaration *declared = &table->columns[index].treatment.declared;
    bool brings = false;
    for (size_t row = first; row < end; row++) {
        uint32_t code = sheet_code(column, row);
        *count = code < *count ? *count : (size_t)code + 1;
        brings = brings || declaration_read(declared, sheet_cell(column, row)).size;
    }
    return brings;
}

static Status rule_by_batches(Task *task, const Table *table, uint32_t index, size_t batches,
                              Census *census, Ruling *ruling) {
    const Sheet *sheet = &table->sheet;
    uint64_t *weights;
    ALLOC(task, weights, census->count);
    *census = (Census){census->name, census->spellings, weights};
    ruling->settled = false;
    for (size_t first = 0; batches <= sheet->batches.count && !ruling->settled; batches++) {
        const PackedBatch *last = &sheet->batches.items[batches - 1];
        specials_tally(table, sheet, &table->specials, index, first, last->end, weights);
        if (brings_values(table, index, first, last->end, &census->count) || first == 0) {
            TRY(ruling_reach(task, &table->columns[index].treatment.declared, census, ruling));
            ruling->through = last->number;
        }
        first = last->end;
    }
    return STATUS_OK;
}

static Status rule(Task *task, const Table *table, uint32_t index, Census *census, Ruling *ruling) {
    const Sheet *sheet = &table->sheet;
    const Declaration *declared = &table->columns[index].treatment.declared;
    bool needs_rows = ruling_needs_rows(declared) && sheet->rows;
    size_t batches = sheet_batch_from(sheet, ruling->through + 1);
    batches += batches == 0;
    if (needs_rows && batches < sheet->batches.count)
        return rule_by_batches(task, table, index, batches, census, ruling);
    TRY(ruling_reach(task, declared, census, ruling));
    ruling->through = needs_rows ? sheet->batches.items[sheet->batches.count - 1].number : 0;
    return STATUS_OK;
}

static Status review_column(Task *task, Table *table, uint32_t index, bool anew,
                            const Places *places) {
    Treatment treatment = table->columns[index].treatment;
    Census census = column_census(table, index);
    bool reshaped = false;
    Status status = anew ? rule(task, table, index, &census, &treatment.ruling) : STATUS_OK;
    if (status == STATUS_OK) {
        census = column_census(table, index);
        status = interpret(task, table, index, &treatment, &census, &reshaped);
    }
    if (status == STATUS_INVALID)
        census_blame(task, &census, 0, &table->sheet, index, places);
    return status;
}

Status column_build(Task *task, Table *table, uint32_t index, Review review, const Places *places) {
    const Ruling *ruling = &table->columns[index].treatment.ruling;
    bool anew = (review.unsettled && !ruling->settled) ||
                (review.corrected && ruling->through >= review.corrected);
    TRY(task_poll(task));
    TRY(tally(task, table, index, 0));
    Status status = review_column(task, table, index, anew, places);
    /* Taking rows away is never refused, even where a new ruling would not fit the later ones. */
    if (anew && review.corrected && (status == STATUS_INVALID || status == STATUS_LIMIT))
        return review_column(task, table, index, false, places);
    return status;
}

static Status extend_states(Task *task, Table *table, Column *column, const Census *census) {
    Task lasting = task_using(task, &table->arena);
    while (column->states.count < census->count) {
        uint8_t state;
        TRY(meaning_extend(task, &column->treatment, &column->variable, census->name,
                           census->spellings[column->states.count], &state));
        PUSH(&lasting, &column->states, state);
    }
    return STATUS_OK;
}

Status column_catch_up(Task *task, Table *table, uint32_t index, size_t first,
                       const Ruling *revised, bool *reshaped) {
    TRY(tally(task, table, index, first));
    Column *column = &table->columns[index];
    Census census = column_census(table, index);
    Treatment treatment = column->treatment;
    if (revised)
        treatment.ruling = *revised;
    else if (!treatment_discovers(&treatment))
        return extend_states(task, table, column, &census);
    else if (column->states.count == census.count && !column->contested)
        return STATUS_OK;
    return interpret(task, table, index, &treatment, &census, reshaped);
}
