#include "core/table/report.h"

#include "core/table/column.h"
#include "core/table/hints.h"
#include "core/table/spelling.h"

enum {
    MAX_LISTED = 10
};

static Status warn_left_out(Task *task, const char *name, Reason reason, Notes *notes) {
    static const char *const looks[] = {
        [REASON_IDENTIFIER] = "an identifier",
        [REASON_TIMESTAMP] = "dates or times",
        [REASON_TEXT] = "free text or an identifier, with too many different values",
    };
    return notes_add(task, notes,
                     "The column \"%s\" looks like %s. It is stored, but left out of learning. To "
                     "learn from it, give it the role \"category\" or \"number\" in a PATCH.",
                     name, looks[reason]);
}

/* Each form that is not its state's label, as "form" as "label". They are sorted, since the order
 * of the spellings depends on the rows that once were there. */
static Status list_folded(Task *task, const Declaration *declared, const Census *census,
                          const Meaning *meaning, Names *readings) {
    Interner listed = {0};
    LIST(const char *) items = {0};
    for (size_t i = 0; i < census->count; i++) {
        if (meaning->states[i] == VIEW_MISSING)
            continue;
        Bytes form, label = bytes_of(meaning->variable.states[meaning->states[i]]);
        TRY(spelling_key(task, declaration_read(declared, census_spelling(census, i)), false,
                         &form));
        if (bytes_equal(form, label) || interner_find(&listed, form) != INTERNER_ABSENT)
            continue;
        Text reading = {0};
        TRY(interner_add(task, &listed, form, &(uint32_t){0}));
        TRY(text_printf(task, &reading, "\"%.*s\" as \"%.*s\"", SHOWN(form), SHOWN(label)));
        PUSH(task, &items, reading.items);
    }
    *readings = names_of(items.items, items.count);
    return STATUS_OK;
}

static Status warn_folded(Task *task, const Declaration *declared, const Census *census,
                          const Meaning *meaning, Notes *notes) {
    Names readings;
    Text list = {0};
    TRY(list_folded(task, declared, census, meaning, &readings));
    for (uint32_t i = 0; i < readings.count && i < MAX_LISTED; i++)
        TRY(text_printf(task, &list, "%s%s", i ? ", " : "", readings.items[i]));
    return notes_add(task, notes,
                     "In the column \"%s\", spellings that differ only in letter case are one "
                     "state: it reads %s. With case=keep they stay apart.",
                     census->name, text_bytes(&list).data);
}

static Status warn_lookalikes(Task *task, const char *name, const Variable *variable,
                              Notes *notes) {
    Interner skeletons = {0};
    for (uint32_t state = 0; state < variable->state_count; state++) {
        Bytes skeleton;
        uint32_t first;
        TRY(spelling_skeleton(task, bytes_of(variable->states[state]), &skeleton));
        TRY(interner_add(task, &skeletons, skeleton, &first));
        if (first != state)
            return notes_add(task, notes,
                             "The column \"%s\" has the states \"%.*s\" and \"%.*s\", which look "
                             "alike. If they are one, merge them with \"aliases\" in a PATCH.",
                             name, SHOWN(bytes_of(variable->states[first])),
                             SHOWN(bytes_of(variable->states[state])));
    }
    return STATUS_OK;
}

static Status warn_placeholder(Task *task, const char *name, const Variable *variable,
                               Notes *notes) {
    /* Beside a plus, a minus is a test's result. */
    Words states = {variable->states, variable->state_count};
    bool signs = words_find(states, bytes_of("+")) < states.count;
    for (uint32_t state = 0; !signs && state < states.count; state++)
        if (hint_is_placeholder(states.items[state]))
            return notes_add(
                task, notes,
                "The column \"%s\" has the state \"%s\". If that means no value, add it "
                "to \"missing\" in a PATCH.",
                name, states.items[state]);
    return STATUS_OK;
}

Status report_warn(Task *task, const Treatment *treatment, const Census *census,
                   const Meaning *meaning, Notes *notes) {
    if (treatment->ruling.reason != REASON_NONE)
        return warn_left_out(task, census->name, treatment->ruling.reason, notes);
    if (!treatment_discovers(treatment))
        return STATUS_OK;
    TRY(warn_placeholder(task, census->name, &meaning->variable, notes));
    if (treatment->declared.letter_case == CASE_KEEP)
        return STATUS_OK;
    if (meaning->contested && treatment->declared.letter_case == CASE_AUTO)
        TRY(warn_folded(task, &treatment->declared, census, meaning, notes));
    return warn_lookalikes(task, census->name, &meaning->variable, notes);
}

/* A spelling may have several codes. */
static Status add_respelling(Task *task, Interner *listed, Respelling respelling,
                             ColumnReport *report) {
    uint32_t number;
    TRY(interner_add(task, listed, bytes_of(respelling.spelling), &number));
    if (number == report->respellings.count)
        PUSH(task, &report->respellings,
             (Respelling){listed->keys.items[number].data, respelling.state});
    report->respellings.items[number].weight += respelling.weight;
    return STATUS_OK;
}

static Status list_spellings(Task *task, const Column *column, const Census *census,
                             ColumnReport *report) {
    Interner listed = {0};
    for (size_t i = 0; i < census->count; i++) {
        Respelling respelling = {census_spelling(census, i).data, column->states.items[i],
                                 census->weights[i]};
        bool missing = respelling.state == VIEW_MISSING;
        report->missing += missing ? respelling.weight : 0;
        if (i > 0 && respelling.weight &&
            (missing || (column->treatment.ruling.role == ROLE_CATEGORY &&
                         strcmp(respelling.spelling, report->states.items[respelling.state]) != 0)))
            TRY(add_respelling(task, &listed, respelling, report));
    }
    return STATUS_OK;
}

/* Of a column of measurements or identifiers, only the spellings that mean no value matter. */
static Status take_census(Task *task, const Table *table, uint32_t index, Census *census) {
    const Column *column = &table->columns[index];
    *census = column_kept_census(table, index);
    if (column->treatment.ruling.role == ROLE_CATEGORY ||
        memchr(column->states.items + census->count, VIEW_MISSING,
               column->states.count - census->count))
        return column_census(task, table, index, census);
    return STATUS_OK;
}

static Status report_column(Task *task, const Table *table, uint32_t index, TableReport *report) {
    const Column *column = &table->columns[index];
    Census census;
    TRY(take_census(task, table, index, &census));
    if (!*census.name)
        return notes_add(task, &report->warnings,
                         "The first column has no name, so it was taken for row names. It is "
                         "stored, but left out of learning.");
    ColumnReport entry = {0};
    Meaning meaning = {column->variable, column->states.items, column->contested};
    TRY(string_copy(task, bytes_of(census.name), &entry.name));
    TRY(treatment_copy(task, &column->treatment, &entry.treatment));
    TRY(names_copy(task, (Words){column->variable.states, column->variable.state_count},
                   &entry.states));
    TRY(list_spellings(task, column, &census, &entry));
    PUSH(task, &report->columns, entry);
    if (treatment_discovers(&column->treatment) && !entry.states.count && table->specials.total)
        return notes_add(task, &report->warnings, "The column \"%s\" has no values.", entry.name);
    return report_warn(task, &column->treatment, &census, &meaning, &report->warnings);
}

/* JSON rows that spell a name in two ways make two columns, each empty where the other is not. */
static Status warn_twin_names(Task *task, const Table *table, Notes *notes) {
    for (size_t i = 0; i < table->folded_names.keys.count; i++)
        if (table->by_folded_name[i] == COLUMN_NONE)
            TRY(notes_add(task, notes,
                          "Several columns are named \"%s\", apart from letter case. If they are "
                          "one, spell its name in one way and upload the rows again.",
                          table->folded_names.keys.items[i].data));
    return STATUS_OK;
}

Status table_report(Task *task, const Table *table, TableReport *report) {
    *report = (TableReport){0};
    for (uint32_t i = 0; i < table->sheet.columns.count; i++)
        TRY(report_column(task, table, i, report));
    return warn_twin_names(task, table, &report->warnings);
}
