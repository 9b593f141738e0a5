#include "server/service/networks.h"

#include <stdlib.h>

#include "core/network/elimination.h"

static void stored_free(void *object) {
    StoredNetwork *stored = object;
    if (stored)
        arena_free(&stored->arena);
    free(stored);
}

static Status stored_new(Task *task, const Network *network, const char *account,
                         StoredNetwork **result) {
    StoredNetwork *stored = calloc(1, sizeof *stored);
    NEED(task, stored);
    Task keep = task_using(task, &stored->arena);
    Status status = network_copy(&keep, network, &stored->network);
    if (status == STATUS_OK)
        status = string_copy(&keep, bytes_of(account), &stored->account);
    if (status == STATUS_OK)
        *result = stored;
    else
        stored_free(stored);
    return status;
}

static Status read_network(Task *task, Service *service, const char *id, Network *network,
                           NetworkSummary *summary) {
    SCOPED_READ read = {0};
    Resource resource;
    TRY(store_read(task, service->store, &read));
    TRY(resource_select(task, read.db, NETWORK_KIND, id, &resource));
    TRY(network_select_summary(task, read.db, resource.key, summary));
    return network_select(task, read.db, resource.key, network);
}

static Status stored_load(Task *task, Service *service, const char *id, void **object) {
    Network network;
    NetworkSummary summary;
    StoredNetwork *stored;
    TRY(read_network(task, service, id, &network, &summary));
    TRY(network_compile(task, &network));
    TRY(stored_new(task, &network, summary.account, &stored));
    *object = stored;
    return STATUS_OK;
}

static size_t stored_bytes(const void *object) {
    const StoredNetwork *stored = object;
    return sizeof *stored + stored->arena.bytes;
}

const Kind network_kind = {NETWORK_KIND, stored_load, stored_free, stored_bytes};

typedef struct {
    Service *service;
    const char *id;
    StoredNetwork *stored; /* NULL once the cache has it */
} Creation;

static Status write_network(Task *task, Db *db, void *context) {
    const Creation *creation = context;
    return network_insert(task, db, creation->id, &creation->stored->network,
                          creation->stored->account);
}

static void publish_network(void *context) {
    Creation *creation = context;
    cache_offer(creation->service->cache, &network_kind, creation->id, creation->stored);
    creation->stored = NULL;
}

Status network_create(Task *task, Service *service, const char *id, const Network *network,
                      const char *account, Origin *origin) {
    Creation creation = {service, id};
    TRY(stored_new(task, network, account, &creation.stored));
    Status status = store_commit(task, service->store,
                                 &(Change){write_network, publish_network, &creation, origin});
    stored_free(creation.stored);
    return status;
}

Status network_lease(Task *task, Service *service, const char *id, Lease *lease,
                     const StoredNetwork **stored) {
    TRY(cache_lease(task, service->cache, &network_kind, id, lease));
    *stored = lease->object;
    return STATUS_OK;
}

Status network_graph(Task *task, Service *service, const char *id, Graph *graph) {
    SCOPED_LEASE lease = {0};
    const StoredNetwork *stored;
    TRY(network_lease(task, service, id, &lease, &stored));
    TRY(network_dag(task, &stored->network, graph));
    return names_copy(task, stored->network.names, &graph->names);
}
