/* Networks from and to JSON. */
#pragma once

#include "server/api/call.h"
#include "server/service/networks.h"

/* Reads a body that is valid by "networks.json#/$defs/import". The network is compiled. */
Status network_read(Call *call, const json_t *body, Network *network);

/* Answers with the whole resource, which can be posted again as it is. */
Status network_reply(Call *call, const StoredNetwork *stored);
