#include "core/format/label.h"
#include "core/format/network_file.h"
#include "core/format/scanner.h"

/* With commas in a list, an item may be several words, as bnlearn writes them. */
static Status read_phrase(Scanner *scanner, const char *close, const char **label) {
    if (scanner->kind == TOKEN_STRING)
        return scan_label(scanner, label);
    const char *start = scanner->text.data, *end = start;
    while (scanner->kind != TOKEN_END && !scan_at(scanner, ",") && !scan_at(scanner, close) &&
           !scan_at(scanner, ";")) {
        end = scanner->at;
        TRY(scan_next(scanner));
    }
    if (end == start || scanner->kind == TOKEN_END)
        return scan_refuse(scanner, "a name");
    return label_unescape(scanner->task, (Bytes){start, (size_t)(end - start)}, label);
}

static bool has_comma_before(const Scanner *scanner, char close) {
    for (const char *at = scanner->text.data; at < scanner->end && *at != close; at++)
        if (*at == ',')
            return true;
    return false;
}

/* Reads up to and including `close`. `single`: one state is expected. */
static Status read_states(Scanner *scanner, const char *close, bool single, StringList *states,
                          bool *padded) {
    bool phrases = single || has_comma_before(scanner, *close);
    while (!scan_at(scanner, close)) {
        const char *state;
        if (states->count > VIEW_MAX_STATES)
            return FAIL(scanner->task, LIMIT, "The list passes the limit of %d states.",
                        VIEW_MAX_STATES);
        *padded = states->count == 1 && scan_at_stand_in(scanner);
        TRY(phrases ? read_phrase(scanner, close, &state) : scan_label(scanner, &state));
        PUSH(scanner->task, states, state);
        TRY(scan_optional(scanner, ","));
    }
    return scan_next(scanner);
}

static Status read_type(Scanner *scanner, const char *name, SketchVariable **variable) {
    const char *declared;
    StringList states = {0};
    bool padded = false;
    TRY(scan_next(scanner));
    if (!scan_at(scanner, "discrete"))
        return scan_refuse(scanner, "\"discrete\", the only type that pogd has,");
    TRY(scan_next(scanner));
    TRY(scan_expect(scanner, "["));
    TRY(scan_label(scanner, &declared));
    TRY(scan_expect(scanner, "]"));
    TRY(scan_optional(scanner, "="));
    TRY(scan_expect(scanner, "{"));
    TRY(read_states(scanner, "}", strcmp(declared, "1") == 0, &states, &padded));
    Text listed = {0};
    TRY(text_printf(scanner->task, &listed, "%zu", states.count));
    if (strcmp(declared, listed.items) != 0)
        return FAIL(scanner->task, INVALID, "\"%s\" is said to have %s states, but lists %s.", name,
                    declared, listed.items);
    TRY(sketch_add_variable(scanner->task, &scanner->sketch, name, states, padded, variable));
    return scan_optional(scanner, ";");
}

static Status read_property(Scanner *scanner, NumberList *cuts) {
    TRY(scan_expect(scanner, "property"));
    if (!scan_at(scanner, "pogd_cuts"))
        return scan_skip_statement(scanner);
    TRY(scan_next(scanner));
    TRY(scan_expect(scanner, "="));
    return scan_kept_numbers(scanner, cuts);
}

static Status read_variable(Scanner *scanner) {
    const char *name;
    SketchVariable *variable = NULL;
    NumberList cuts = {0};
    TRY(read_phrase(scanner, "{", &name));
    TRY(scan_expect(scanner, "{"));
    while (!variable || !scan_at(scanner, "}")) {
        scanner->blamed_line = scanner->token_line;
        if (scan_at(scanner, "property"))
            TRY(read_property(scanner, &cuts));
        else if (!variable && scan_at(scanner, "type"))
            TRY(read_type(scanner, name, &variable));
        else
            return scan_refuse(scanner, variable ? "\"property\" or \"}\"" : "\"type\"");
    }
    if (cuts.count)
        TRY(sketch_set_cuts(scanner->task, variable, cuts));
    return scan_next(scanner);
}

static Status read_row(Scanner *scanner, SketchVariable *variable) {
    StringList states = {0};
    bool padded;
    size_t row;
    ArenaMark mark = arena_mark(scanner->task->arena);
    TRY(read_states(scanner, ")", variable->parents.count == 1, &states, &padded));
    TRY(sketch_find_row(scanner->task, &scanner->sketch, variable, states, &row));
    arena_rewind(scanner->task->arena, mark);
    TRY(scan_numbers(scanner));
    return sketch_set_row(scanner->task, &scanner->sketch, variable, row, scanner->numbers);
}

static Status read_entry(Scanner *scanner, SketchVariable *variable, NumberList *otherwise) {
    scanner->blamed_line = scanner->token_line;
    bool row = scan_at(scanner, "("), table = scan_at(scanner, "table");
    if (scan_at(scanner, "property"))
        return scan_skip_statement(scanner);
    if (!row && !table && !scan_at(scanner, "default"))
        return scan_refuse(scanner, "a row, \"table\", \"default\" or \"}\"");
    TRY(scan_next(scanner));
    if (row)
        return read_row(scanner, variable);
    return table ? scan_table(scanner, variable) : scan_kept_numbers(scanner, otherwise);
}

static Status read_probability(Scanner *scanner) {
    size_t first_line = scanner->blamed_line;
    SketchVariable *variable;
    NumberList otherwise = {0};
    TRY(scan_table_head(scanner, &variable));
    while (!scan_at(scanner, "}"))
        TRY(read_entry(scanner, variable, &otherwise));
    scanner->blamed_line = first_line;
    for (size_t row = 0; otherwise.count && row < variable->rows; row++)
        if (!variable->filled[row])
            TRY(sketch_set_row(scanner->task, &scanner->sketch, variable, row, otherwise));
    TRY(sketch_require_rows(scanner->task, &scanner->sketch, variable));
    return scan_next(scanner);
}

static Status skip_network(Scanner *scanner) {
    while (scanner->kind == TOKEN_WORD || scanner->kind == TOKEN_STRING)
        TRY(scan_next(scanner));
    TRY(scan_expect(scanner, "{"));
    while (scan_at(scanner, "property"))
        TRY(scan_skip_statement(scanner));
    return scan_expect(scanner, "}");
}

static Status read_block(Scanner *scanner) {
    bool variable = scan_at(scanner, "variable"), network = scan_at(scanner, "network");
    if (!variable && !network && !scan_at(scanner, "probability"))
        return scan_refuse(scanner, "\"network\", \"variable\" or \"probability\"");
    TRY(scan_next(scanner));
    if (network)
        return skip_network(scanner);
    return variable ? read_variable(scanner) : read_probability(scanner);
}

Status bif_read(Task *task, Bytes file, Network *network) {
    return scan_file(task, file, DIALECT_BIF, read_block, network);
}
