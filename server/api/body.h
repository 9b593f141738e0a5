/* A request's body as routes read it: inflated if it came as gzip, held to its limit, and
 * digested on the way if the request has an Idempotency-Key. */
#pragma once

#include <sodium.h>
#include <zlib.h>

#include "server/api/call.h"

typedef struct Body {
    crypto_generichash_state hash;
    Call *call;
    z_stream gzip;
    char *inflated; /* NULL unless it is gzip */
    bool between_members;
    size_t received, produced;
    bool ended;
} Body;

/* On the loop: sets how the exchange takes the body, or refuses the size or coding in its head. */
Status body_admit(Task *task, const Route *route, struct Exchange *exchange);

/* Makes it the call's reader. Unless the route streams, reads all of it into call->bytes,
 * which then last as long as the exchange. */
Status body_open(Call *call, Body *body);

/* Reads to the end, after which the origin's digest is complete. */
Status body_drain(Call *call);

void body_close(Body *body);
