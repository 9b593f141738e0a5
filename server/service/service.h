/* What the services share. Their functions run on worker threads and may wait. */
#pragma once

#include "server/base/budget.h"
#include "server/base/pool.h"
#include "server/service/cache.h"
#include "server/store/resources.h"
#include "server/store/store.h"

typedef struct Jobs Jobs;

struct Service {
    Store *store;
    Cache *cache;
    Jobs *jobs;
    Team *team, *soloist; /* all threads, and the caller alone */
    Task model;           /* the settings that every task starts from */
    Budget budget;
    Pool *background;
    Control stopping; /* of background work */
    void (*listener)(void *context, const char *kind, const char *id);
    void *listener_context;
};

/* `task` becomes the model. Its memory limit also bounds the cache, and the budget. */
Status service_new(Task *task, const char *path, unsigned threads, Service **service);

/* Ends jobs and background work, and waits for them. */
void service_stop(Service *service);
void service_free(Service *service);

/* The model, with all threads. */
Task service_task(const Service *service, Arena *arena, Error *error, Control *control);

/* Tells the event streams that a resource has changed. Call it once the change can be read. */
void service_announce(Service *service, const Kind *kind, const char *id);

/* Runs `run` soon on the background thread, with a task of its own that is stopped at shutdown.
 * A failure is logged. `run` owns `context`, unless this returns false. */
bool service_run_later(Service *service, Status (*run)(Task *task, void *context), void *context);

/* Drops what has expired from memory and from the database, in the background. */
void service_tidy(Service *service);

/* While writes are failing, tries one in the background, so that recovery is noticed. */
void service_probe_storage(Service *service);

typedef struct {
    char text[LIMIT_ID_LENGTH + 1];
} Id;

Id id_random(void);

/* Deletes a resource that nothing uses, erases it from the file, and announces it. */
Status service_delete(Task *task, Service *service, const Kind *kind, const char *id,
                      Origin *origin);
