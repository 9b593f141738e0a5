#include "core/format/network_file.h"
#include "core/format/scan_table.h"
#include "core/table/number.h"

typedef struct {
    StringList states;
    NumberList cuts;
} Attributes;

/* Passes a name and its equals sign. */
static Status open_attribute(Scanner *scanner) {
    scanner->blamed_line = scanner->token_line;
    if (scanner->kind != TOKEN_WORD)
        return scan_refuse(scanner, "an attribute or \"}\"");
    TRY(scan_next(scanner));
    return scan_expect(scanner, "=");
}

static Status skip_attribute(Scanner *scanner) {
    TRY(open_attribute(scanner));
    return scan_skip_statement(scanner);
}

/* Also reads the ends of Hugin's intervals, which may be infinite and so are kept as words. */
static Status read_states(Scanner *scanner, StringList *states) {
    TRY(scan_expect(scanner, "("));
    states->count = 0;
    while (!scan_at(scanner, ")")) {
        scan_widen_interval(scanner);
        TRY(scan_state(scanner, states));
    }
    TRY(scan_next(scanner));
    return scan_expect(scanner, ";");
}

/* Hugin leaves the labels of numbered and interval nodes empty. An interval's inner ends are cuts.
 */
static Status label_by_values(Task *task, StringList values, Attributes *attributes) {
    StringList *states = &attributes->states;
    bool intervals = values.count == states->count + 1;
    if (!states->count || *states->items[0] || (!intervals && values.count != states->count))
        return STATUS_OK;
    for (size_t i = 0; i < states->count; i++) {
        Text label = {0};
        Number cut;
        TRY(text_printf(task, &label, "%s%s%s", values.items[i], intervals ? " to " : "",
                        intervals ? values.items[i + 1] : ""));
        states->items[i] = label.items;
        if (intervals && i && number_parse(bytes_of(values.items[i]), &cut))
            PUSH(task, &attributes->cuts, cut.value);
    }
    return STATUS_OK;
}

static Status read_node(Scanner *scanner) {
    size_t first_line = scanner->blamed_line;
    const char *name;
    Attributes attributes = {0};
    StringList values = {0};
    TRY(scan_label(scanner, &name));
    TRY(scan_expect(scanner, "{"));
    while (!scan_at(scanner, "}")) {
        bool states = scan_at(scanner, "states"), cuts = scan_at(scanner, "pogd_cuts");
        bool numbered = scan_at(scanner, "state_values");
        TRY(open_attribute(scanner));
        TRY(states     ? read_states(scanner, &attributes.states)
            : numbered ? read_states(scanner, &values)
            : cuts     ? scan_kept_numbers(scanner, &attributes.cuts)
                       : scan_skip_statement(scanner));
    }
    scanner->blamed_line = first_line;
    SketchVariable *variable;
    TRY(label_by_values(scanner->task, values, &attributes));
    TRY(sketch_add_variable(scanner->task, &scanner->sketch, name, attributes.states, &variable));
    if (attributes.cuts.count)
        TRY(sketch_set_cuts(scanner->task, variable, attributes.cuts));
    return scan_next(scanner);
}

/* In Hugin, an experience of 0 or less means that none is kept. */
static Status read_experience(Scanner *scanner, SketchVariable *variable) {
    NumberList experience;
    TRY(scan_kept_numbers(scanner, &experience));
    for (size_t i = 0; i < experience.count; i++)
        if (experience.items[i] <= 0)
            return STATUS_OK;
    return sketch_set_experience(scanner->task, variable, experience);
}

static Status read_potential(Scanner *scanner) {
    size_t first_line = scanner->blamed_line;
    SketchVariable *variable;
    TRY(scan_table_head(scanner, &variable));
    while (!scan_at(scanner, "}")) {
        bool data = scan_at(scanner, "data"), experience = scan_at(scanner, "experience");
        TRY(open_attribute(scanner));
        TRY(data         ? scan_table(scanner, variable)
            : experience ? read_experience(scanner, variable)
                         : scan_skip_statement(scanner));
    }
    scanner->blamed_line = first_line;
    if (!variable->filled[0])
        return FAIL(scanner->task, INVALID,
                    "The potential of \"%s\" has no \"data\". Save the file with its tables.",
                    variable->name);
    return scan_next(scanner);
}

static Status read_declaration(Scanner *scanner) {
    static const char *const others[] = {"continuous", "decision", "utility",
                                         "function",   "instance", "temporal"};
    scanner->blamed_line = scanner->token_line;
    TRY(scan_optional(scanner, "discrete"));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (scan_at(scanner, others[i]))
            return FAIL(scanner->task, INVALID,
                        "This is a %s node, and pogd has discrete chance nodes only.", others[i]);
    bool node = scan_at(scanner, "node");
    if (!node && !scan_at(scanner, "potential"))
        return scan_refuse(scanner, "\"net\", \"node\" or \"potential\"");
    TRY(scan_next(scanner));
    return node ? read_node(scanner) : read_potential(scanner);
}

static Status at_attribute(const Scanner *scanner, bool *found) {
    Scanner ahead = *scanner;
    TRY(scan_next(&ahead));
    *found = scan_at(&ahead, "=");
    return STATUS_OK;
}

/* A class holds the declarations among its attributes. */
static Status read_block(Scanner *scanner) {
    bool class = scan_at(scanner, "class");
    if (!class && !scan_at(scanner, "net"))
        return read_declaration(scanner);
    TRY(scan_next(scanner));
    if (class)
        TRY(scan_next(scanner));
    TRY(scan_expect(scanner, "{"));
    while (!scan_at(scanner, "}")) {
        bool attribute = true;
        if (class)
            TRY(at_attribute(scanner, &attribute));
        TRY(attribute ? skip_attribute(scanner) : read_declaration(scanner));
    }
    return scan_next(scanner);
}

Status net_read(Task *task, Bytes file, Network *network) {
    return scan_file(task, file, DIALECT_NET, read_block, network);
}
