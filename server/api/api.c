#include "server/api/api.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

#include "server/api/admission.h"
#include "server/base/clock.h"

/* Quick threads mostly wait for a commit, and the more that wait, the more share it. */
static const PoolOptions lane_options[LANE_LOOP] = {
    [LANE_QUICK] = {.threads = 128, .queue_limit = LIMIT_CONNECTIONS},
    [LANE_SLOW] = {.threads = 16, .queue_limit = LIMIT_QUEUED_WORK, .yields = true},
    [LANE_TRANSFER] = {.threads = 64, .queue_limit = LIMIT_QUEUED_WORK, .yields = true},
};

static void take_turn(void *context) {
    Visit *visit = context;
    if (atomic_exchange(&visit->waiting, false))
        visit_serve(visit);
    else
        exchange_release(visit->exchange);
}

static void on_begin(void *context, Exchange *exchange) {
    Api *api = context;
    Visit *visit = arena_take(&exchange->arena, 1, sizeof *visit);
    if (!visit) {
        exchange_end(exchange, REPLY_BROKEN);
        return;
    }
    *visit = (Visit){{take_turn, visit}, api, exchange, .began = clock_seconds()};
    snprintf(visit->id, sizeof visit->id, "%016" PRIx64, api->next_request++);
    exchange->context = visit;
    Error error;
    Status status = visit_admit(&(Task){.arena = &exchange->arena, .error = &error}, visit);
    if (status != STATUS_OK)
        visit_refuse(visit, status, &error);
}

static Lane lane_of(const Visit *visit) {
    const Route *route = visit->match.route;
    const Exchange *exchange = visit->exchange;
    if (call_is_job(&(Call){.route = route, .request = &exchange->request}))
        return LANE_QUICK;
    if (route->body != BODY_STREAMED || route->lane == LANE_SLOW)
        return route->lane;
    /* One row must not queue behind uploads, nor an upload hold a quick thread. */
    return exchange->body_ended ? LANE_QUICK : LANE_TRANSFER;
}

static void turn_away(Visit *visit, Status status, const Error *error) {
    if (atomic_exchange(&visit->waiting, false))
        visit_refuse(visit, status, error);
}

void visit_submit(Visit *visit, Lane lane) {
    visit->lane = lane;
    exchange_share(visit->exchange);
    visit->waiting = true;
    if (lane == LANE_LOOP) {
        take_turn(visit);
    } else if (!pool_submit(visit->api->lanes[lane], &visit->work)) {
        Error error;
        error_set(&error, "The limit of %zu waiting requests is reached. Try again later.",
                  lane_options[lane].queue_limit);
        turn_away(visit, STATUS_BUSY, &error);
        exchange_release(visit->exchange);
    }
}

static void on_ready(void *context, Exchange *exchange) {
    (void)context;
    Visit *visit = exchange->context;
    if (visit->time_limit > 0)
        visit->deadline = clock_seconds() + visit->time_limit;
    visit_submit(visit, lane_of(visit));
}

static void on_tend(void *context, Exchange *exchange, double now) {
    (void)context;
    Visit *visit = exchange->context;
    if (!visit || visit->deadline == 0 || now < visit->deadline || !visit->waiting)
        return;
    Error error;
    error_set(&error, "The work passed its time_limit while it waited behind other long calls.");
    turn_away(visit, STATUS_TIME_LIMIT, &error);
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
