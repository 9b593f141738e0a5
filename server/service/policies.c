#include "server/service/policies.h"

#include <math.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/store/policies.h"

/* The database holds the plans and not the problem, so the first to lease this makes the policy. */
typedef struct {
    pthread_mutex_t lock;
    Policy *policy;
    Arena arena;
    Id id;
    Bytes plans;
} Entry;

static void digest_walk(crypto_generichash_state *state, const PolicyRequest *request) {
    for (size_t i = 0; i < request->walk_count; i++) {
        const WalkPair *pair = &request->walk[i];
        double numbers[] = {pair->information, pair->cost, pair->links ? 2 : pair->shared};
        crypto_generichash_update(state, (const uint8_t *)numbers, sizeof numbers);
    }
}

Id policies_digest(const PolicyRequest *request) {
    const PolicyProblem *problem = &request->problem;
    size_t count = problem->holds.candidates, pairs = problem->holds.pairs;
    double settings[] = {POLICY_REVISION,  (double)count,  (double)pairs,        problem->loss.kind,
                         problem->sources, problem->order, problem->reliability, request->walks};
    crypto_generichash_state state;
    uint8_t digest[16];
    crypto_generichash_init(&state, NULL, 0, sizeof digest);
    crypto_generichash_update(&state, (const uint8_t *)settings, sizeof settings);
    crypto_generichash_update(&state, (const uint8_t *)problem->costs, pairs * sizeof(double));
    crypto_generichash_update(&state, problem->holds.links, pairs * count);
    if (problem->loss.kind == LOSS_MATRIX)
        crypto_generichash_update(&state, (const uint8_t *)problem->loss.matrix,
                                  count * count * sizeof(double));
    digest_walk(&state, request);
    crypto_generichash_final(&state, digest, sizeof digest);
    Id id;
    sodium_bin2hex(id.text, sizeof id.text, digest, sizeof digest);
    return id;
}

static Status read_plans(Task *task, Service *service, const char *digest, Id *id, Bytes *plans) {
    SCOPED_READ read = {0};
    int64_t key;
    const char *name;
    PolicyRecord record;
    TRY(store_read(task, service->store, &read));
    TRY(policy_find(task, read.db, digest, &key, &name));
    snprintf(id->text, sizeof id->text, "%s", name);
    TRY(policy_select(task, read.db, key, &record));
    plans->size = record.plans.size;
    return string_copy(task, record.plans, &plans->data);
}

static void free_entry(void *object) {
    Entry *entry = object;
    pthread_mutex_destroy(&entry->lock);
    policy_free(entry->policy);
    arena_free(&entry->arena);
    free(entry);
}

static Status load_entry(Task *task, Service *service, const char *digest, void **object) {
    Entry *entry = malloc(sizeof *entry);
    NEED(task, entry);
    *entry = (Entry){PTHREAD_MUTEX_INITIALIZER};
    Task keep = task_using(task, &entry->arena);
    Status status = read_plans(&keep, service, digest, &entry->id, &entry->plans);
    if (status == STATUS_OK)
        *object = entry;
    else
        free_entry(entry);
    return status;
}

static size_t entry_bytes(const void *object) {
    const Entry *entry = object;
    return sizeof *entry + entry->arena.bytes + (entry->policy ? policy_size(entry->policy) : 0);
}

const Kind policy_kind = {POLICY_KIND, load_entry, free_entry, entry_bytes};

static Status complete_entry(Task *task, Entry *entry, const PolicyProblem *problem,
                             Policy **policy) {
    Status status = STATUS_OK;
    pthread_mutex_lock(&entry->lock);
    if (!entry->policy && (status = policy_new(task, problem, &entry->policy)) == STATUS_OK)
        policy_unpack(entry->policy, entry->plans);
    *policy = entry->policy;
    pthread_mutex_unlock(&entry->lock);
    return status;
}

typedef struct {
    Service *service;
    PolicyRecord record;
    const char *name;
    Origin *origin;
    const char *evicted;
} Saving;

static Status write_policy(Task *task, Db *db, void *context) {
    Saving *saving = context;
    const char *id;
    TRY(policy_upsert(task, db, saving->name, &saving->record, &id));
    if (saving->origin)
        snprintf(saving->origin->receipt.id, sizeof saving->origin->receipt.id, "%s", id);
    return policies_evict(task, db, POLICIES_MAX, &saving->evicted);
}

static void publish_policy(void *context) {
    const Saving *saving = context;
    cache_forget(saving->service->cache, &policy_kind, saving->record.digest);
    if (saving->evicted)
        cache_forget(saving->service->cache, &policy_kind, saving->evicted);
}

static Status save(Task *task, Saving *saving) {
    return store_commit(task, saving->service->store,
                        &(Change){write_policy, publish_policy, saving, saving->origin});
}

static PolicyRecord summarise(const PolicyRequest *request, const Id *digest) {
    const PolicyProblem *problem = &request->problem;
    PolicyRecord record = {
        .digest = digest->text,
        .walks = request->walks,
        .plans = bytes_of(""),
        .candidates = problem->holds.candidates,
        .pairs = problem->holds.pairs,
        .loss = problem->loss.kind,
        .cheapest = problem->holds.pairs ? problem->costs[0] : 0,
        .reliability = problem->reliability,
        .sources = problem->sources,
        .order = problem->order,
    };
    for (uint32_t pair = 0; pair < record.pairs; pair++) {
        record.cheapest = fmin(record.cheapest, problem->costs[pair]);
        record.dearest = fmax(record.dearest, problem->costs[pair]);
    }
    return record;
}

/* Adds `count` situations to the record's plans. */
static Status extend_plans(Task *task, const PolicyProblem *problem, const Situation *start,
                           uint32_t count, PolicyRecord *record) {
    Policy *policy;
    Text packed = {0};
    TRY(policy_new(task, problem, &policy));
    policy_unpack(policy, record->plans);
    Status status = policy_prepare(task, policy, start, count);
    if (status == STATUS_OK)
        status = policy_pack(task, policy, &packed);
    record->prepared = policy_prepared(policy);
    record->plans = text_bytes(&packed);
    policy_free(policy);
    return status;
}

Status policies_acquire(Task *task, Service *service, const PolicyProblem *problem,
                        const Situation *start, HeldPolicy *held) {
    TRY(policy_check(task, problem));
    PolicyRequest request = {*problem};
    Id digest = policies_digest(&request);
    *held = (HeldPolicy){.cached = true};
    Status status;
    /* Only a deletion between the commit and the lease makes this go round again. */
    while ((status = cache_lease(task, service->cache, &policy_kind, digest.text, &held->lease)) ==
           STATUS_NOT_FOUND) {
        Saving saving = {service, summarise(&request, &digest)};
        held->cached = false;
        TRY(extend_plans(task, problem, start, 1, &saving.record));
        TRY(save(task, &saving));
    }
    TRY(status);
    held->id = ((const Entry *)held->lease.object)->id;
    status = complete_entry(task, held->lease.object, problem, &held->policy);
    if (status != STATUS_OK)
        lease_end(&held->lease);
    return status;
}

/* Fewer of a larger problem, so that solving ahead takes a few tens of milliseconds. */
static uint32_t situations_ahead(const Holds *holds) {
    uint32_t count = 120000 / (holds->candidates * holds->pairs + 1);
    return count < 4 ? 4 : count > 64 ? 64 : count;
}

Status policies_find_walk(Task *task, Service *service, const PolicyRequest *request, bool keep,
                          HeldPolicy *held) {
    Id digest = policies_digest(request);
    Saving saving = {service, summarise(request, &digest)};
    *held = (HeldPolicy){.id = digest};
    Status found = read_plans(task, service, digest.text, &held->id, &saving.record.plans);
    held->cached = found == STATUS_OK;
    if (found != STATUS_NOT_FOUND)
        return found;
    return keep ? save(task, &saving) : STATUS_OK;
}

Status policies_solve_ahead(Task *task, Service *service, const PolicyRequest *request,
                            const char *name, Origin *origin) {
    const PolicyProblem *problem = &request->problem;
    Id digest = policies_digest(request), id;
    Saving saving = {service, summarise(request, &digest), name, origin};
    Status found = read_plans(task, service, digest.text, &id, &saving.record.plans);
    if (found != STATUS_OK && found != STATUS_NOT_FOUND)
        return found;
    if (!request->walks)
        TRY(extend_plans(task, problem, &request->situation, situations_ahead(&problem->holds),
                         &saving.record));
    origin->receipt.number = found == STATUS_OK;
    return save(task, &saving);
}

/* Memory knows a policy by its digest, which a chosen id is not. */
Status policies_delete(Task *task, Service *service, const char *id, Origin *origin) {
    Resource resource;
    PolicyRecord record;
    SCOPED_READ read = {0};
    TRY(store_read(task, service->store, &read));
    TRY(resource_select(task, read.db, POLICY_KIND, id, &resource));
    TRY(policy_select(task, read.db, resource.key, &record));
    read_end(&read);
    TRY(service_delete(task, service, &policy_kind, id, origin));
    cache_forget(service->cache, &policy_kind, record.digest);
    return STATUS_OK;
}
