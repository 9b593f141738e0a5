/* The numbers and probability tables of BIF and NET files. */
#pragma once

#include "core/format/scanner.h"

/* Reads numbers into scanner->numbers, up to and including a semicolon. Commas and brackets mean
 * nothing, and the numbers may stand in a string. */
Status scan_numbers(Scanner *scanner);

/* As scan_numbers, into a list of their own. */
Status scan_kept_numbers(Scanner *scanner, NumberList *numbers);

/* Reads `( child | parent parent )` and the brace after it, and starts the child's table. */
Status scan_table_head(Scanner *scanner, SketchVariable **variable);

/* Reads a whole table's numbers and sets its rows. The variable's own state runs slowest in BIF,
 * and fastest in NET. */
Status scan_table(Scanner *scanner, SketchVariable *variable);
