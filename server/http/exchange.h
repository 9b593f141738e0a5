/* A request and its reply, as they pass between the loop and a worker. Each direction holds a
 * bounded amount, and whichever side is ahead waits: the worker blocks, the connection is
 * suspended. Any thread may call, except that the loop must not call those that wait. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "server/http/blob.h"
#include "server/http/request.h"

typedef struct Http Http;

typedef struct {
    char *data;
    size_t size, capacity;
} Inbox;

typedef enum {
    REPLY_NONE,
    REPLY_GROWING, /* the head is known */
    REPLY_ENDLESS, /* an event stream */
    REPLY_COMPLETE,
    REPLY_BROKEN, /* the connection is to be cut */
} ReplyState;

typedef struct Exchange {
    /* Fixed once the handler's `begin` returns. */
    Request request;
    Arena arena;       /* holds the request; whoever is working on the exchange may add to it */
    size_t body_limit; /* set by `begin`, like the next two */
    bool streams_body; /* `ready` comes as soon as there is a good deal to read */
    void *context;
    Control control;   /* stopped when the client leaves or the server stops */
    FieldList headers; /* of the reply; add to them before it starts */
    Inbox kept;        /* the worker's own, like the next */
    Blob *lent;

    /* Under the mutex. */
    pthread_mutex_t mutex;
    pthread_cond_t moved;
    Inbox arriving, taken;
    Status body_fault;
    bool body_ended, closed;
    ReplyState reply;
    unsigned status;
    Blob *sending, *waiting;
    size_t sent;

    /* The loop's own. */
    Http *http;
    struct MHD_Connection *connection;
    LIST_ENTRY(Exchange) open;
    size_t received;
    double last_sent;
    bool dispatched, suspended, queued;

    /* Under the server's mutex. */
    struct Exchange *next_woken;
    bool woken;

    atomic_uint owners;
} Exchange;

/* The connection owns an exchange. A worker takes a share of its own. */
Exchange *exchange_new(Http *http);
void exchange_share(Exchange *exchange);
void exchange_release(Exchange *exchange);

/* Waits for the next piece of the body, which is valid until the next call. Unless the body is
 * streamed, the first piece is all of it. An empty piece is the end. */
Status exchange_read(Task *task, Exchange *exchange, Bytes *piece);

/* Adds a piece, not empty, to a decoded body that lasts as long as the exchange and counts
 * towards the limit on all bodies. */
Status exchange_keep(Task *task, Exchange *exchange, Bytes piece, Bytes *all);

/* The error for a body past `body_limit`. */
Status exchange_refuse_size(Task *task, const Exchange *exchange);

/* Copies the value, but not the name. It replaces an earlier header of that name. */
Status exchange_add_header(Task *task, Exchange *exchange, const char *name, const char *value);

/* Room for a piece, which exchange_send then takes without a copy. It lasts until the next call. */
Status exchange_lend(Task *task, Exchange *exchange, size_t size, char **room);

/* Sends a piece of the reply, waiting for room unless it is the first. */
Status exchange_send(Task *task, Exchange *exchange, unsigned status, Bytes piece,
                     ReplyState state);

/* Replaces what an endless reply has not yet begun to send, so a slow reader skips ahead. */
void exchange_offer(Exchange *exchange, Blob *message);

/* `state` is REPLY_COMPLETE or REPLY_BROKEN. */
void exchange_end(Exchange *exchange, ReplyState state);

/* For the loop, under the mutex. */
void exchange_receive(Exchange *exchange, Bytes piece);
size_t exchange_transmit(Exchange *exchange, char *buffer, size_t room);
