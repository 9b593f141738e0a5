/* Who asks for a write, and the receipt by which a repeat of it is recognised and answered. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/base/limits.h"

typedef struct {
    char id[LIMIT_ID_LENGTH + 1]; /* of the resource that was made or changed */
    int64_t number;               /* the write's own result, such as a batch; set in Change.write */
} Receipt;

typedef struct Origin {
    const char *actor; /* the token's name, or NULL */
    const char *key;   /* the Idempotency-Key, or NULL */
    uint8_t digest[32];
    Receipt receipt;
    atomic_bool recorded; /* set by the writer, which Change.meanwhile runs beside */
    bool erased;          /* the reply must wait for store_await_erasure */
} Origin;
