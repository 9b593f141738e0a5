/* The rows of one request on their way into a dataset, whatever format they came in. */
#pragma once

#include "core/table/sheet.h"

enum {
    UPLOAD_MAX_NAME = 1024 /* bytes */
};

typedef LIST(const char *) Notes; /* sentences for the user */

__attribute__((format(printf, 3, 4))) Status notes_add(Task *task, Notes *notes, const char *format,
                                                       ...);

/* From this row on, rows and the numbers of their places rise together. */
typedef struct {
    size_t row, number;
} Place;

/* Where each row stood in the request. */
typedef struct {
    const char *unit; /* "Line" or "Row" */
    LIST(Place) list;
} Places;

/* Puts the row's place in front of the task's error. Without places, it is a stored row. */
void places_blame(Task *task, const Places *places, size_t row);

/* A short raw field that was met before, and its code. */
typedef struct {
    uint64_t words[2];
    uint32_t column, code;
} RecentField;

/* Most fields are found here, and are never unquoted, trimmed or checked again. */
typedef struct {
    RecentField *fields; /* NULL for the first few rows */
    size_t mask;
} Recent;

/* The sheet owns its memory. The rest lives in the arena of the task that reads. */
typedef struct {
    Sheet sheet;
    Interner names; /* the columns', in the form by which they compare */
    Places places;
    Notes notes;
    bool has_header; /* so a column that it lacks was forgotten, and is not just empty */
    Recent recent;
    size_t charged; /* of the sheet's bytes, to the meter of the thread that reads */
} Upload;

void upload_free(Upload *upload);
#define SCOPED_UPLOAD __attribute__((cleanup(upload_free))) Upload

/* The column of this name, which is added if it is new. The index of a data frame has no name. */
Status upload_column(Task *task, Upload *upload, Bytes name, uint32_t *column, bool *is_new);

/* Makes room for a row that stood at this place. Set each of its cells, then raise sheet.rows. */
Status upload_begin_row(Task *task, Upload *upload, size_t place);

/* Where a raw field would be remembered, with `wanted` as it would stand there, or NULL if it is
 * too long. The 16 bytes from the field's start must be readable. */
static inline RecentField *recent_place(Recent recent, uint32_t column, Bytes field,
                                        RecentField *wanted) {
    static const uint8_t ones[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                     255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t masks[2], words[2];
    if (field.size > sizeof masks || !recent.fields)
        return NULL;
    memcpy(masks, ones + sizeof masks - field.size, sizeof masks);
    memcpy(words, field.data, sizeof words);
    *wanted = (RecentField){{words[0] & masks[0], words[1] & masks[1]},
                            column * 32 + (uint32_t)field.size};
    uint64_t hash = (wanted->words[0] + (wanted->words[1] + wanted->column) * 0x94D049BB133111EB) *
                    0x9E3779B97F4A7C15;
    return &recent.fields[hash >> 46 & recent.mask];
}

/* Whether the field is remembered, and then its code. */
static inline bool recent_find(Recent recent, uint32_t column, Bytes field, uint32_t *code) {
    RecentField wanted;
    const RecentField *place = recent_place(recent, column, field, &wanted);
    if (!place)
        return false;
    *code = place->code;
    return ((place->words[0] ^ wanted.words[0]) | (place->words[1] ^ wanted.words[1]) |
            (place->column ^ wanted.column)) == 0;
}

/* Sets a cell of the row that was begun, to the value of a raw field that was not remembered. */
Status upload_put(Task *task, Upload *upload, uint32_t column, Bytes field, Bytes value);
