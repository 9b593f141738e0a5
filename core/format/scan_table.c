#include "core/format/scan_table.h"

#include <math.h>
#include <stdlib.h>

/* number_parse is not for this: it takes 00.5 for a code, and some tools write 60 digits. */
static Status add_number(Scanner *scanner, Bytes word) {
    char copy[128], *end;
    if (word.size >= sizeof copy)
        return scan_refuse(scanner, "a number");
    *(char *)mempcpy(copy, word.data, word.size) = '\0';
    double value = strtod(copy, &end);
    if (end != copy + word.size || !isfinite(value))
        return scan_refuse(scanner, "a number");
    if (scanner->numbers.count == NETWORK_MAX_CELLS)
        return FAIL(scanner->task, LIMIT, "The table passes the limit of %d cells.",
                    NETWORK_MAX_CELLS);
    PUSH(scanner->task, &scanner->numbers, value);
    return STATUS_OK;
}

static Status add_numbers(Scanner *scanner, Bytes text) {
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && !scan_is_space(text.data[end]))
            end++;
        if (end > start)
            TRY(add_number(scanner, (Bytes){text.data + start, end - start}));
    }
    return STATUS_OK;
}

Status scan_numbers(Scanner *scanner) {
    scanner->numbers.count = 0;
    while (!scan_at(scanner, ";")) {
        bool bracket = scan_at(scanner, "(") || scan_at(scanner, ")");
        if (scanner->kind == TOKEN_WORD || scanner->kind == TOKEN_STRING)
            TRY(add_numbers(scanner, scanner->text));
        else if (!scan_at(scanner, ",") && !(bracket && scanner->dialect == DIALECT_NET))
            return scan_refuse(scanner, "a number or \";\"");
        TRY(scan_next(scanner));
    }
    return scan_next(scanner);
}

Status scan_kept_numbers(Scanner *scanner, NumberList *numbers) {
    scanner->numbers = (NumberList){0};
    TRY(scan_numbers(scanner));
    *numbers = scanner->numbers;
    scanner->numbers = (NumberList){0};
    return STATUS_OK;
}

static Status scan_family_member(Scanner *scanner, const char **name) {
    if (scanner->phrased_names)
        TRY(scan_widen(scanner, "|)"));
    return scan_label(scanner, name);
}

Status scan_table_head(Scanner *scanner, SketchVariable **variable) {
    const char *name, *parent;
    StringList parents = {0};
    TRY(scan_expect(scanner, "("));
    TRY(scan_family_member(scanner, &name));
    TRY(scan_optional(scanner, "|"));
    while (!scan_at(scanner, ")") && parents.count <= NETWORK_MAX_PARENTS) {
        TRY(scan_family_member(scanner, &parent));
        PUSH(scanner->task, &parents, parent);
        TRY(scan_optional(scanner, ","));
    }
    TRY(sketch_add_table(scanner->task, &scanner->sketch, name, parents, variable));
    TRY(scan_expect(scanner, ")"));
    return scan_expect(scanner, "{");
}

Status scan_table(Scanner *scanner, SketchVariable *variable) {
    size_t states = variable->states.count, rows = variable->rows;
    TRY(scan_numbers(scanner));
    if (scanner->numbers.count != states * rows)
        return FAIL(scanner->task, INVALID, "The table of \"%s\" has %zu numbers, and needs %zu.",
                    variable->name, scanner->numbers.count, states * rows);
    for (size_t row = 0; row < rows; row++) {
        double cells[VIEW_MAX_STATES];
        for (size_t state = 0; state < states; state++)
            cells[state] =
                scanner->numbers.items[scanner->dialect == DIALECT_BIF ? state * rows + row
                                                                       : row * states + state];
        TRY(sketch_set_row(scanner->task, &scanner->sketch, variable, row,
                           (NumberList){cells, states}));
    }
    return STATUS_OK;
}
