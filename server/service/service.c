#include "server/service/service.h"

#include <sodium.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/team.h"
#include "server/base/log.h"
#include "server/service/jobs.h"
#include "server/store/receipts.h"

static Status start(Task *task, Service *service, const char *path, unsigned threads) {
    service->model = *task;
    service->model.arena = NULL;
    service->model.error = NULL;
    budget_init(&service->budget, task->memory_limit);
    TRY(store_open(task, path, &service->store));
    NEED(task, service->cache = cache_new(service, task->memory_limit));
    NEED(task, service->team = team_new(threads, thread_yield_priority));
    NEED(task, service->soloist = team_new(1, NULL));
    NEED(task, service->jobs = jobs_new(service, threads < 2 ? 2 : threads));
    NEED(task, service->background = pool_new((PoolOptions){1, SIZE_MAX, .yields = true}));
    return STATUS_OK;
}

Status service_new(Task *task, const char *path, unsigned threads, Service **service) {
    NEED(task, *service = calloc(1, sizeof **service));
    Status status = start(task, *service, path, threads);
    if (status != STATUS_OK) {
        service_free(*service);
        *service = NULL;
    }
    return status;
}

void service_stop(Service *service) {
    atomic_store(&service->stopping.stop, STATUS_UNAVAILABLE);
    jobs_stop(service->jobs);
    pool_drain(service->background);
}

void service_free(Service *service) {
    if (!service)
        return;
    service_stop(service);
    pool_free(service->background);
    jobs_free(service->jobs);
    cache_free(service->cache);
    team_free(service->team);
    team_free(service->soloist);
    store_close(service->store);
    free(service);
}

Task service_task(const Service *service, Arena *arena, Error *error, Control *control) {
    Task task = task_using(&service->model, arena);
    task.error = error;
    task.team = service->team;
    task.control = control;
    return task;
}

void service_announce(Service *service, const Kind *kind, const char *id) {
    if (service->listener)
        service->listener(service->listener_context, kind->name, id);
}

typedef struct {
    Work work;
    Service *service;
    Status (*run)(Task *task, void *context);
    void *context;
} Errand;

static void run_errand(void *context) {
    Errand *errand = context;
    Arena arena = {0};
    Error error;
    Task task = service_task(errand->service, &arena, &error, &errand->service->stopping);
    Account account; /* never refused: an errand cannot start again, and only one runs at a time */
    account_open(&account, &errand->service->budget, NULL, NULL);
    Status status = errand->run(&task, errand->context);
    if (status != STATUS_OK && status != STATUS_UNAVAILABLE && status != STATUS_NOT_FOUND)
        log_event("warning", "background work failed", "\"code\":\"%s\"", status_name(status));
    arena_free(&arena);
    account_close(&account);
    free(errand);
}

bool service_run_later(Service *service, Status (*run)(Task *task, void *context), void *context) {
    Errand *errand = malloc(sizeof *errand);
    if (!errand)
        return false;
    *errand = (Errand){{run_errand, errand}, service, run, context};
    if (pool_submit(service->background, &errand->work))
        return true;
    free(errand);
    return false;
}

static Status delete_expired(Task *task, Db *db, void *context) {
    (void)context;
    int64_t moment = time(NULL) - LIMIT_KEPT_SECONDS;
    TRY(receipts_delete_before(task, db, moment));
    return jobs_delete_before(task, db, moment);
}

static Status tidy(Task *task, void *context) {
    Service *service = context;
    cache_drop_idle(service->cache, LIMIT_IDLE_SECONDS);
    return store_commit(task, service->store, &(Change){.write = delete_expired});
}

void service_tidy(Service *service) {
    service_run_later(service, tidy, service);
}

static Status probe(Task *task, void *context) {
    return store_commit(task, ((Service *)context)->store, &(Change){0});
}

void service_probe_storage(Service *service) {
    if (store_figures(service->store).failing && pool_queued(service->background) == 0)
        service_run_later(service, probe, service);
}

Id id_random(void) {
    Id id;
    unsigned char bytes[8];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(id.text, sizeof id.text, bytes, sizeof bytes);
    return id;
}

typedef struct {
    Service *service;
    const Kind *kind;
    const char *id;
} Deletion;

static Status write_deletion(Task *task, Db *db, void *context) {
    const Deletion *deletion = context;
    return resource_delete(task, db, deletion->kind->name, deletion->id);
}

static void publish_deletion(void *context) {
    const Deletion *deletion = context;
    cache_forget(deletion->service->cache, deletion->kind, deletion->id);
    service_announce(deletion->service, deletion->kind, deletion->id);
}

Status service_delete(Task *task, Service *service, const Kind *kind, const char *id,
                      Origin *origin) {
    Deletion deletion = {service, kind, id};
    Change change = {write_deletion, publish_deletion, &deletion, origin, .erases = true};
    return store_commit(task, service->store, &change);
}
