/* Networks in the database. */
#pragma once

#include "core/network/network.h"
#include "server/store/db.h"

#define NETWORK_KIND "network"

typedef struct {
    uint32_t variables;
    size_t edges, cells;
    const char *account; /* JSON: where it came from, and its warnings */
} NetworkSummary;

Status network_insert(Task *task, Db *db, const char *id, const Network *network,
                      const char *account);

Status network_select_summary(Task *task, Db *db, int64_t key, NetworkSummary *summary);

/* The network is not compiled. */
Status network_select(Task *task, Db *db, int64_t key, Network *network);
