/* jansson, with its memory in the call's arena. So nothing is ever released (no json_decref) and
 * no value may outlive its call or be built on another thread. A failed allocation is remembered
 * and fails the reply, so building needs no checks. */
#pragma once

#include <jansson.h>
#include <setjmp.h>

#include "core/base/text.h"

/* A number, or null where it is not finite. */
json_t *json_double(double value);
json_t *json_doubles(const double *values, size_t count);
json_t *json_count(uint64_t count);
json_t *json_strings(const char *const *strings, size_t count);

/* A member of an object, or `otherwise` (NULL, false) if it has none. */
const char *json_member_string(const json_t *object, const char *key);
double json_member_number(const json_t *object, const char *key, double otherwise);
int64_t json_member_integer(const json_t *object, const char *key, int64_t otherwise);
bool json_member_true(const json_t *object, const char *key);

/* A fault is STATUS_MALFORMED with its line and column. Duplicate keys are a fault. */
Status json_parse(Task *task, Bytes bytes, json_t **value);

/* The same with more of jansson's flags, where a fault in the text leaves `*value` NULL and is the
 * caller's to report. */
Status json_parse_with(Task *task, Bytes bytes, size_t flags, json_t **value, json_error_t *fault);

/* Appends compact JSON, with 15 significant digits. */
Status json_print(Task *task, const json_t *value, Text *text);

/* Fails if any allocation of JSON in this call has. */
Status json_check_memory(Task *task);

/* Frees the values made since the mark, for loops over many rows or cases. */
ArenaMark json_mark(void);
void json_rewind(ArenaMark mark);

/* For the frame: where this thread's values go until the scope is closed. Scopes nest. */
typedef struct JsonScope {
    struct JsonScope *outer;
    Arena arena;
    jmp_buf *escape; /* while jansson is parsing */
    bool failed;
} JsonScope;

void json_use_scopes(void);
void json_scope_open(JsonScope *scope);
void json_scope_close(JsonScope *scope);
