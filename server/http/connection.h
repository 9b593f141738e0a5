/* What http.c, which runs the server, shares with connection.c, which follows each request. */
#pragma once

#include <microhttpd.h>

#include "server/http/http.h"
#include "server/http/pace.h"

struct Http {
    struct MHD_Daemon *daemon;
    HttpHandler handler;
    unsigned port;
    uv_poll_t sockets;
    uv_async_t waker;
    uv_check_t runner;
    uv_timer_t next_run, sweeper;
    bool due; /* libmicrohttpd has something to do */
    LIST_HEAD(, Exchange) exchanges;
    size_t exchange_count;
    Paces paces;
    double stop_by; /* 0 while serving */
    _Atomic int64_t buffered;
    size_t buffer_limit;

    pthread_mutex_t mutex;
    Exchange *woken;
};

enum MHD_Result connection_advance(void *context, struct MHD_Connection *connection,
                                   const char *path, const char *method, const char *version,
                                   const char *upload, size_t *upload_size, void **state);
void connection_complete(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason);
void connection_resume(Exchange *exchange);

/* Cuts the connection, and stops and unblocks whatever works on the exchange. */
void connection_abandon(Exchange *exchange);

/* Notices that a client has left, and keeps a quiet event stream alive. */
void connection_tend(Exchange *exchange, double now);
