/* A JSON Schema as plain structs, so that checking a value looks nothing up but its members. */
#pragma once

#include "server/api/json.h"

/* A rule's `types` has a bit for each. An integer is also a number. */
#define SCHEMA_TYPES "object", "array", "string", "number", "integer", "boolean", "null"
enum {
    TYPE_OBJECT = 1,
    TYPE_ARRAY = 2,
    TYPE_STRING = 4,
    TYPE_NUMBER = 8,
    TYPE_INTEGER = 16,
    TYPE_BOOLEAN = 32,
    TYPE_NULL = 64,
    TYPE_ANY = 127,
};

typedef struct Rule Rule;

typedef struct {
    const char *name;
    const Rule *rule;
} Property;

typedef LIST(Property) Properties;

typedef struct {
    double least, most; /* infinite where there is no bound */
} Range;

struct Rule {
    unsigned types;        /* that it could accept, given its target and branches too */
    const char *unchecked; /* a keyword that only the schemas of replies may have */
    const Rule *target;    /* of $ref */
    const Rule **branches;
    size_t branch_count;
    const json_t *choices, *preset, *required;
    Range closed, open, length, count;
    const Rule *items, *others; /* NULL allows anything */
    Properties properties;
};

/* Compiles each definition of the embedded schemas, under a name such as "jobs.json#/$defs/job".
 * The rules point into JSON of the current scope. */
Status rules_compile(Task *task, Properties *definitions);

/* NULL if there is none of that name. O(count). */
const Rule *rules_find(const Properties *properties, const char *name);
