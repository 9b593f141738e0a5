#include "server/api/declarations.h"

#include "core/table/number.h"
#include "core/table/spelling.h"
#include "server/api/delivery.h"

typedef LIST(const char *) WordList;

static Status add_word(Task *task, WordList *list, Bytes text) {
    const char *word;
    TRY(string_copy(task, spelling_trim(text), &word));
    PUSH(task, list, word);
    return STATUS_OK;
}

static Status split_words(Task *task, const char *text, Words *words) {
    WordList list = {0};
    for (size_t size; *text; text += size + (text[size] == ','))
        if ((size = strcspn(text, ",")) > 0)
            TRY(add_word(task, &list, (Bytes){text, size}));
    *words = (Words){list.items, (uint32_t)list.count};
    return STATUS_OK;
}

/* A value as a row would spell it. */
static Status add_value(Task *task, WordList *list, const json_t *value) {
    Text text = {0};
    if (json_is_string(value))
        return add_word(task, list, bytes_of(json_string_value(value)));
    if (json_is_integer(value))
        TRY(text_printf(task, &text, "%" JSON_INTEGER_FORMAT, json_integer_value(value)));
    else if (json_is_real(value))
        TRY(text_printf(task, &text, "%s", number_of(json_real_value(value)).text));
    else if (json_is_boolean(value))
        TRY(text_printf(task, &text, "%s", json_is_true(value) ? "true" : "false"));
    return add_word(task, list, text_bytes(&text));
}

static Status read_values(Task *task, const json_t *array, Words *words) {
    WordList list = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        TRY(add_value(task, &list, json_array_get(array, i)));
    *words = (Words){list.items, (uint32_t)list.count};
    return STATUS_OK;
}

static Status read_aliases(Task *task, json_t *object, Words *words) {
    WordList list = {0};
    const char *spelling;
    json_t *value;
    json_object_foreach(object, spelling, value) {
        if (json_is_array(value) || json_is_object(value))
            return FAIL(task, INVALID, "The alias of \"%s\" must be one value, or null.", spelling);
        TRY(add_word(task, &list, bytes_of(spelling)));
        TRY(add_value(task, &list, value));
    }
    *words = (Words){list.items, (uint32_t)list.count};
    return STATUS_OK;
}

static Status read_cuts(Task *task, const json_t *array, Cuts *cuts) {
    double *items;
    ALLOC(task, items, json_array_size(array));
    *cuts = (Cuts){items, (uint32_t)json_array_size(array)};
    for (uint32_t i = 0; i < cuts->count; i++)
        items[i] = json_number_value(json_array_get(array, i));
    return STATUS_OK;
}

/* The members that a whole dataset may have too. */
static Status read_reading(Task *task, const json_t *object, Declaration *declared) {
    const char *letter_case = json_member_string(object, "case");
    if (letter_case)
        declared->letter_case = words_find(WORDS_OF(case_names), bytes_of(letter_case));
    const json_t *missing = json_object_get(object, "missing");
    return missing ? read_values(task, missing, &declared->missing) : STATUS_OK;
}

/* Role, states, cuts and bins go together: giving any of them withdraws the others. */
static Status read_variable(Task *task, const json_t *variable, Declaration *declared) {
    const char *role = json_member_string(variable, "role");
    const json_t *states = json_object_get(variable, "states");
    const json_t *cuts = json_object_get(variable, "cuts");
    json_t *aliases = json_object_get(variable, "aliases");
    if (role || states || cuts || json_object_get(variable, "bins")) {
        declared->role = role ? words_find(WORDS_OF(role_names), bytes_of(role)) : ROLE_AUTO;
        declared->bins = (uint32_t)json_member_integer(variable, "bins", 0);
        TRY(read_values(task, states, &declared->states));
        TRY(read_cuts(task, cuts, &declared->cuts));
    }
    if (aliases)
        TRY(read_aliases(task, aliases, &declared->aliases));
    return read_reading(task, variable, declared);
}

/* Columns by name, in a table or in an upload. */
typedef struct {
    Task *task;
    const Table *table;
    const Upload *upload;
    Treatment *treatments;
} Columns;

static Status find_column(const Columns *columns, const char *name, uint32_t *column) {
    Task *task = columns->task;
    if (columns->table)
        return table_find_column(task, columns->table, name, column);
    const Interner *known = &columns->upload->names;
    Bytes composed;
    TRY(spelling_compose(task, spelling_trim(bytes_of(name)), &composed));
    if ((*column = interner_find(known, composed)) != INTERNER_ABSENT)
        return STATUS_OK;
    const char **names;
    ALLOC(task, names, known->keys.count);
    for (size_t i = 0; i < known->keys.count; i++)
        names[i] = known->keys.items[i].data;
    return names_require(task, names_of(names, known->keys.count), name, column);
}

static Status read_variables(const Columns *columns, const json_t *variables, size_t count) {
    Task *task = columns->task;
    bool *seen;
    ALLOC(task, seen, count);
    for (size_t i = 0; i < json_array_size(variables); i++) {
        const json_t *variable = json_array_get(variables, i);
        const char *name = json_member_string(variable, "name");
        uint32_t column;
        TRY(find_column(columns, name, &column));
        if (seen[column])
            return FAIL(task, INVALID, "The variable \"%s\" is a duplicate. Declare it once.",
                        name);
        seen[column] = true;
        columns->treatments[column].ruling = (Ruling){0};
        TRY(read_variable(task, variable, &columns->treatments[column].declared));
    }
    return STATUS_OK;
}

static Status complete_all(Task *task, const Sheet *sheet, Treatment *treatments) {
    for (size_t i = 0; i < sheet->columns.count; i++)
        TRY(declaration_complete(task, sheet->columns.items[i].name, &treatments[i].declared));
    return STATUS_OK;
}

static Status give_role(const Columns *columns, const char *name, Role role) {
    uint32_t column;
    TRY(find_column(columns, name, &column));
    Declaration *declared = &columns->treatments[column].declared;
    if (declared->role == ROLE_AUTO)
        declared->role = role;
    if (declared->role != role && !(role == ROLE_LEARN && role_is_learned(declared->role)))
        return FAIL(columns->task, INVALID, "The column \"%s\" already has the role \"%s\".", name,
                    role_names[declared->role]);
    return STATUS_OK;
}

/* Names may hold commas, so a list's first is the longest run of its items that names a column. */
static size_t first_name_size(const Columns *columns, const char *list) {
    size_t size = strcspn(list, ",");
    for (size_t end = size; list[end] && end < UPLOAD_MAX_NAME;) {
        end += 1 + strcspn(list + end + 1, ",");
        if (interner_find(&columns->upload->names, (Bytes){list, end}) != INTERNER_ABSENT)
            size = end;
    }
    return size;
}

static Status give_roles(const Columns *columns, const char *list, Role role) {
    if (!*list)
        return give_role(columns, list, role);
    for (size_t size; *list; list += size + (list[size] == ',')) {
        const char *name;
        if ((size = first_name_size(columns, list)) == 0)
            continue;
        TRY(string_copy(columns->task, spelling_trim((Bytes){list, size}), &name));
        TRY(give_role(columns, name, role));
    }
    return STATUS_OK;
}

static Status read_roles(Call *call, const Columns *columns) {
    static const struct {
        const char *name;
        Role role;
    } parameters[] = {
        {"key", ROLE_KEY},       {"weight", ROLE_WEIGHT},     {"interventions", ROLE_INTERVENTIONS},
        {"ignore", ROLE_IGNORE}, {"category", ROLE_CATEGORY}, {"use", ROLE_LEARN},
    };
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        const char *text = call_parameter(call, parameters[i].name);
        Status status = text ? give_roles(columns, text, parameters[i].role) : STATUS_OK;
        if (status != STATUS_OK) {
            error_prefix(call->task->error, "?%s=: ", parameters[i].name);
            return status;
        }
    }
    for (size_t i = 0; call_parameter(call, "use") && i < columns->upload->sheet.columns.count; i++)
        if (columns->treatments[i].declared.role == ROLE_AUTO)
            columns->treatments[i].declared.role = ROLE_IGNORE;
    return STATUS_OK;
}

Status declarations_read(Call *call, json_t *variables, const Upload *upload,
                         Treatment **treatments, Treatment *usual) {
    Task *task = call->task;
    const Sheet *sheet = &upload->sheet;
    const char *missing = call_parameter(call, "missing");
    *usual = (Treatment){declaration_default()};
    if (missing)
        TRY(split_words(task, missing, &usual->declared.missing));
    TRY(call_choice_parameter(call, "case", WORDS_OF(case_names), &usual->declared.letter_case));
    ALLOC(task, *treatments, sheet->columns.count);
    for (size_t i = 0; i < sheet->columns.count; i++)
        (*treatments)[i] = treatment_for(usual, sheet->columns.items[i].name);
    Columns columns = {task, NULL, upload, *treatments};
    TRY(read_variables(&columns, variables, sheet->columns.count));
    TRY(read_roles(call, &columns));
    return complete_all(task, sheet, *treatments);
}

Status declarations_patch(Task *task, const Table *table, Treatment *treatments, void *body) {
    size_t count = table->sheet.columns.count;
    bool for_all = json_object_get(body, "case") || json_object_get(body, "missing");
    for (size_t i = 0; for_all && i < count; i++) {
        treatments[i].ruling = (Ruling){0};
        TRY(read_reading(task, body, &treatments[i].declared));
    }
    TRY(read_variables(&(Columns){task, table, NULL, treatments},
                       json_object_get(body, "variables"), count));
    return complete_all(task, &table->sheet, treatments);
}
