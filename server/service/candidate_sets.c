#include "server/service/candidate_sets.h"

#include <stdlib.h>

static Status read_set(Task *task, Service *service, const char *id, StoredCandidates *stored) {
    SCOPED_READ read = {0};
    Resource resource;
    CandidateSetRecord record;
    TRY(store_read(task, service->store, &read));
    TRY(resource_select(task, read.db, CANDIDATE_SET_KIND, id, &resource));
    TRY(candidate_set_select(task, read.db, resource.key, true, &record));
    stored->key = resource.key;
    stored->transient = record.transient;
    Task keep = task_using(task, &stored->arena);
    return candidates_unpack(&keep, record.packed, &stored->set);
}

static void free_set(void *object) {
    StoredCandidates *stored = object;
    arena_free(&stored->arena);
    free(stored);
}

static Status load_set(Task *task, Service *service, const char *id, void **object) {
    StoredCandidates *stored = calloc(1, sizeof *stored);
    NEED(task, stored);
    Status status = read_set(task, service, id, stored);
    if (status == STATUS_OK)
        *object = stored;
    else
        free_set(stored);
    return status;
}

static size_t set_bytes(const void *object) {
    const StoredCandidates *stored = object;
    return sizeof *stored + stored->arena.bytes;
}

const Kind candidate_set_kind = {CANDIDATE_SET_KIND, load_set, free_set, set_bytes};

static Status require_stored(Task *task, Service *service, const char *id) {
    SCOPED_READ read = {0};
    Resource resource;
    TRY(store_read(task, service->store, &read));
    return resource_select(task, read.db, CANDIDATE_SET_KIND, id, &resource);
}

Status candidate_set_lease(Task *task, Service *service, const char *id, Lease *lease,
                           const StoredCandidates **stored) {
    TRY(cache_lease(task, service->cache, &candidate_set_kind, id, lease));
    *stored = lease->object;
    /* The database deletes a transient set by itself, and the cache does not hear of it. */
    Status status = (*stored)->transient ? require_stored(task, service, id) : STATUS_OK;
    if (status == STATUS_NOT_FOUND)
        cache_forget(service->cache, &candidate_set_kind, id);
    if (status != STATUS_OK)
        lease_end(lease);
    return status;
}

CandidateSetRecord candidate_set_summary(const CandidateSet *set, bool transient) {
    return (CandidateSetRecord){
        .count = set->count,
        .nodes = set->nodes.count,
        .classes = set->class_count,
        .disputed_pairs = set->pair_count,
        .sampled = set->sampled,
        .transient = transient,
    };
}

Status candidate_set_record(Task *task, const CandidateSet *set, bool transient,
                            CandidateSetRecord *record) {
    Text packed = {0};
    TRY(candidates_pack(task, set, &packed));
    *record = candidate_set_summary(set, transient);
    record->packed = text_bytes(&packed);
    return STATUS_OK;
}

typedef struct {
    Service *service;
    const char *id;
    CandidateSetRecord record;
} Creation;

static Status write_set(Task *task, Db *db, void *context) {
    const Creation *creation = context;
    int64_t key;
    return candidate_set_insert(task, db, creation->id, &creation->record, &key);
}

/* A transient set that had this id may still be in memory. */
static void publish_set(void *context) {
    const Creation *creation = context;
    cache_forget(creation->service->cache, &candidate_set_kind, creation->id);
}

Status candidate_set_create(Task *task, Service *service, const char *id, const CandidateSet *set,
                            Origin *origin) {
    Creation creation = {service, id};
    TRY(candidate_set_record(task, set, false, &creation.record));
    return store_commit(task, service->store, &(Change){write_set, publish_set, &creation, origin});
}
