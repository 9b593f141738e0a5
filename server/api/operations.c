/* Health and metrics. They are answered on the loop, so they work while every worker is busy. */
#include "server/api/frame.h"
#include "server/base/log.h"
#include "server/service/jobs.h"

static Status reply_healthy(Call *call) {
    return call_reply_bytes(call, JSON_TYPE, bytes_of("{\"status\":\"ok\"}\n"));
}

static Status reply_ready(Call *call) {
    service_probe_storage(call->service);
    if (store_figures(call->service->store).failing)
        return FAIL(call->task, STORAGE, "The last write to the database failed.");
    return reply_healthy(call);
}

static Status reply_metrics(Call *call) {
    Service *service = call->service;
    StoreFigures store = store_figures(service->store);
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    const struct {
        const char *name, *type, *help;
        size_t value;
    } figures[] = {
        {"pogd_changes_total", "counter", "Changes made durable.", store.changes},
        {"pogd_commits_total", "counter", "Commits, each of one or more changes.", store.commits},
        {"pogd_dropped_log_lines_total", "counter", "Log lines lost to a slow reader.",
         log_dropped()},
        {"pogd_open_requests", "gauge", "Requests and event streams in progress.",
         http_open_exchanges(call->exchange->http)},
        {"pogd_unfinished_jobs", "gauge", "Jobs queued or running.",
         jobs_unfinished(service->jobs)},
        {"pogd_cache_bytes", "gauge", "Size of the resources in memory.",
         cache_bytes(service->cache)},
        {"pogd_working_bytes", "gauge", "Memory that the calls in progress have been granted.",
         budget_lent(&service->budget)},
        {"process_resident_memory_bytes", "gauge", "Resident memory.", resident},
    };
    Text text = {0};
    TRY(metrics_print(call->task, call->api->metrics, &text));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        TRY(metric_print(call->task, &text, figures[i].name, figures[i].type, figures[i].help,
                         (double)figures[i].value));
    return call_reply_bytes(call, "text/plain; version=0.0.4; charset=utf-8", text_bytes(&text));
}

const Route operation_routes[] = {
    {"GET", "/healthz", .lane = LANE_LOOP, .open = true, .reply = reply_healthy},
    {"GET", "/readyz", .lane = LANE_LOOP, .open = true, .reply = reply_ready},
    {"GET", "/metrics", .lane = LANE_LOOP, .reply = reply_metrics},
    {0},
};
