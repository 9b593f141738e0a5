/* Rows from JSON, one at a time from a stream. A number keeps the digits that it was sent with. */
#pragma once

#include "core/table/upload.h"
#include "server/api/json_cursor.h"

typedef struct RowMember RowMember;

/* It lives in the arena of the task that reads. */
typedef struct {
    JsonCursor cursor;
    Upload *upload;
    LIST(RowMember) members; /* one that stands for a row's start, and then by column */
    size_t attempt;          /* counts the times that a row was begun */
} RowsJson;

Status rows_json_open(Task *task, Window *window, Upload *upload, RowsJson *reader);

/* Adds a column, unless there is one of this name. */
Status rows_json_column(RowsJson *reader, Bytes name, uint32_t *column);

/* The array of rows that starts here. */
Status rows_json_array(RowsJson *reader);

/* All that is left: an array of rows, or any number of rows one after another (NDJSON). */
Status rows_json_all(RowsJson *reader);
