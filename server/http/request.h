/* The head of a request, copied so that any thread may read it. */
#pragma once

#include "core/base/text.h"

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

typedef struct {
    const char *name, *value;
} Field;

typedef LIST(Field) FieldList;

/* Paths and queries are still percent-encoded, so that a slash inside a segment stays there. */
typedef struct {
    const char *method, *path;
    FieldList headers, parameters;
    const char *host;  /* that it is addressed to; NULL only in HTTP/1.0, or after a fault */
    const char *fault; /* how it breaks HTTP's rules, so that the connection must end; or NULL */
    bool is_http_1_0;
} Request;

/* By name in any letter case. NULL if absent. */
Field *fields_find(const FieldList *fields, const char *name);
const char *request_header(const Request *request, const char *name);

/* Its Content-Length, or 0. */
uint64_t request_length(const Request *request);

/* Without the spaces and tabs at its ends. */
Bytes field_trim(Bytes text);

/* Decodes percent escapes into a copy. A NUL or invalid UTF-8 is STATUS_MALFORMED. */
Status url_decode(Task *task, Bytes encoded, const char **decoded);
