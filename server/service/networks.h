/* Stored networks. One never changes, so any threads may use it while they hold its lease. */
#pragma once

#include "core/network/network.h"
#include "server/service/service.h"
#include "server/store/networks.h"

extern const Kind network_kind;

typedef struct {
    Arena arena;
    Network network;     /* compiled */
    const char *account; /* JSON: where it came from, and its warnings */
} StoredNetwork;

/* Stores a compiled network, and keeps a copy in memory. */
Status network_create(Task *task, Service *service, const char *id, const Network *network,
                      const char *account, Origin *origin);

/* NOT_FOUND if there is none. */
Status network_lease(Task *task, Service *service, const char *id, Lease *lease,
                     const StoredNetwork **stored);

/* A copy of its DAG, names included. */
Status network_graph(Task *task, Service *service, const char *id, Graph *graph);
