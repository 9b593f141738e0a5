/* What a route's functions see of a request, and how they answer. They run on a worker thread,
 * and may wait. Failing is returning a Status: it becomes a problem reply. */
#pragma once

#include "server/api/json.h"
#include "server/http/fields.h"
#include "server/service/service.h"

typedef struct Call Call;

typedef enum {
    BODY_NONE,     /* or JSON, where the route has a schema */
    BODY_FILE,     /* held whole, in call->bytes */
    BODY_STREAMED, /* of any size, through call_source; the lane goes by its size */
} BodyMode;

typedef enum {
    LANE_QUICK,    /* one thread at full priority */
    LANE_SLOW,     /* all cores at low priority; takes ?time_limit= and Prefer: respond-async */
    LANE_TRANSFER, /* all cores; may wait on the client for long */
    LANE_LOOP,     /* answered on the loop, so it must not wait */
} Lane;

typedef struct {
    const char *method;
    const char *path;       /* "{...}" segments become call->id, then call->item */
    const char *parameters; /* the query's names, separated by spaces; any other is refused */
    const char *schema;     /* of a JSON body, such as "sessions.json#/$defs/create" */
    BodyMode body;
    Lane lane;
    bool creates; /* takes ?id=, sets call->id, and answers 201 */
    bool events;  /* `reply`, one line of JSON, is sent again whenever what it watches changes */
    bool defers;  /* a quick route without `write` that may use call_defer */
    bool open;    /* needs no token */

    /* Makes the change, passing call->origin to the commit that completes it. A repeat under an
     * Idempotency-Key skips it, so `reply` may rely only on call->id and the origin's receipt. */
    Status (*write)(Call *call);

    /* Left out, or writing nothing, the reply is a 204. */
    Status (*reply)(Call *call);
} Route;

typedef struct {
    const Kind *kind;
    Id id;
} Topic;

struct Call {
    Task *task;
    Service *service;
    const char *id, *item;
    json_t *body; /* valid by the route's schema, with its defaults filled in */
    Bytes bytes;  /* the body as it came, unless it is streamed */
    Origin *origin;
    void *written;    /* for `write` to hand `reply` a shortcut; NULL on a repeat */
    uint64_t version; /* set by an event route's `reply`: the event's id */

    /* The frame's own. */
    const Route *route;
    const Request *request;
    struct Exchange *exchange; /* NULL in a job or an event */
    FieldList parameters;      /* decoded */
    struct Body *reader;
    Bytes unread;
    struct Api *api;
    unsigned http_status;
    const char *content_type;
    Text output;
    Arena *output_arena;
    bool flushed, deferred;
    Topic topics[4];
    size_t topic_count;
};

/* NULL if absent. Parameters are valid UTF-8. */
const char *call_parameter(const Call *call, const char *name);
const char *call_header(const Call *call, const char *name);

/* A whole number from `low` to `high`. Leaves `*value` alone if the parameter is absent. */
Status call_integer_parameter(Call *call, const char *name, int64_t low, int64_t high,
                              int64_t *value);

/* The body as a stream, in any mode. Read it to its end before the commit that completes it. */
Source call_source(Call *call);

/* Parses call->bytes into call->body by a schema, for a route that takes JSON among other files. */
Status call_parse(Call *call, const char *schema);

/* Checks another value by a schema and fills in its defaults. */
Status call_validate(Call *call, json_t *value, const char *schema);

/* Before any of the reply. In a job it does nothing. */
Status call_add_header(Call *call, const char *name, const char *value);

/* The whole reply. A NULL `value`, or any failed allocation of JSON in this call, is an error. */
Status call_reply(Call *call, json_t *value);

/* The reply in pieces. A large one is sent as it grows, and the writer waits for a slow client;
 * failing after that cuts the connection, so check first what can be checked. */
Sink call_sink(Call *call, const char *content_type);
Status call_reply_bytes(Call *call, const char *content_type, Bytes bytes);

/* In an event route's `reply`: it depends on this resource. See service_announce. */
void call_watch(Call *call, const Kind *kind, const char *id);

/* For a route that is mostly quick: `if (heavy) TRY(call_defer(call));` before any output. On the
 * quick lane it fails, and `reply` is run again on the slow one, where it succeeds. */
Status call_defer(Call *call);

/* Whether it takes ?time_limit= and Prefer: respond-async. */
static inline bool route_may_be_slow(const Route *route) {
    return route->lane == LANE_SLOW || route->defers;
}

/* Whether the client asked for a job, on a route that can be one. */
bool call_is_job(const Call *call);

#define JSON_TYPE "application/json"
