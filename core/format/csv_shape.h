/* Finding the table in a CSV file: its separator, and the header below any title lines. */
#pragma once

#include "core/format/csv.h"

typedef struct {
    char separator;     /* 0: find it */
    size_t header_line; /* 0: find it */
    size_t width;       /* how many fields the first rows have, if they all agree; else 0 */
    bool row_names;     /* each row starts with a field that the header lacks, as R writes it */
    bool index;         /* the first column has values or a quoted name, even an empty one */
} CsvShape;

/* Looks at the first records in the window, and leaves them unread. */
Status csv_shape_find(Task *task, Window *window, CsvShape *shape);
