/* Idempotency-Key: a write happens once, and its repeats get its receipt. */
#pragma once

#include <pthread.h>

#include "server/api/call.h"

/* The keys whose requests are running. A repeat waits for the first to end. */
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t released;
    struct Claim *claims;
} Keys;

/* Runs `write`, unless the origin's key shows that it has run: then it restores the receipt and
 * call->id. The same key on a different request is STATUS_INVALID. */
Status keys_write_once(Keys *keys, Call *call, Status (*write)(Call *call));
