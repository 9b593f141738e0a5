/* Appending a request's rows, for every route that takes them. */
#pragma once

#include "server/api/call.h"
#include "server/service/dataset_rows.h"

/* What says how to read the body. */
#define ROW_PARAMETERS "charset separator header decimal last_row"

/* For the `write` of a BODY_STREAMED route. The batch's number, or 0 if there were no rows, is left
 * in call->origin->receipt.number. */
Status rows_append(Call *call, const char *dataset, Sequel sequel);
