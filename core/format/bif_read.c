#include "core/format/network_file.h"
#include "core/format/scan_table.h"

static Status find_comma_before(const Scanner *scanner, const char *close, bool *found) {
    Scanner ahead = *scanner;
    while (ahead.kind != TOKEN_END && !scan_at(&ahead, close) && !scan_at(&ahead, ","))
        TRY(scan_next(&ahead));
    *found = scan_at(&ahead, ",");
    return STATUS_OK;
}

/* Reads up to and including `close`. With commas in the list, or where a `single` state is
 * expected, a state may be several words. */
static Status read_states(Scanner *scanner, const char *close, bool single, StringList *states) {
    bool phrases = single;
    if (!single)
        TRY(find_comma_before(scanner, close, &phrases));
    while (!scan_at(scanner, close)) {
        if (phrases)
            TRY(scan_widen(scanner, close));
        TRY(scan_state(scanner, states));
    }
    return scan_next(scanner);
}

static Status read_type(Scanner *scanner, const char *name, SketchVariable **variable) {
    const char *declared;
    StringList states = {0};
    TRY(scan_next(scanner));
    if (!scan_at(scanner, "discrete"))
        return scan_refuse(scanner, "\"discrete\", the only type that pogd has,");
    TRY(scan_next(scanner));
    TRY(scan_expect(scanner, "["));
    TRY(scan_label(scanner, &declared));
    TRY(scan_expect(scanner, "]"));
    TRY(scan_optional(scanner, "="));
    TRY(scan_expect(scanner, "{"));
    TRY(read_states(scanner, "}", strcmp(declared, "1") == 0, &states));
    Text listed = {0};
    TRY(text_printf(scanner->task, &listed, "%zu", states.count));
    if (strcmp(declared, listed.items) != 0)
        return FAIL(scanner->task, INVALID, "\"%s\" is said to have %s states, but lists %s.", name,
                    declared, listed.items);
    TRY(sketch_add_variable(scanner->task, &scanner->sketch, name, states, variable));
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
    size_t first_word = scanner->text.size;
    TRY(scan_widen(scanner, "{"));
    scanner->phrased_names |= scanner->text.size > first_word;
    TRY(scan_label(scanner, &name));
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
    size_t row;
    ArenaMark mark = arena_mark(scanner->task->arena);
    TRY(read_states(scanner, ")", variable->parents.count == 1, &states));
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
