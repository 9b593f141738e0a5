/* Requests are checked against the same JSON Schemas that openapi.yaml publishes, so the two cannot
 * drift apart. Only the keywords that schema/ uses for requests are known here, and
 * any other fails each request that reaches it. */
#pragma once

#include "server/api/json.h"

typedef struct Schemas Schemas;

/* Compiles the embedded schemas. After that any thread may use them. */
Status schemas_load(Task *task, Schemas **schemas);
void schemas_free(Schemas *schemas);

/* Checks a value by the schema at `reference` and fills in its defaults. An error names the
 * field by its path, such as candidates[2].prior. */
Status schemas_validate(Task *task, const Schemas *schemas, const char *reference, json_t *value);
