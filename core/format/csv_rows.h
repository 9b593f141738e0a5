/* Reading a table from CSV. */
#pragma once

#include "core/format/csv_shape.h"
#include "core/table/upload.h"

/* Reads the rest of the window into an empty upload, and completes the shape, in which the
 * separator and the header's line may be given. A last row that looks like totals or a note is
 * INVALID unless `keep_last`. O(bytes), with no more than a few rows held as text. */
Status csv_read_rows(Task *task, Window *window, CsvShape *shape, bool keep_last, Upload *upload);
