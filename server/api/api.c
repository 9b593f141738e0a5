#include "server/api/api.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

#include "server/api/visit.h"
#include "server/base/clock.h"

static void on_begin(void *context, Exchange *exchange) {
    Api *api = context;
    Visit *visit = arena_take(&exchange->arena, 1, sizeof *visit);
    if (!visit) {
        exchange_end(exchange, REPLY_BROKEN);
        return;
    }
    *visit = (Visit){.api = api, .exchange = exchange, .began = clock_seconds()};
    snprintf(visit->id, sizeof visit->id, "%016" PRIx64, api->next_request++);
    exchange->context = visit;
    Error error;
    Status status = visit_admit(&(Task){.arena = &exchange->arena, .error = &error}, visit);
    if (status != STATUS_OK)
        visit_refuse(visit, status, &error);
}

static void on_ready(void *context, Exchange *exchange) {
    (void)context;
    visit_start(exchange->context);
}

static void on_tend(void *context, Exchange *exchange, double now) {
    (void)context;
    if (exchange->context)
        visit_tend(exchange->context, now);
}

static void on_end(void *context, Exchange *exchange) {
    const Visit *visit = exchange->context;
    if (visit && visit->match.route && visit->match.route->events)
        feeds_unsubscribe(((Api *)context)->feeds, exchange);
}

HttpHandler api_handler(Api *api) {
    return (HttpHandler){on_begin, on_ready, on_tend, on_end, api};
}

Status api_new(Task *task, Service *service, const Access *access, Api **result) {
    Api *api = *result = malloc(sizeof *api);
    NEED(task, api);
    *api = (Api){service, access, .keys = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}};
    randombytes_buf(&api->next_request, sizeof api->next_request);
    TRY(schemas_load(task, &api->schemas));
    NEED(task, api->metrics = metrics_new());
    NEED(task, api->feeds = feeds_new(api));
    for (Lane lane = 0; lane < LANE_LOOP; lane++)
        NEED(task, api->lanes[lane] = pool_new(lane_options[lane]));
    service->listener = feeds_announce;
    service->listener_context = api->feeds;
    return STATUS_OK;
}

void api_drain(Api *api) {
    for (Lane lane = 0; lane < LANE_LOOP; lane++)
        pool_drain(api->lanes[lane]);
    feeds_drain(api->feeds);
}

void api_free(Api *api) {
    if (!api)
        return;
    api->service->listener = NULL;
    for (Lane lane = 0; lane < LANE_LOOP; lane++)
        pool_free(api->lanes[lane]);
    feeds_free(api->feeds);
    free(api->metrics);
    schemas_free(api->schemas);
    free(api);
}
