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
    size_t least, most; /* fields in a row */
    bool marked;        /* the last row so far has "" for its first or second cell */
} Import;

/* Skips what lies above the header, and makes its columns. */
Status import_header(Task *task, Import *import);

/* Whether the present record has no value, and is no row. */
bool import_is_blank(const Import *import);

/* Adds the present record. An error names its line. */
Status import_row(Task *task, Import *import);

/* Reads on after a row, on all the task's threads, for as long as each line is one sound row. It
 * leaves anything else unread, so errors and notes are those of reading row by row. */
Status import_blocks(Task *task, Import *import);
