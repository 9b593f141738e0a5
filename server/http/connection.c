#include "server/http/connection.h"

#include <poll.h>
#include <sys/ioctl.h>

#include "core/base/clock.h"
#include "server/base/limits.h"
#include "server/base/scoped.h"
#include "server/http/head.h"

enum {
    STREAM_PIECE = 256 << 10, /* a streamed body this large is worth a worker */
    STREAM_BACKLOG = 1 << 20,
    DOWNLOAD_BLOCK = 128 << 10,
    EVENT_BLOCK = 8 << 10,
    HEARTBEAT_SECONDS = 15,
};

/* Closing on a client that is still sending can lose it the reply, so a refused body is read to
 * its end, up to this size. */
#define DRAINED_AT_MOST (256 * MEBIBYTE)

/* The chunks that libmicrohttpd has read still come after this, and suspending twice would break
 * its lists. */
static void suspend(Exchange *exchange) {
    if (exchange->suspended)
        return;
    exchange->suspended = true;
    pace_await(exchange->connection, AWAIT_NOTHING);
    MHD_suspend_connection(exchange->connection);
}

void connection_resume(Exchange *exchange) {
    if (!exchange->suspended)
        return;
    exchange->suspended = false;
    exchange->http->due = true;
    if (!exchange->body_ended)
        pace_await(exchange->connection, AWAIT_BODY);
    MHD_resume_connection(exchange->connection);
}

static ssize_t read_reply(void *context, uint64_t position, char *buffer, size_t room) {
    (void)position;
    Exchange *exchange = context;
    SCOPED_LOCK(&exchange->mutex);
    if (exchange->closed || exchange->reply == REPLY_BROKEN)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    size_t size = 0;
    while (!size && (exchange->sending || exchange->waiting))
        size = exchange_transmit(exchange, buffer, room);
    if (size)
        exchange->last_sent = clock_seconds();
    else if (exchange->reply == REPLY_COMPLETE)
        return MHD_CONTENT_READER_END_OF_STREAM;
    else
        suspend(exchange);
    return (ssize_t)size;
}

static void release_blob(void *blob) {
    blob_release(blob);
}

static struct MHD_Response *respond_with(Blob *blob) {
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        blob->size, blob->data, release_blob, blob);
    if (response)
        blob_share(blob);
    return response;
}

static struct MHD_Response *make_response(Exchange *exchange) {
    SCOPED_LOCK(&exchange->mutex);
    if (exchange->reply == REPLY_COMPLETE && exchange->waiting)
        return respond_with(exchange->waiting);
    size_t block = exchange->reply == REPLY_ENDLESS ? EVENT_BLOCK : DOWNLOAD_BLOCK;
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, block, read_reply, exchange, NULL);
    /* libmicrohttpd 0.9.75 sends a last chunk even for HEAD, which would start the next reply. */
    if (response && strcmp(exchange->request.method, "HEAD") == 0)
        MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    return response;
}

static enum MHD_Result queue_reply(Exchange *exchange, unsigned status) {
    struct MHD_Response *response = make_response(exchange);
    if (!response)
        return MHD_NO;
    bool fine = true;
    for (size_t i = 0; fine && i < exchange->headers.count; i++) {
        const Field *header = &exchange->headers.items[i];
        fine = MHD_add_response_header(response, header->name, header->value) == MHD_YES;
    }
    fine = fine && MHD_queue_response(exchange->connection, status, response) == MHD_YES;
    MHD_destroy_response(response);
    exchange->queued = true;
    return fine ? MHD_YES : MHD_NO;
}

/* The reply's status, 0 while there is none, or -1 if the connection is to be cut. */
static int reply_status(Exchange *exchange) {
    SCOPED_LOCK(&exchange->mutex);
    return exchange->closed || exchange->reply == REPLY_BROKEN ? -1 : (int)exchange->status;
}

static void dispatch(Exchange *exchange) {
    const HttpHandler *handler = &exchange->http->handler;
    if (!exchange->dispatched && reply_status(exchange) == 0)
        handler->ready(handler->context, exchange);
    exchange->dispatched = true;
}

static enum MHD_Result take_head(Exchange *exchange) {
    const HttpHandler *handler = &exchange->http->handler;
    pace_await(exchange->connection, AWAIT_BODY);
    handler->begin(handler->context, exchange);
    int status = reply_status(exchange);
    if (status <= 0)
        return status == 0 ? MHD_YES : MHD_NO;
    /* A reply at this point ends the connection, which is right only if it saves the upload, or if
     * the end of the body cannot be found. */
    const Request *request = &exchange->request;
    if (request->fault || request_header(request, "Expect") ||
        request_length(request) > DRAINED_AT_MOST)
        return queue_reply(exchange, (unsigned)status);
    return MHD_YES;
}

static enum MHD_Result take_upload(Exchange *exchange, Bytes piece) {
    exchange->received += piece.size;
    pace_count(exchange->connection, piece.size);
    if (exchange->received > exchange->body_limit + DRAINED_AT_MOST || reply_status(exchange) < 0)
        return MHD_NO;
    pthread_mutex_lock(&exchange->mutex);
    exchange_receive(exchange, piece);
    bool wanted = exchange->streams_body && !exchange->reply && !exchange->body_fault;
    size_t backlog = wanted ? exchange->arriving.size : 0;
    pthread_mutex_unlock(&exchange->mutex);
    if (backlog >= STREAM_PIECE)
        dispatch(exchange);
    if (backlog >= STREAM_BACKLOG)
        suspend(exchange);
    return MHD_YES;
}

static enum MHD_Result take_end(Exchange *exchange) {
    pace_await(exchange->connection, AWAIT_NOTHING);
    pthread_mutex_lock(&exchange->mutex);
    exchange->body_ended = true;
    pthread_cond_broadcast(&exchange->moved);
    pthread_mutex_unlock(&exchange->mutex);
    dispatch(exchange);
    int status = reply_status(exchange);
    if (status != 0)
        return status > 0 ? queue_reply(exchange, (unsigned)status) : MHD_NO;
    suspend(exchange);
    return MHD_YES;
}

enum MHD_Result connection_advance(void *context, struct MHD_Connection *connection,
                                   const char *path, const char *method, const char *version,
                                   const char *upload, size_t *upload_size, void **state) {
    Http *http = context;
    Exchange *exchange = *state;
    if (exchange) {
        Bytes piece = {upload, *upload_size};
        *upload_size = 0;
        if (exchange->queued)
            return MHD_YES;
        return piece.size ? take_upload(exchange, piece) : take_end(exchange);
    }
    if (http->stop_by > 0 || !(exchange = exchange_new(http)))
        return MHD_NO;
    *state = exchange;
    exchange->connection = connection;
    LIST_INSERT_HEAD(&http->exchanges, exchange, open);
    http->exchange_count++;
    exchange->request = (Request){method, path};
    Error ignored;
    Task task = {.arena = &exchange->arena, .error = &ignored};
    return head_copy(&task, connection, version, &exchange->request) == STATUS_OK
               ? take_head(exchange)
               : MHD_NO;
}

static int socket_of(Exchange *exchange) {
    return MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

static void mark_closed(Exchange *exchange) {
    int running = STATUS_OK;
    atomic_compare_exchange_strong(&exchange->control.stop, &running, STATUS_CANCELLED);
    SCOPED_LOCK(&exchange->mutex);
    exchange->closed = true;
    pthread_cond_broadcast(&exchange->moved);
}

/* In HTTP/1.0 an orderly close ends a reply, so half an export would pass for all of it. */
static void reset_if_unframed(Exchange *exchange) {
    if (exchange->queued && exchange->request.is_http_1_0)
        (void)connect(socket_of(exchange), &(struct sockaddr){AF_UNSPEC}, sizeof(struct sockaddr));
}

void connection_abandon(Exchange *exchange) {
    mark_closed(exchange);
    reset_if_unframed(exchange);
    shutdown(socket_of(exchange), SHUT_RDWR); /* which gives libmicrohttpd an event to act on */
    connection_resume(exchange);
}

void connection_complete(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason) {
    pace_await(connection, AWAIT_HEAD);
    Http *http = context;
    Exchange *exchange = *state;
    if (!exchange)
        return;
    *state = NULL;
    mark_closed(exchange);
    if (reason != MHD_REQUEST_TERMINATED_COMPLETED_OK)
        reset_if_unframed(exchange);
    LIST_REMOVE(exchange, open);
    http->exchange_count--;
    http->handler.end(http->handler.context, exchange);
    exchange_release(exchange);
}

/* libmicrohttpd does not watch a suspended connection, and misses a hang-up that comes with the
 * last bytes of an unfinished upload. */
static bool client_has_left(Exchange *exchange) {
    int unread = 0, socket = socket_of(exchange);
    if (!exchange->body_ended && (ioctl(socket, FIONREAD, &unread) != 0 || unread > 0))
        return false;
    return (exchange->suspended || !exchange->body_ended) &&
           poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) > 0;
}

void connection_tend(Exchange *exchange, double now) {
    if (client_has_left(exchange)) {
        connection_abandon(exchange);
        return;
    }
    const HttpHandler *handler = &exchange->http->handler;
    handler->tend(handler->context, exchange, now);
    SCOPED_LOCK(&exchange->mutex);
    if (exchange->suspended && exchange->reply == REPLY_ENDLESS && !exchange->waiting &&
        now - exchange->last_sent > HEARTBEAT_SECONDS) {
        exchange->waiting = blob_new(bytes_of(":\n\n"));
        connection_resume(exchange);
    }
}
