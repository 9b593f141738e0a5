/* A whole dataset from JSON. */
#pragma once

#include "server/api/call.h"
#include "server/api/rows_json.h"

/* As rows_json_all, or {"variables", "rows"}. Declared variables become columns, and `*variables`
 * is their array, valid by its schema, or NULL. */
Status dataset_json_read(Call *call, RowsJson *rows, json_t **variables);
