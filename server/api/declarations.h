/* What a request says about columns, in its query and in "variables". */
#pragma once

#include "core/table/table.h"
#include "server/api/call.h"

#define DECLARATION_PARAMETERS "missing case key weight interventions use ignore category"

/* One treatment for each column of a new dataset, and the one that they started from. `variables`
 * may be NULL. */
Status declarations_read(Call *call, json_t *variables, const Upload *upload,
                         Treatment **treatments, Treatment *usual);

/* A TreatmentEditor whose context is the body of a PATCH. */
Status declarations_patch(Task *task, const Table *table, Treatment *treatments, void *body);
