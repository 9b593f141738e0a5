/* What the files that read a CSV into an upload share. */
#pragma once

#include "core/format/csv_shape.h"
#include "core/table/upload.h"

#define NO_COLUMN UINT32_MAX

typedef struct {
    CsvReader reader;
    const CsvShape *shape;
    Upload *upload;
    LIST(uint32_t) columns; /* by field; a field without a name has none */
    size_t header_width;
    size_t least, most;     /* fields in a row */
    size_t blank_lines;     /* that could have been meant as rows */
    size_t swallowing_line; /* of the first row whose quotes seem to hold other rows, or 0 */
    bool marked;            /* the last row so far has "" for its first or second cell */
} Import;

/* Skips what lies above the header, and makes its columns. */
Status import_header(Task *task, Import *import);

/* Whether the present record has no value, and is no row. */
bool import_is_blank(const Import *import);
