#include "core/table/admission.h"

#include "core/table/column.h"
#include "core/table/report.h"
#include "core/table/ruling.h"
#include "core/table/specials.h"
#include "core/table/spelling.h"

static Status drop_index(Task *task, const Table *table, Upload *upload) {
    Sheet *sheet = &upload->sheet;
    if (!sheet->columns.count || *sheet->columns.items[0].name ||
        names_find(table->names, "") != NODE_NONE)
        return STATUS_OK;
    sheet_drop_first_column(sheet);
    return notes_add(task, &upload->notes,
                     "The first column has no name, and the dataset no such column. It was taken "
                     "for row numbers, and not stored.");
}

static Status match_columns(Task *task, const Table *table, const Sheet *sheet,
                            SheetColumn *ordered) {
    for (uint32_t i = 0; i < sheet->columns.count; i++) {
        const SheetColumn *column = &sheet->columns.items[i];
        uint32_t place = i;
        if (i >= table->sheet.columns.count ||
            strcmp(column->name, table->sheet.columns.items[i].name) != 0)
            TRY(table_find_column(task, table, column->name, &place));
        if (ordered[place].name)
            return FAIL(task, INVALID, "\"%s\" and \"%s\" name the same column. Give it once.",
                        ordered[place].name, column->name);
        ordered[place] = *column;
    }
    return STATUS_OK;
}

static Status add_absent(Task *task, const Table *table, uint32_t index, Upload *upload) {
    const char *name = table->sheet.columns.items[index].name;
    Role role = table->columns[index].treatment.ruling.role;
    if (upload->has_header && role != ROLE_IGNORE && role != ROLE_INTERVENTIONS)
        return FAIL(task, INVALID,
                    "The header lacks the column \"%s\". Add it, with empty cells if its values "
                    "are missing.",
                    name);
    return sheet_add_column(task, &upload->sheet, bytes_of(name));
}

Status table_align(Task *task, const Table *table, Upload *upload) {
    Sheet *sheet = &upload->sheet;
    size_t count = table->sheet.columns.count;
    SheetColumn *ordered;
    ALLOC(task, ordered, count);
    TRY(drop_index(task, table, upload));
    TRY(match_columns(task, table, sheet, ordered));
    for (uint32_t i = 0; i < count; i++) {
        if (ordered[i].name)
            continue;
        TRY(add_absent(task, table, i, upload));
        ordered[i] = sheet->columns.items[sheet->columns.count - 1];
    }
    for (size_t i = 0; i < count; i++)
        sheet->columns.items[i] = ordered[i];
    return STATUS_OK;
}

typedef struct {
    const Table *table;
    const Upload *upload;
    uint64_t batch;
    Specials specials;
    Admission *admission;
} Check;

/* Whether the new spellings could change the column's ruling or its states. */
static bool reopens(const Column *column, const SheetColumn *stored, const Census *added) {
    const Treatment *treatment = &column->treatment;
    if (treatment->ruling.settled && !treatment_discovers(treatment))
        return false;
    for (size_t i = 0; i < added->count; i++) {
        if (!added->weights[i])
            continue;
        Bytes spelling = census_spelling(added, i);
        uint32_t code =
            treatment->ruling.settled ? dictionary_find(&stored->spellings, spelling) : CODE_NONE;
        if ((code >= column->weights.count || column->weights.items[code] == 0) &&
            declaration_read(&treatment->declared, spelling).size)
            return true;
    }
    return false;
}

/* Puts the stored spellings in front of the added ones. */
static Status join(Task *task, const Table *table, uint32_t index, Census *census) {
    Census added = *census;
    uint64_t *weights;
    TRY(column_census_with(task, table, index, table->sheet.rows, added.spellings, census,
                           &weights));
    memcpy(weights + census->count - added.count, added.weights, added.count * sizeof *weights);
    return STATUS_OK;
}

static Status list_new_states(Task *task, const Column *column, const Treatment *treatment,
                              const Meaning *meaning, NewStates *news) {
    bool known[VIEW_MISSING + 1] = {0};
    if (treatment_discovers(&column->treatment) && treatment_discovers(treatment))
        for (size_t code = 0; code < column->states.count; code++)
            known[meaning->states[code]] |= column->states.items[code] != VIEW_MISSING;
    Words old = {column->variable.states, column->variable.state_count};
    LIST(const char *) states = {0};
    for (uint32_t state = 0; state < meaning->variable.state_count; state++) {
        const char *label = meaning->variable.states[state];
        if (!known[state] && words_find(old, bytes_of(label)) == old.count)
            PUSH(task, &states, label);
    }
    return names_copy(task, (Words){states.items, (uint32_t)states.count}, &news->states);
}

static Status revise(Task *task, const Check *check, uint32_t index, Census *both) {
    const Column *column = &check->table->columns[index];
    Admission *admission = check->admission;
    Treatment treatment = column->treatment;
    if (treatment.ruling.settled) {
        TRY(cuts_copy(task, treatment.ruling.cuts, &treatment.ruling.cuts));
    } else {
        TRY(ruling_reach(task, &treatment.declared, both, &treatment.ruling));
        treatment.ruling.through = check->batch;
    }
    Meaning meaning;
    NewStates news;
    TRY(meaning_find(task, &treatment, both, &meaning));
    TRY(list_new_states(task, column, &treatment, &meaning, &news));
    TRY(string_copy(task, bytes_of(both->name), &news.variable));
    if (news.states.count)
        PUSH(task, &admission->new_states, news);
    PUSH(task, &admission->revisions, (Revision){index, treatment.ruling});
    bool changed = treatment.ruling.role != column->treatment.ruling.role;
    if (changed || meaning.contested || news.states.count)
        TRY(report_warn(task, &treatment, both, &meaning, &admission->notes));
    return STATUS_OK;
}

static Status check_spellings(Task *task, const Column *column, Census *added) {
    if (!role_is_learned(column->treatment.ruling.role) || treatment_discovers(&column->treatment))
        return STATUS_OK;
    for (added->culprit = 1; added->culprit < added->count; added->culprit++) {
        uint8_t state;
        TRY(meaning_extend(task, &column->treatment, &column->variable, added->name,
                           census_spelling(added, added->culprit), &state));
    }
    return STATUS_OK;
}

static Status admit_column(Task *task, const Check *check, uint32_t index) {
    const Sheet *sheet = &check->upload->sheet;
    const Dictionary *spellings = &sheet->columns.items[index].spellings;
    const SheetColumn *source = &check->table->sheet.columns.items[index];
    const Column *column = &check->table->columns[index];
    size_t stored = dictionary_count(&source->spellings), count = dictionary_count(spellings);
    uint64_t *weights;
    ALLOC(task, weights, count);
    specials_tally(check->table, sheet, &check->specials, index, 0, sheet->rows, weights, count);
    Census census = {source->name, spellings, NULL, weights, count};
    bool reopened = reopens(column, source, &census);
    if (reopened)
        TRY(join(task, check->table, index, &census));
    Status status =
        reopened ? revise(task, check, index, &census) : check_spellings(task, column, &census);
    if (status == STATUS_INVALID && reopened && census.culprit < stored)
        census_blame(task, &census, 0, &check->table->sheet, index, NULL);
    else if (status == STATUS_INVALID)
        census_blame(task, &census, reopened ? stored : 0, sheet, index, &check->upload->places);
    return status;
}

Status table_admit(Task *task, const Table *table, const Upload *upload, uint64_t batch,
                   Admission *admission) {
    *admission = (Admission){0};
    Check check = {table, upload, batch, .admission = admission};
    const Sheet *sheet = &upload->sheet;
    TRY(sheet_afford(task, table->sheet.rows + sheet->rows,
                     sheet_bytes(&table->sheet) + sheet_bytes(sheet)));
    TRY(specials_extend(task, table, sheet, 0, sheet->rows, &upload->places, task->arena,
                        &check.specials));
    admission->rows = sheet->rows;
    admission->weight = check.specials.total;
    TRY(specials_limit_weight(task, table->specials.total + admission->weight));
    TRY(keys_admit(task, table, upload, &admission->keys));
    for (uint32_t i = 0; i < table->sheet.columns.count; i++)
        TRY(admit_column(task, &check, i));
    return STATUS_OK;
}

/* Marks the states of rows [first, end), and stops early once `left` more are marked. */
static void mark_states(const Table *table, uint32_t index, size_t first, size_t end, bool *seen,
                        uint32_t *left) {
    const SheetColumn *column = &table->sheet.columns.items[index];
    for (size_t row = first; row < end && *left; row++) {
        uint8_t state = table->columns[index].states.items[sheet_code(column, row)];
        if (state == VIEW_MISSING || seen[state] ||
            !specials_weight(table, &table->sheet, &table->specials, row))
            continue;
        seen[state] = true;
        --*left;
    }
}

static Status recall_column(Task *task, const Table *table, uint32_t index, Batch batch,
                            NewStates *news) {
    const Variable *variable = &table->columns[index].variable;
    bool before[VIEW_MISSING] = {0}, after[VIEW_MISSING];
    uint32_t left = variable->state_count;
    mark_states(table, index, 0, batch.first, before, &left);
    memcpy(after, before, sizeof after);
    mark_states(table, index, batch.first, batch.first + batch.rows, after, &left);
    LIST(const char *) states = {0};
    for (uint32_t state = 0; state < variable->state_count; state++)
        if (after[state] && !before[state])
            PUSH(task, &states, variable->states[state]);
    TRY(string_copy(task, bytes_of(table->sheet.columns.items[index].name), &news->variable));
    return names_copy(task, (Words){states.items, (uint32_t)states.count}, &news->states);
}

Status table_recall_new_states(Task *task, const Table *table, Batch batch, Admission *admission) {
    for (uint32_t i = 0; i < table->sheet.columns.count; i++) {
        NewStates news = {0};
        if (treatment_discovers(&table->columns[i].treatment))
            TRY(recall_column(task, table, i, batch, &news));
        if (news.states.count)
            PUSH(task, &admission->new_states, news);
    }
    return STATUS_OK;
}
