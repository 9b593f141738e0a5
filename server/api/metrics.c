#include "server/api/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const double bounds[] = {0.001, 0.01, 0.1, 1, 10, 100};

typedef struct {
    _Atomic uint64_t by_class[6]; /* 2xx, 4xx, ... */
    _Atomic uint64_t by_duration[COUNT_OF(bounds) + 1];
    _Atomic uint64_t microseconds;
} Series;

struct Metrics {
    size_t route_count;
    Series series[]; /* the last is for requests that match no route */
};

Metrics *metrics_new(void) {
    size_t count = 0;
    while (routes_at(count))
        count++;
    Metrics *metrics = calloc(1, sizeof *metrics + (count + 1) * sizeof(Series));
    if (metrics)
        metrics->route_count = count;
    return metrics;
}

void metrics_record(Metrics *metrics, const Match *match, unsigned http_status, double seconds) {
    Series *series = &metrics->series[match->route ? match->number : metrics->route_count];
    size_t bucket = 0;
    while (bucket < COUNT_OF(bounds) && seconds > bounds[bucket])
        bucket++;
    series->by_class[http_status / 100]++;
    series->by_duration[bucket]++;
    series->microseconds += (uint64_t)(seconds * 1e6);
}

static Status print_header(Task *task, Text *text, const char *name, const char *type,
                           const char *help) {
    return text_printf(task, text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

Status metric_print(Task *task, Text *text, const char *name, const char *type, const char *help,
                    double value) {
    TRY(print_header(task, text, name, type, help));
    return text_printf(task, text, "%s %.15g\n", name, value);
}

#define REQUESTS "pogd_requests_total"
#define DURATION "pogd_request_duration_seconds"

static Status print_counts(Task *task, Text *text, const char *labels, Series *series) {
    for (unsigned i = 0; i < COUNT_OF(series->by_class); i++)
        if (series->by_class[i])
            TRY(text_printf(task, text, REQUESTS "{%s,status=\"%uxx\"} %" PRIu64 "\n", labels, i,
                            atomic_load(&series->by_class[i])));
    return STATUS_OK;
}

static Status print_durations(Task *task, Text *text, const char *labels, Series *series) {
    uint64_t total = 0;
    size_t start = text->count;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        TRY(text_printf(task, text, DURATION "_bucket{%s,le=\"%g\"} %" PRIu64 "\n", labels,
                        bounds[i], total += series->by_duration[i]));
    total += series->by_duration[COUNT_OF(bounds)];
    if (total == 0) {
        text->count = start;
        return STATUS_OK;
    }
    TRY(text_printf(task, text, DURATION "_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", labels, total));
    TRY(text_printf(task, text, DURATION "_count{%s} %" PRIu64 "\n", labels, total));
    return text_printf(task, text, DURATION "_sum{%s} %.6f\n", labels,
                       (double)series->microseconds / 1e6);
}

static Status print_routes(Task *task, Metrics *metrics, Text *text,
                           Status (*print)(Task *, Text *, const char *, Series *)) {
    for (size_t i = 0; i <= metrics->route_count; i++) {
        const Route *route = routes_at(i);
        char labels[128];
        snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"", route ? route->method : "any",
                 route ? route->path : "none");
        TRY(print(task, text, labels, &metrics->series[i]));
    }
    return STATUS_OK;
}

Status metrics_print(Task *task, Metrics *metrics, Text *text) {
    TRY(print_header(task, text, REQUESTS, "counter", "Requests answered."));
    TRY(print_routes(task, metrics, text, print_counts));
    TRY(print_header(task, text, DURATION, "histogram", "From a request's head to its reply."));
    return print_routes(task, metrics, text, print_durations);
}
