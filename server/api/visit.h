/* A request on its way from the loop to its reply. */
#pragma once

#include "server/api/frame.h"

extern const PoolOptions lane_options[LANE_LOOP];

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

/* On the loop: all that the head decides, so that a refusal comes before the body is sent. Finds
 * the route, actor and time limit, and sets how the body is taken. It answers OPTIONS itself. */
Status visit_admit(Task *task, Visit *visit);

/* On the loop, once the body can be read: has it served on a lane, or refuses it if too many wait.
 */
void visit_start(Visit *visit);

/* Answers a visit with a problem. It never waits. */
void visit_refuse(Visit *visit, Status status, const Error *error);

/* Answers one that is still in a queue past its deadline. */
void visit_tend(Visit *visit, double now);
