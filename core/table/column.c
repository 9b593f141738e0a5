#include "core/table/column.h"

#include <sys/param.h>

#include "core/table/owned.h"
#include "core/table/ruling.h"
#include "core/table/specials.h"

size_t column_bytes(const Column *column) {
    return column->arena.bytes + OWNED_BYTES(column->weights) + OWNED_BYTES(column->states);
}

void column_free(Column *column) {
    OWNED_FREE(column->weights);
    OWNED_FREE(column->states);
    arena_free(&column->arena);
}

Census column_kept_census(const Table *table, uint32_t index) {
    const SheetColumn *source = &table->sheet.columns.items[index];
    const Column *column = &table->columns[index];
    return (Census){source->name, &source->spellings, NULL, column->weights.items,
                    column->weights.count};
}

Status column_census_with(Task *task, const Table *table, uint32_t index, size_t end,
                          const Dictionary *added, Census *census, uint64_t **weights) {
    const Sheet *sheet = &table->sheet;
    Census kept = column_kept_census(table, index);
    size_t stored = dictionary_count(kept.spellings);
    size_t count = stored + (added ? dictionary_count(added) : 0);
    ALLOC(task, *weights, count);
    *census = (Census){kept.name, kept.spellings, added, *weights, count, count};
    /* Where the later rows are the fewer, they are taken off the kept weights. */
    bool by_later = kept.count == stored && 2 * end >= sheet->rows;
    specials_tally(table, sheet, &table->specials, index, by_later ? end : 0,
                   by_later ? sheet->rows : end, *weights, stored);
    for (size_t code = 0; by_later && code < stored; code++)
        (*weights)[code] = kept.weights[code] - (*weights)[code];
    return STATUS_OK;
}

Status column_census(Task *task, const Table *table, uint32_t index, Census *census) {
    *census = column_kept_census(table, index);
    if (census->count == dictionary_count(census->spellings))
        return STATUS_OK;
    return column_census_with(task, table, index, table->sheet.rows, NULL, census,
                              &(uint64_t *){NULL});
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
    Column new = {0};
    Meaning meaning;
    TRY(treatment_copy(&own, treatment, &new.treatment));
    TRY(meaning_find(&brief, &new.treatment, census, &meaning));
    new.variable = meaning.variable;
    TRY(pack_labels(&own, &new));
    OWNED_RESERVE(task, &column->states, census->count - column->states.count);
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

static Status tally(Task *task, Table *table, uint32_t index, size_t first, size_t end) {
    Column *column = &table->columns[index];
    size_t kept =
        MIN(dictionary_count(&table->sheet.columns.items[index].spellings), DICTIONARY_EXACT);
    OWNED_RESERVE(task, &column->weights, kept - column->weights.count);
    while (column->weights.count < kept)
        column->weights.items[column->weights.count++] = 0;
    specials_tally(table, &table->sheet, &table->specials, index, first, end, column->weights.items,
                   kept);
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

/* Goes on from the rows up to the end of `last`, one batch at a time, until the ruling settles. */
static Status rule_by_batches(Task *task, const Table *table, uint32_t index, Batch last,
                              Census *census, Ruling *ruling) {
    const Sheet *sheet = &table->sheet;
    size_t spellings = census->count;
    uint64_t *weights;
    ALLOC(task, weights, spellings);
    *census = (Census){census->name, census->spellings, NULL, weights};
    ruling->settled = false;
    for (size_t first = 0; last.rows && !ruling->settled;
         last = batches_next(&sheet->batches, last)) {
        size_t end = last.first + last.rows;
        specials_tally(table, sheet, &table->specials, index, first, end, weights, spellings);
        if (brings_values(table, index, first, end, &census->count) || first == 0) {
            TRY(ruling_reach(task, &table->columns[index].treatment.declared, census, ruling));
            ruling->through = last.number;
        }
        first = end;
    }
    return STATUS_OK;
}

static Status rule(Task *task, const Table *table, uint32_t index, Census *census, Ruling *ruling) {
    const Sheet *sheet = &table->sheet;
    const Declaration *declared = &table->columns[index].treatment.declared;
    bool needs_rows = ruling_needs_rows(declared) && sheet->rows;
    size_t end = batches_from(&sheet->batches, ruling->through + 1).first;
    Batch last = batches_at_row(&sheet->batches, end ? end - 1 : 0);
    if (needs_rows && last.first + last.rows < sheet->rows)
        return rule_by_batches(task, table, index, last, census, ruling);
    TRY(ruling_reach(task, declared, census, ruling));
    ruling->through = needs_rows ? last.number : 0;
    return STATUS_OK;
}

static Status review_column(Task *task, Table *table, uint32_t index, bool anew,
                            const Places *places) {
    Treatment treatment = table->columns[index].treatment;
    Census all;
    TRY(column_census(task, table, index, &all));
    Census census = all;
    treatment.ruling.slack = 0;
    Status status = anew ? rule(task, table, index, &census, &treatment.ruling) : STATUS_OK;
    if (status == STATUS_OK) {
        census = all;
        status = interpret(task, table, index, &treatment, &census, &(bool){0});
    }
    if (status == STATUS_INVALID)
        census_blame(task, &census, 0, &table->sheet, index, places);
    return status;
}

Status column_build(Task *task, Table *table, uint32_t index, Review review, const Places *places) {
    const Ruling *ruling = &table->columns[index].treatment.ruling;
    bool anew = (review.unsettled && !ruling->settled) ||
                (review.corrected && ruling->through >= review.corrected);
    TRY(tally(task, table, index, 0, table->sheet.rows));
    Status status = review_column(task, table, index, anew, places);
    /* Taking rows away is never refused, even where a new ruling would not fit the later ones. */
    if (anew && review.corrected && (status == STATUS_INVALID || status == STATUS_LIMIT))
        return review_column(task, table, index, false, places);
    return status;
}

static Status extend_states(Task *task, Column *column, const SheetColumn *source) {
    while (column->states.count < dictionary_count(&source->spellings)) {
        uint8_t state;
        TRY(meaning_extend(task, &column->treatment, &column->variable, source->name,
                           dictionary_get(&source->spellings, column->states.count), &state));
        OWNED_PUSH(task, &column->states, state);
    }
    return STATUS_OK;
}

static Status reinterpret(Task *task, Table *table, uint32_t index, const Ruling *ruling,
                          bool *reshaped) {
    Treatment treatment = {table->columns[index].treatment.declared, *ruling};
    Census census;
    TRY(column_census(task, table, index, &census));
    return interpret(task, table, index, &treatment, &census, reshaped);
}

Status column_inherit(Task *task, Table *table, uint32_t index, const Column *old) {
    Column *column = &table->columns[index];
    OWNED_RESERVE(task, &column->weights, old->weights.count);
    memcpy(column->weights.items, old->weights.items, OWNED_BYTES(old->weights));
    column->weights.count = old->weights.count;
    if (treatment_discovers(&column->treatment))
        return reinterpret(task, table, index, &column->treatment.ruling, &(bool){0});
    Census census = column_kept_census(table, index);
    census.count = 1; /* the labels need no spellings */
    TRY(interpret(task, table, index, &column->treatment, &census, &(bool){0}));
    OWNED_RESERVE(task, &column->states, old->states.count - 1);
    memcpy(column->states.items, old->states.items, column->states.count = old->states.count);
    return STATUS_OK;
}

Status column_catch_up(Task *task, Table *table, uint32_t index, size_t first,
                       const Ruling *revised, bool *reshaped) {
    TRY(tally(task, table, index, first, table->sheet.rows));
    Column *column = &table->columns[index];
    const SheetColumn *source = &table->sheet.columns.items[index];
    if (revised)
        return reinterpret(task, table, index, revised, reshaped);
    if (!treatment_discovers(&column->treatment))
        return extend_states(task, column, source);
    if (column->states.count == dictionary_count(&source->spellings) && !column->contested)
        return STATUS_OK;
    return reinterpret(task, table, index, &column->treatment.ruling, reshaped);
}

Status column_correct(Task *task, Table *table, uint32_t index, uint32_t code, uint64_t weight,
                      size_t first, size_t end) {
    TRY(tally(task, table, index, first, end));
    Column *column = &table->columns[index];
    SheetColumn *source = &table->sheet.columns.items[index];
    bool weighs = code < column->weights.count && (column->weights.items[code] -= weight);
    bool stays = first < end && sheet_code(source, first) == code;
    if (code && !weighs && !stays && sheet_find(&table->sheet, source, code) == table->sheet.rows) {
        table->erased_bytes += dictionary_get(&source->spellings, code).size + SPELLING_OVERHEAD;
        dictionary_erase(&source->spellings, code);
    }
    return treatment_discovers(&column->treatment)
               ? reinterpret(task, table, index, &column->treatment.ruling, &(bool){0})
               : extend_states(task, column, source);
}
