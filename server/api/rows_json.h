/* Rows from JSON, one at a time from a stream. A number keeps the digits that it was sent with. */
#pragma once

#include "core/format/window.h"
#include "core/table/upload.h"
#include "server/api/call.h"

/* An array of rows, or any number of rows one after another (NDJSON). */
Status rows_read_json(Call *call, Window *window, Upload *upload);

/* The same, or {"variables", "rows"}. Declared variables become columns, and `*variables` is their
 * array, valid by its schema, or NULL. */
Status rows_read_json_dataset(Call *call, Window *window, Upload *upload, json_t **variables);
