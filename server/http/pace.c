#include "server/http/pace.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "server/base/limits.h"

/* At the limit libmicrohttpd accepts nobody, so idle connections soon make room. */
#define CROWDED_SECONDS 1.0

typedef struct Pace {
    LIST_ENTRY(Pace) link;
    int socket;
    Awaited awaited;
    double since;
    size_t bytes;
} Pace;

void paces_notify(void *context, struct MHD_Connection *connection, void **socket_context,
                  enum MHD_ConnectionNotificationCode code) {
    Paces *paces = context;
    Pace *pace = *socket_context;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED && pace) {
        LIST_REMOVE(pace, link);
        paces->count--;
        free(pace);
        *socket_context = NULL;
    } else if (code == MHD_CONNECTION_NOTIFY_STARTED && (pace = malloc(sizeof *pace))) {
        int socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *pace = (Pace){.socket = socket, .awaited = AWAIT_HEAD, .since = clock_seconds()};
        LIST_INSERT_HEAD(&paces->all, pace, link);
        paces->count++;
        *socket_context = pace;
    }
}

static Pace *pace_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void pace_await(struct MHD_Connection *connection, Awaited awaited) {
    Pace *pace = pace_of(connection);
    if (pace)
        *pace = (Pace){pace->link, pace->socket, awaited, clock_seconds()};
}

void pace_count(struct MHD_Connection *connection, size_t bytes) {
    Pace *pace = pace_of(connection);
    if (pace)
        pace->bytes += bytes;
}

void paces_enforce(Paces *paces, double now) {
    for (Pace *pace = LIST_FIRST(&paces->all); pace; pace = LIST_NEXT(pace, link)) {
        bool in_the_way = paces->count >= LIMIT_CONNECTIONS && pace->awaited == AWAIT_HEAD;
        double period = in_the_way ? CROWDED_SECONDS : paces->period;
        if (pace->awaited == AWAIT_NOTHING || now - pace->since < period)
            continue;
        if ((double)pace->bytes < LIMIT_SLOWEST_BODY * paces->period)
            shutdown(pace->socket, SHUT_RDWR);
        pace->since = now;
        pace->bytes = 0;
    }
}
