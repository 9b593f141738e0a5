/* Resources in memory, by kind and id. One is loaded on first use, stays while it is leased, and
 * leaves when it has been idle for long or memory is short. Any thread but the loop may call.
 *
 * A write holds a lease from before its commit until after its publication, so no load can fall
 * between the two and miss it. */
#pragma once

#include "core/base/task.h"

typedef struct Service Service;
typedef struct Cache Cache;
typedef struct CacheEntry CacheEntry;

typedef struct {
    const char *name; /* as in store/resources.h */

    /* Builds the object, in memory of its own, or fails (STATUS_NOT_FOUND if there is none). It
     * may lease other kinds, and keep those leases until it is freed. */
    Status (*load)(Task *task, Service *service, const char *id, void **object);
    void (*free)(void *object);

    /* Asked after the load and when the last lease ends, while no other thread can reach the
     * object. */
    size_t (*bytes)(const void *object);
} Kind;

typedef struct {
    void *object;
    CacheEntry *entry;
} Lease;

/* `SCOPED_LEASE lease = {0};` ends with its block. Ending an empty lease does nothing. */
Status cache_lease(Task *task, Cache *cache, const Kind *kind, const char *id, Lease *lease);
void lease_end(Lease *lease);
#define SCOPED_LEASE __attribute__((cleanup(lease_end))) Lease

/* For an object that grows while another keeps a lease on it, so that `bytes` is not asked. */
void lease_report_bytes(const Lease *lease, size_t bytes);

/* Saves the first load of a new resource. Call it from Change.publish. It takes the object, and
 * may free it at once. */
void cache_offer(Cache *cache, const Kind *kind, const char *id, void *object);

/* The next lease loads anew. Present leases keep the old object until they end. */
void cache_forget(Cache *cache, const Kind *kind, const char *id);

void cache_drop_idle(Cache *cache, double idle_seconds);

/* Never waits for long, so the loop may call it. */
size_t cache_bytes(Cache *cache);

Cache *cache_new(Service *service, size_t byte_limit);
void cache_free(Cache *cache);
