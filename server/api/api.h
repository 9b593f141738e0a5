/* The daemon's face: takes exchanges from the HTTP server and answers them through the routes.
 * These functions belong to the loop's thread. */
#pragma once

#include "server/api/feeds.h"
#include "server/api/keys.h"
#include "server/api/metrics.h"
#include "server/api/schema.h"
#include "server/http/access.h"
#include "server/http/http.h"

typedef struct Api {
    Service *service;
    const Access *access;
    Schemas *schemas;
    Pool *lanes[LANE_LOOP];
    Feeds *feeds;
    Metrics *metrics;
    Keys keys;
    uint64_t next_request;
} Api;

/* On failure `*result` may still need api_free. */
Status api_new(Task *task, Service *service, const Access *access, Api **result);
HttpHandler api_handler(Api *api);

/* Waits for all calls and event streams. The service must outlive it, and be stopped between this
 * and api_free, since its jobs are calls too. */
void api_drain(Api *api);
void api_free(Api *api);
