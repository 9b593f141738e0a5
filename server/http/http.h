/* libmicrohttpd, driven by a libuv loop. Call from the loop's thread, unless noted. */
#pragma once

#include <uv.h>

#include "server/http/exchange.h"

/* Called on the loop, so none of them may wait. */
typedef struct {
    /* The head has arrived. It may answer at once, or set how the body is to be taken. */
    void (*begin)(void *context, Exchange *exchange);
    /* The body can be read. Not called for an exchange that `begin` answered. */
    void (*ready)(void *context, Exchange *exchange);
    /* Some ten times a second while it is open. It may answer. */
    void (*tend)(void *context, Exchange *exchange, double now);
    /* The connection is done with it. */
    void (*end)(void *context, Exchange *exchange);
    void *context;
} HttpHandler;

typedef struct {
    const struct sockaddr *address;
    const char *certificate, *key; /* PEM text, or NULL for plain HTTP */
    unsigned silent_seconds;       /* after which a client that should be active is dropped */
    size_t memory_limit;
    HttpHandler handler;
} HttpOptions;

/* On failure, `*result` may still need http_free. */
Status http_start(Task *task, uv_loop_t *loop, const HttpOptions *options, Http **result);
unsigned http_port(const Http *http);
size_t http_open_exchanges(const Http *http);

/* Stops listening, stops all work, lets the replies go out for a moment, and closes its handles,
 * which ends the loop. */
void http_stop(Http *http);

/* After the loop and all workers have ended. */
void http_free(Http *http);

/* From any thread, with the exchange's mutex held: the loop should look at it again. */
void http_wake(Exchange *exchange);

/* From any thread. False once the bodies in memory pass their limit. */
bool http_count_buffered(Http *http, int64_t bytes);
size_t http_buffer_limit(const Http *http);
