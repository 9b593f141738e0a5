#include "server/service/cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <xxhash.h>

#include "server/base/clock.h"
#include "server/base/scoped.h"

enum {
    BUCKETS = 1 << 14
};

struct CacheEntry {
    CacheEntry *next; /* in its bucket */
    TAILQ_ENTRY(CacheEntry) idle;
    Cache *cache;
    const Kind *kind;
    void *object; /* NULL while it loads */
    size_t leases, bytes;
    double last_used;
    bool listed; /* false once it is forgotten */
    char id[];
};

struct Cache {
    pthread_mutex_t mutex;
    pthread_cond_t loaded;
    Service *service;
    size_t bytes, byte_limit;
    TAILQ_HEAD(, CacheEntry) idle; /* the entries without a lease, least recently used first */
    CacheEntry *buckets[BUCKETS];
};

/* Whether this thread is freeing a victim, whose leases on others end without being a use. */
static _Thread_local bool evicting;

static CacheEntry **find(Cache *cache, const Kind *kind, const char *id) {
    CacheEntry **link = &cache->buckets[XXH3_64bits(id, strlen(id)) % BUCKETS];
    while (*link && ((*link)->kind != kind || strcmp((*link)->id, id) != 0))
        link = &(*link)->next;
    return link;
}

static CacheEntry *entry_new(Cache *cache, const Kind *kind, const char *id) {
    size_t size = strlen(id) + 1;
    CacheEntry *entry = malloc(sizeof *entry + size);
    if (entry) {
        *entry = (CacheEntry){.cache = cache, .kind = kind, .leases = 1, .listed = true};
        memcpy(entry->id, id, size);
    }
    return entry;
}

/* Never under the mutex: freeing an object can end its leases on others. */
static void entry_free(CacheEntry *entry) {
    if (entry && entry->object)
        entry->kind->free(entry->object);
    free(entry);
}

/* Returns the entry if no lease is left to free it. */
static CacheEntry *unlist(Cache *cache, CacheEntry *entry) {
    if (!entry || !entry->listed)
        return NULL;
    *find(cache, entry->kind, entry->id) = entry->next;
    entry->listed = false;
    cache->bytes -= entry->bytes;
    if (entry->leases)
        return NULL;
    TAILQ_REMOVE(&cache->idle, entry, idle);
    return entry;
}

static CacheEntry *take_victim(Cache *cache, double used_before, const CacheEntry *spared) {
    SCOPED_LOCK(&cache->mutex);
    CacheEntry *oldest = TAILQ_FIRST(&cache->idle);
    if (!oldest || oldest == spared)
        return NULL;
    return cache->bytes > cache->byte_limit || oldest->last_used <= used_before
               ? unlist(cache, oldest)
               : NULL;
}

static void evict(Cache *cache, double used_before, const CacheEntry *spared) {
    evicting = true;
    for (CacheEntry *victim; (victim = take_victim(cache, used_before, spared));)
        entry_free(victim);
    evicting = false;
}

/* Leases the entry, waiting for another thread's load, or lists a new one for the caller to load.
 */
static CacheEntry *claim(Cache *cache, const Kind *kind, const char *id) {
    SCOPED_LOCK(&cache->mutex);
    CacheEntry **link;
    while (*(link = find(cache, kind, id)) && !(*link)->object)
        pthread_cond_wait(&cache->loaded, &cache->mutex);
    if (!*link)
        return *link = entry_new(cache, kind, id);
    if ((*link)->leases++ == 0)
        TAILQ_REMOVE(&cache->idle, *link, idle);
    return *link;
}

static void set_weight(Cache *cache, CacheEntry *entry, size_t object_bytes) {
    if (!entry->listed)
        return;
    cache->bytes -= entry->bytes;
    entry->bytes = sizeof *entry + object_bytes;
    cache->bytes += entry->bytes;
}

static void finish_load(Cache *cache, CacheEntry *entry, void *object) {
    SCOPED_LOCK(&cache->mutex);
    entry->object = object;
    if (object)
        set_weight(cache, entry, entry->kind->bytes(object));
    else
        unlist(cache, entry);
    pthread_cond_broadcast(&cache->loaded);
}

Status cache_lease(Task *task, Cache *cache, const Kind *kind, const char *id, Lease *lease) {
    CacheEntry *entry = claim(cache, kind, id);
    NEED(task, entry);
    Status status = STATUS_OK;
    if (!entry->object) {
        void *object = NULL;
        /* Not the call's own memory, or its fate would depend on what is in the cache. */
        ArenaMeter *meter = arena_meter_swap(NULL);
        status = kind->load(task, cache->service, id, &object);
        arena_meter_swap(meter);
        finish_load(cache, entry, status == STATUS_OK ? object : NULL);
    }
    *lease = (Lease){entry->object, entry};
    if (status != STATUS_OK)
        lease_end(lease);
    return status;
}

void lease_report_bytes(const Lease *lease, size_t bytes) {
    SCOPED_LOCK(&lease->entry->cache->mutex);
    set_weight(lease->entry->cache, lease->entry, bytes);
}

static void become_idle(Cache *cache, CacheEntry *entry) {
    set_weight(cache, entry, entry->kind->bytes(entry->object));
    CacheEntry *younger = evicting ? TAILQ_FIRST(&cache->idle) : NULL;
    while (younger && younger->last_used < entry->last_used)
        younger = TAILQ_NEXT(younger, idle);
    if (younger)
        TAILQ_INSERT_BEFORE(younger, entry, idle);
    else
        TAILQ_INSERT_TAIL(&cache->idle, entry, idle);
}

void lease_end(Lease *lease) {
    CacheEntry *entry = lease->entry;
    *lease = (Lease){0};
    if (!entry)
        return;
    Cache *cache = entry->cache;
    pthread_mutex_lock(&cache->mutex);
    bool last = --entry->leases == 0, listed = entry->listed;
    if (!evicting)
        entry->last_used = clock_seconds();
    if (last && listed)
        become_idle(cache, entry);
    bool crowded = cache->bytes > cache->byte_limit;
    pthread_mutex_unlock(&cache->mutex);
    /* The entry itself is spared, or one larger than the limit would load on every request. */
    if (crowded && !evicting)
        evict(cache, 0, entry);
    if (last && !listed)
        entry_free(entry);
}

void cache_offer(Cache *cache, const Kind *kind, const char *id, void *object) {
    pthread_mutex_lock(&cache->mutex);
    CacheEntry **link = find(cache, kind, id);
    CacheEntry *entry = *link ? NULL : (*link = entry_new(cache, kind, id));
    if (entry)
        entry->object = object;
    pthread_mutex_unlock(&cache->mutex);
    if (entry)
        lease_end(&(Lease){object, entry});
    else
        kind->free(object);
}

void cache_forget(Cache *cache, const Kind *kind, const char *id) {
    pthread_mutex_lock(&cache->mutex);
    CacheEntry *unused = unlist(cache, *find(cache, kind, id));
    pthread_mutex_unlock(&cache->mutex);
    entry_free(unused);
}

void cache_drop_idle(Cache *cache, double idle_seconds) {
    evict(cache, clock_seconds() - idle_seconds, NULL);
}

size_t cache_bytes(Cache *cache) {
    SCOPED_LOCK(&cache->mutex);
    return cache->bytes;
}

Cache *cache_new(Service *service, size_t byte_limit) {
    Cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->mutex, NULL);
    pthread_cond_init(&cache->loaded, NULL);
    cache->service = service;
    cache->byte_limit = byte_limit;
    TAILQ_INIT(&cache->idle);
    return cache;
}

void cache_free(Cache *cache) {
    if (cache)
        evict(cache, __builtin_inf(), NULL);
    free(cache);
}
