/* Splits a stream of CSV into records, with any line ends. Fields stay raw until csv_value is asked
 * for one, so a reader that has seen a field before can skip that work.
 *
 *     CsvReader reader = {.separator = ','};
 *     TRY(window_open(task, &reader.window, source));
 *     TRY(csv_next(task, &reader)); */
#pragma once

#include "core/format/window.h"

enum {
    CSV_MAX_FIELDS = 1 << 16
};

typedef struct {
    Window window;
    char separator;
    LIST(Bytes) fields;     /* of the present record, until the next */
    size_t line, last_line; /* where it starts and ends, from 1 */
    Text scratch;
} CsvReader;

/* Moves to the next record. An empty line has one empty field, and the end has none. O(its size).
 */
Status csv_next(Task *task, CsvReader *reader);

/* A field without its quotes, outer spaces and formula guard, checked to be UTF-8. It lasts until
 * the next call. An error does not name the line. */
Status csv_value(Task *task, CsvReader *reader, Bytes field, Bytes *value);

/* As csv_value, but spaces inside the quotes stay. */
Status csv_exact_value(Task *task, CsvReader *reader, Bytes field, Bytes *value);

/* Whether the field's value is empty. */
bool csv_field_is_blank(Bytes field);
