/* Counts of requests, in Prometheus's text format. Any thread may call. */
#pragma once

#include "server/api/routes.h"

typedef struct Metrics Metrics;

/* Freed with free(). NULL on failure. */
Metrics *metrics_new(void);
void metrics_record(Metrics *metrics, const Match *match, unsigned http_status, double seconds);
Status metrics_print(Task *task, Metrics *metrics, Text *text);

/* A metric without labels. */
Status metric_print(Task *task, Text *text, const char *name, const char *type, const char *help,
                    double value);
