/* Running a route: for a client that waits, for a job, or for an event. */
#pragma once

#include "server/api/api.h"
#include "server/api/routes.h"

/* A call with all that it owns. It must not move once it is open. */
typedef struct {
    Call call;
    Task task;
    Error error;
    Origin origin;
    Arena address, work, output; /* only the first outlasts an attempt */
    Account account;
    JsonScope json;
} Frame;

void frame_open(Frame *frame, Api *api, const Route *route, const Request *request);
void frame_close(Frame *frame);

/* Takes the call's ids and parameters from its request. */
Status call_read_address(Call *call, const Match *match);

/* Parses the body and runs the route's `write` and `reply`. Long work that finds the memory taken
 * waits for it, and starts again. */
Status frame_run(Frame *frame);

Status call_add_location(Call *call, const char *collection);
Status call_flush(Call *call, Bytes piece, ReplyState state);

/* Of a reply without the line end that closes it, for %.*s. */
static inline int reply_length(Bytes reply) {
    return (int)reply.size - (reply.size && reply.data[reply.size - 1] == '\n');
}

/* Starts the call as a job, and answers with that. In jobs.c. */
Status call_start_job(Call *call);
