/* Drops clients that trickle. libmicrohttpd's timeout starts anew with every byte, so a byte a
 * minute would hold a connection, or an upload's thread, for good. For the loop's thread. */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct {
    LIST_HEAD(, Pace) all;
    size_t count;
    double period; /* seconds in which a head must arrive, or a body make LIMIT_SLOWEST_BODY */
} Paces;

typedef enum {
    AWAIT_HEAD,
    AWAIT_BODY,
    AWAIT_NOTHING
} Awaited;

/* An MHD_NotifyConnectionCallback, whose context is the Paces. */
void paces_notify(void *context, struct MHD_Connection *connection, void **socket_context,
                  enum MHD_ConnectionNotificationCode code);

/* Starts a period. */
void pace_await(struct MHD_Connection *connection, Awaited awaited);
void pace_count(struct MHD_Connection *connection, size_t bytes);

/* Shuts the sockets of those that are overdue. O(connections). */
void paces_enforce(Paces *paces, double now);
