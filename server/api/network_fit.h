/* The request to fit a network to a dataset. */
#pragma once

#include "core/network/fit.h"
#include "server/api/call.h"

/* Fits what a body that is valid by "networks.json#/$defs/fit" asks for. It describes the fit in
 * the object `source`, and appends to the array `warnings`. */
Status network_fit_request(Call *call, Network *network, json_t *source, json_t *warnings);

/* How EM went. */
json_t *fit_report_json(const FitReport *report);
