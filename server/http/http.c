#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "server/base/limits.h"
#include "server/base/scoped.h"
#include "server/http/connection.h"

enum {
    CONNECTION_BYTES = 64 << 10, /* more slows small requests, and less slows uploads */
    RUNS_A_TURN = 8,
    SWEEP_MILLISECONDS = 100,
    GRACE_SECONDS = 5,
};

void http_wake(Exchange *exchange) {
    Http *http = exchange->http;
    if (exchange->closed)
        return;
    pthread_mutex_lock(&http->mutex);
    if (!exchange->woken) {
        exchange_share(exchange);
        exchange->woken = true;
        exchange->next_woken = http->woken;
        http->woken = exchange;
    }
    pthread_mutex_unlock(&http->mutex);
    uv_async_send(&http->waker);
}

static Exchange *take_woken(Http *http) {
    SCOPED_LOCK(&http->mutex);
    Exchange *exchange = http->woken;
    if (exchange) {
        http->woken = exchange->next_woken;
        exchange->woken = false;
    }
    return exchange;
}

static void on_wake(uv_async_t *waker) {
    for (Exchange *exchange; (exchange = take_woken(waker->data));) {
        connection_resume(exchange);
        exchange_release(exchange);
    }
}

static void on_sockets(uv_poll_t *sockets, int status, int events) {
    (void)status, (void)events;
    ((Http *)sockets->data)->due = true;
}

static void run(Http *http);

static void on_next_run(uv_timer_t *timer) {
    run(timer->data);
}

/* Whether it wants another run, and how soon. One run sends at most a chunk to each connection, so
 * a few follow each other before the loop goes round. */
static bool run_daemon(Http *http, MHD_UNSIGNED_LONG_LONG *milliseconds) {
    for (int runs = 1;; runs++) {
        MHD_run(http->daemon);
        if (MHD_get_timeout(http->daemon, milliseconds) == MHD_NO)
            return false;
        if (*milliseconds > 0 || runs == RUNS_A_TURN)
            return true;
    }
}

static void run(Http *http) {
    http->due = false;
    MHD_UNSIGNED_LONG_LONG milliseconds;
    if (!run_daemon(http, &milliseconds)) {
        uv_timer_stop(&http->next_run);
    } else if (milliseconds > 0) {
        uv_timer_start(&http->next_run, on_next_run, milliseconds, 0);
    } else {
        /* Not a timer of 0, which libuv would run again before it looks at any socket. */
        http->due = true;
        uv_async_send(&http->waker);
    }
}

/* Resuming a connection wakes nothing, so the work is done at the end of the loop's turn. */
static void on_turn(uv_check_t *runner) {
    Http *http = runner->data;
    if (http->due)
        run(http);
}

static void close_handles(Http *http) {
    uv_close((uv_handle_t *)&http->sockets, NULL);
    uv_close((uv_handle_t *)&http->waker, NULL);
    uv_close((uv_handle_t *)&http->runner, NULL);
    uv_close((uv_handle_t *)&http->next_run, NULL);
    uv_close((uv_handle_t *)&http->sweeper, NULL);
}

static void finish(Http *http) {
    /* libmicrohttpd aborts if it is stopped with a connection suspended. */
    for (Exchange *exchange = LIST_FIRST(&http->exchanges); exchange;
         exchange = LIST_NEXT(exchange, open))
        connection_abandon(exchange);
    close_handles(http);
    MHD_run(http->daemon);
    MHD_stop_daemon(http->daemon);
    on_wake(&http->waker);
}

static void on_sweep(uv_timer_t *sweeper) {
    Http *http = sweeper->data;
    double now = clock_seconds();
    if (http->stop_by > 0 && (LIST_EMPTY(&http->exchanges) || now > http->stop_by)) {
        finish(http);
        return;
    }
    for (Exchange *exchange = LIST_FIRST(&http->exchanges); exchange;
         exchange = LIST_NEXT(exchange, open))
        connection_tend(exchange, now);
    paces_enforce(&http->paces, now);
    /* Even if nothing is due: once at its limit of connections, libmicrohttpd listens again only
     * in the run after some have closed, and asks for no such run. */
    run(http);
}

static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    (void)context, (void)connection;
    return strlen(text);
}

/* The socket is made here, since libmicrohttpd does not say why it could not listen. */
static Status listen_at(Task *task, const struct sockaddr *address, int *listener, unsigned *port) {
    struct sockaddr_in6 bound = {0}; /* IPv4's port lies at the same place */
    socklen_t size = address->sa_family == AF_INET6 ? sizeof bound : sizeof(struct sockaddr_in);
    *listener = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (*listener < 0 ||
        setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(*listener, address, size) != 0 || listen(*listener, SOMAXCONN) != 0 ||
        getsockname(*listener, (struct sockaddr *)&bound, &size) != 0)
        return FAIL(task, UNAVAILABLE, "Cannot listen there: %s. Choose another --listen.",
                    strerror(errno));
    *port = ntohs(bound.sin6_port);
    return STATUS_OK;
}

static Status start_daemon(Task *task, Http *http, const HttpOptions *options) {
    int listener;
    TRY(listen_at(task, options->address, &listener, &http->port));
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)options->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END}};
    /* clang-format off */
    http->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (options->key ? MHD_USE_TLS : 0), 0, NULL, NULL,
        connection_advance, http,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, connection_complete, http,
        MHD_OPTION_NOTIFY_CONNECTION, paces_notify, &http->paces,
        MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)LIMIT_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, options->silent_seconds,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_ARRAY, options->key ? tls : &tls[COUNT_OF(tls) - 1],
        MHD_OPTION_END);
    /* clang-format on */
    if (http->daemon)
        return STATUS_OK;
    return FAIL(task, UNAVAILABLE, "Cannot start the HTTP server.%s",
                options->key ? " The certificate and its key must be PEM, and must match." : "");
}

Status http_start(Task *task, uv_loop_t *loop, const HttpOptions *options, Http **result) {
    Http *http = *result = malloc(sizeof *http);
    NEED(task, http);
    *http = (Http){.handler = options->handler, .mutex = PTHREAD_MUTEX_INITIALIZER};
    http->paces.period = 2.0 * options->silent_seconds;
    http->buffer_limit = MIN(MAX(options->memory_limit, LIMIT_BODIES_LEAST), LIMIT_BODIES_MOST);
    TRY(start_daemon(task, http, options));
    int epoll = MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    if (uv_poll_init(loop, &http->sockets, epoll) || uv_async_init(loop, &http->waker, on_wake))
        return FAIL(task, UNAVAILABLE, "Cannot start the event loop.");
    uv_check_init(loop, &http->runner);
    uv_timer_init(loop, &http->next_run);
    uv_timer_init(loop, &http->sweeper);
    http->sockets.data = http->waker.data = http->runner.data = http;
    http->next_run.data = http->sweeper.data = http;
    uv_poll_start(&http->sockets, UV_READABLE, on_sockets);
    uv_check_start(&http->runner, on_turn);
    uv_timer_start(&http->sweeper, on_sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
    run(http);
    return STATUS_OK;
}

unsigned http_port(const Http *http) {
    return http->port;
}

size_t http_open_exchanges(const Http *http) {
    return http->exchange_count;
}

bool http_count_buffered(Http *http, int64_t bytes) {
    return atomic_fetch_add(&http->buffered, bytes) + bytes <= (int64_t)http->buffer_limit;
}

size_t http_buffer_limit(const Http *http) {
    return http->buffer_limit;
}

void http_stop(Http *http) {
    if (http->stop_by > 0)
        return;
    http->stop_by = clock_seconds() + GRACE_SECONDS;
    close(MHD_quiesce_daemon(http->daemon));
    for (Exchange *exchange = LIST_FIRST(&http->exchanges); exchange;
         exchange = LIST_NEXT(exchange, open)) {
        atomic_store(&exchange->control.stop, STATUS_UNAVAILABLE);
        if (!exchange->body_ended)
            connection_abandon(exchange);
    }
    uv_timer_start(&http->sweeper, on_sweep, 0, SWEEP_MILLISECONDS / 10);
}

void http_free(Http *http) {
    free(http);
}
