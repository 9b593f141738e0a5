#include "server/http/exchange.h"

#include "server/base/limits.h"
#include "server/base/scoped.h"
#include "server/http/http.h"

enum {
    SMALL_BODY = 16 << 10 /* is let in even while large ones fill their limit */
};

Exchange *exchange_new(Http *http) {
    Exchange *exchange = malloc(sizeof *exchange);
    if (exchange)
        *exchange = (Exchange){.mutex = PTHREAD_MUTEX_INITIALIZER,
                               .moved = PTHREAD_COND_INITIALIZER,
                               .http = http,
                               .owners = 1};
    return exchange;
}

void exchange_share(Exchange *exchange) {
    atomic_fetch_add(&exchange->owners, 1);
}

static void inbox_empty(Http *http, Inbox *inbox) {
    http_count_buffered(http, -(int64_t)inbox->capacity);
    free(inbox->data);
    *inbox = (Inbox){0};
}

void exchange_release(Exchange *exchange) {
    if (atomic_fetch_sub(&exchange->owners, 1) != 1)
        return;
    inbox_empty(exchange->http, &exchange->arriving);
    inbox_empty(exchange->http, &exchange->taken);
    inbox_empty(exchange->http, &exchange->kept);
    blob_release(exchange->lent);
    blob_release(exchange->sending);
    blob_release(exchange->waiting);
    arena_free(&exchange->arena);
    free(exchange);
}

static Status inbox_append(Http *http, Inbox *inbox, Bytes piece) {
    if (inbox->size + piece.size > inbox->capacity) {
        size_t capacity = inbox->size + inbox->size / 2 + piece.size;
        int64_t growth = (int64_t)(capacity - inbox->capacity);
        bool affordable = http_count_buffered(http, growth) || capacity <= SMALL_BODY;
        char *data = affordable ? realloc(inbox->data, capacity) : NULL;
        if (!data) {
            http_count_buffered(http, -growth);
            return affordable ? STATUS_NO_MEMORY : STATUS_BUSY;
        }
        *inbox = (Inbox){data, inbox->size, capacity};
    }
    memcpy(inbox->data + inbox->size, piece.data, piece.size);
    inbox->size += piece.size;
    return STATUS_OK;
}

void exchange_receive(Exchange *exchange, Bytes piece) {
    if (exchange->reply == REPLY_NONE && exchange->body_fault == STATUS_OK)
        exchange->body_fault = exchange->received > exchange->body_limit
                                   ? STATUS_TOO_LARGE
                                   : inbox_append(exchange->http, &exchange->arriving, piece);
    /* The rest of a refused body may take long to come, and others can use the room meanwhile. */
    if (exchange->body_fault != STATUS_OK)
        inbox_empty(exchange->http, &exchange->arriving);
    pthread_cond_broadcast(&exchange->moved);
}

Status exchange_refuse_size(Task *task, const Exchange *exchange) {
    if (exchange->body_limit == LIMIT_UNUSED_BODY)
        return FAIL(task, TOO_LARGE, "This route takes no body.");
    return FAIL(task, TOO_LARGE, "The body is larger than this route's limit of %zu MiB.",
                exchange->body_limit / MEBIBYTE);
}

static Status explain_body_fault(Task *task, const Exchange *exchange, Status fault) {
    if (fault == STATUS_TOO_LARGE)
        return exchange_refuse_size(task, exchange);
    if (fault == STATUS_BUSY)
        return FAIL(task, BUSY,
                    "The bodies of the requests and jobs in progress fill their limit of %zu MiB. "
                    "Try again later.",
                    http_buffer_limit(exchange->http) / MEBIBYTE);
    return FAIL_NO_MEMORY(task);
}

Status exchange_keep(Task *task, Exchange *exchange, Bytes piece, Bytes *all) {
    Status status = inbox_append(exchange->http, &exchange->kept, piece);
    *all = (Bytes){exchange->kept.data, exchange->kept.size};
    return status == STATUS_OK ? STATUS_OK : explain_body_fault(task, exchange, status);
}

static Status fail_closed(Task *task) {
    return FAIL(task, CANCELLED, "The connection was closed.");
}

Status exchange_read(Task *task, Exchange *exchange, Bytes *piece) {
    SCOPED_LOCK(&exchange->mutex);
    while (!exchange->arriving.size && !exchange->body_ended && !exchange->body_fault &&
           !exchange->closed)
        pthread_cond_wait(&exchange->moved, &exchange->mutex);
    if (exchange->body_fault != STATUS_OK)
        return explain_body_fault(task, exchange, exchange->body_fault);
    if (exchange->closed && !exchange->body_ended)
        return fail_closed(task);
    if (!exchange->arriving.size) { /* the end, after which an upload still has much to do */
        inbox_empty(exchange->http, &exchange->taken);
        inbox_empty(exchange->http, &exchange->arriving);
    }
    Inbox emptied = exchange->taken;
    emptied.size = 0;
    exchange->taken = exchange->arriving;
    exchange->arriving = emptied;
    *piece = (Bytes){exchange->taken.size ? exchange->taken.data : "", exchange->taken.size};
    if (!exchange->body_ended)
        http_wake(exchange);
    return STATUS_OK;
}

Status exchange_add_header(Task *task, Exchange *exchange, const char *name, const char *value) {
    Task lasting = task_using(task, &exchange->arena);
    TRY(string_copy(&lasting, bytes_of(value), &value));
    Field *earlier = fields_find(&exchange->headers, name);
    if (earlier)
        earlier->value = value;
    else
        PUSH(&lasting, &exchange->headers, (Field){name, value});
    return STATUS_OK;
}

Status exchange_lend(Task *task, Exchange *exchange, size_t size, char **room) {
    blob_release(exchange->lent);
    NEED(task, exchange->lent = blob_unfilled(size));
    *room = exchange->lent->data;
    return STATUS_OK;
}

static Blob *blob_of_piece(Exchange *exchange, Bytes piece) {
    Blob *lent = exchange->lent;
    if (!lent || piece.data != lent->data)
        return blob_new(piece);
    exchange->lent = NULL;
    lent->size = piece.size;
    return lent;
}

Status exchange_send(Task *task, Exchange *exchange, unsigned status, Bytes piece,
                     ReplyState state) {
    Blob *blob = blob_of_piece(exchange, piece);
    NEED(task, blob);
    SCOPED_LOCK(&exchange->mutex);
    while (exchange->waiting && !exchange->closed)
        pthread_cond_wait(&exchange->moved, &exchange->mutex);
    if (exchange->closed) {
        free(blob);
        return fail_closed(task);
    }
    exchange->waiting = blob;
    exchange->status = status;
    exchange->reply = state;
    http_wake(exchange);
    return STATUS_OK;
}

void exchange_offer(Exchange *exchange, Blob *message) {
    SCOPED_LOCK(&exchange->mutex);
    blob_release(exchange->waiting);
    exchange->waiting = blob_share(message);
    http_wake(exchange);
}

void exchange_end(Exchange *exchange, ReplyState state) {
    SCOPED_LOCK(&exchange->mutex);
    exchange->reply = state;
    http_wake(exchange);
}

size_t exchange_transmit(Exchange *exchange, char *buffer, size_t room) {
    if (!exchange->sending) {
        exchange->sending = exchange->waiting;
        exchange->waiting = NULL;
        exchange->sent = 0;
        pthread_cond_broadcast(&exchange->moved);
    }
    Blob *blob = exchange->sending;
    if (!blob)
        return 0;
    size_t size = blob->size - exchange->sent < room ? blob->size - exchange->sent : room;
    memcpy(buffer, blob->data + exchange->sent, size);
    exchange->sent += size;
    if (exchange->sent == blob->size) {
        exchange->sending = NULL;
        blob_release(blob);
    }
    return size;
}
