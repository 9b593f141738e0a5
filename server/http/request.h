/* The head of a request, copied so that any thread may read it. */
#pragma once

#include "core/base/text.h"

typedef struct {
    const char *name, *value;
} Field;

typedef LIST(Field) FieldList;

/* Paths and queries are still percent-encoded, so that a slash inside a segment stays there. */
typedef struct {
    const char *method, *path;
    FieldList headers, parameters;
} Request;

/* By name in any letter case. NULL if absent. */
Field *fields_find(const FieldList *fields, const char *name);
const char *request_header(const Request *request, const char *name);

/* Decodes percent escapes into a copy. A NUL or invalid UTF-8 is STATUS_MALFORMED. */
Status url_decode(Task *task, Bytes encoded, const char **decoded);
