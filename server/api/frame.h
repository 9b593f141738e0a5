/* Running a route: for a client that waits, for a job, or for an event. */
#pragma once

#include "server/api/api.h"
#include "server/api/routes.h"

/* What the loop learned of a request, kept in its exchange. */
typedef struct {
    Work work;
    Api *api;
    Exchange *exchange;
    Match match;
    Lane lane;
    const char *actor;
    Bytes body; /* once it has been read, for a call that is deferred or a job */
    char id[20];
    double began;
    double time_limit, deadline; /* 0: none. It runs from the end of the request. */
    atomic_bool waiting;         /* in a lane's queue; whoever clears it answers */
} Visit;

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
Status frame_read_address(Call *call, const Match *match);

/* Parses the body and runs the route's `write` and `reply`. Long work that finds the memory taken
 * waits for it, and starts again. */
Status frame_run(Frame *frame);

/* Has the visit served on a lane, or refuses it if too many wait there. */
void visit_submit(Visit *visit, Lane lane);

/* Answers it, and releases the worker's share of its exchange. */
void visit_serve(Visit *visit);

/* Answers a visit with a problem. It never waits. */
void visit_refuse(Visit *visit, Status status, const Error *error);

Status call_add_location(Call *call, const char *collection);
Status call_flush(Call *call, Bytes piece, ReplyState state);

/* Starts the call as a job, and answers with that. In jobs.c. */
Status call_start_job(Call *call);
