/* Reading the rows in a request's body, whatever their format. */
#pragma once

#include "server/api/call.h"
#include "server/service/dataset_rows.h"

static inline void delivery_free(Delivery *delivery) {
    upload_free(&delivery->upload);
}

#define SCOPED_DELIVERY __attribute__((cleanup(delivery_free))) Delivery

/* What the query leaves unsaid is `inherited`. With `variables`, the body may be a whole dataset,
 * and that is set to what it declares, or to NULL. */
Status delivery_read(Call *call, Dialect inherited, json_t **variables, Delivery *delivery);

/* One of the words, as its index. Leaves `*choice` alone if the parameter is absent. */
Status call_choice_parameter(Call *call, const char *name, Words words, unsigned *choice);

/* The notes of both lists, as a JSON array. */
json_t *notes_json(const Notes *first, const Notes *second);
