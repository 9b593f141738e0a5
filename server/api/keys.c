#include "server/api/keys.h"

#include "server/api/body.h"
#include "server/base/scoped.h"
#include "server/store/receipts.h"

typedef struct Claim {
    struct Claim *next;
    const char *key;
} Claim;

static Claim **find(Keys *keys, const char *key) {
    Claim **link = &keys->claims;
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

static void claim_key(Keys *keys, Claim *claim) {
    SCOPED_LOCK(&keys->mutex);
    while (*find(keys, claim->key))
        pthread_cond_wait(&keys->released, &keys->mutex);
    *find(keys, claim->key) = claim;
}

static void release_key(Keys *keys, const Claim *claim) {
    SCOPED_LOCK(&keys->mutex);
    *find(keys, claim->key) = claim->next;
    pthread_cond_broadcast(&keys->released);
}

static Status look_up(Call *call, Origin *earlier) {
    SCOPED_READ read = {0};
    TRY(store_read(call->task, call->service->store, &read));
    return receipt_select(call->task, read.db, call->origin, earlier);
}

static Status repeat(Call *call, const Origin *earlier) {
    Origin *origin = call->origin;
    TRY(body_drain(call));
    if (memcmp(origin->digest, earlier->digest, sizeof origin->digest) != 0)
        return FAIL(call->task, INVALID,
                    "This Idempotency-Key was used for a request with another address or body. "
                    "Give each new request a new key.");
    origin->receipt = earlier->receipt;
    call->id = origin->receipt.id;
    return STATUS_OK;
}

static Status write_unless_done(Call *call, Status (*write)(Call *call)) {
    Origin earlier;
    TRY(look_up(call, &earlier));
    if (earlier.recorded)
        return repeat(call, &earlier);
    TRY(write(call));
    if (call->origin->recorded)
        return STATUS_OK;
    /* It changed nothing now, but a repeat might, later. */
    TRY(body_drain(call));
    return store_commit(call->task, call->service->store, &(Change){.origin = call->origin});
}

Status keys_write_once(Keys *keys, Call *call, Status (*write)(Call *call)) {
    Claim claim = {.key = call->origin->key};
    if (!claim.key)
        return write(call);
    if (!*claim.key || strlen(claim.key) > LIMIT_KEY_LENGTH)
        return FAIL(call->task, INVALID, "An Idempotency-Key must have 1 to %d bytes.",
                    LIMIT_KEY_LENGTH);
    claim_key(keys, &claim);
    Status status = write_unless_done(call, write);
    release_key(keys, &claim);
    return status;
}
