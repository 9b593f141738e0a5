/* The database: one writer that commits in groups, and readers that never wait for it.
 * Any thread but the loop may call, since every call can wait on the disk. */
#pragma once

#include "server/store/db.h"
#include "server/store/origin.h"

typedef struct Store Store;

/* Creates the file if need be, for its owner alone, and applies the migrations. Refuses a file
 * that another daemon holds, another program made, or a newer pogd has written. */
Status store_open(Task *task, const char *path, Store **store);
void store_close(Store *store);

typedef struct {
    /* Runs on the writer's thread, inside a transaction that other changes share, so it should be
     * short and must not wait for a lock whose holder may be committing. It sees the group's
     * earlier changes. If it fails, none of it stays. `task` is the caller's. */
    Status (*write)(Task *task, Db *db, void *context);

    /* Optional. Runs on the writer's thread once the change is durable, in the order of the
     * writes. This is where memory catches up with the disk. It cannot fail. */
    void (*publish)(void *context);

    void *context;
    Origin *origin; /* on the change that completes a request: its receipt commits with it */
    bool erases;    /* what it deletes must also leave the write-ahead log */

    /* Optional. Runs on the caller's thread, beside the other two, and may not commit. */
    void (*meanwhile)(void *context);
} Change;

/* Returns when the change is durable and published, or wholly undone. */
Status store_commit(Task *task, Store *store, const Change *change);

/* Returns when what changes have erased has left the log, which a long read can put off, or fails
 * after half a minute. Hold no lock meanwhile. */
Status store_await_erasure(Task *task, Store *store);

/* A consistent snapshot, which ends with the block. Keep it short: it holds back checkpoints.
 *
 *     SCOPED_READ read = {0};
 *     TRY(store_read(task, store, &read));
 *     ... read.db ... */
typedef struct {
    Store *store;
    Db *db;
} Read;

Status store_read(Task *task, Store *store, Read *read);
void read_end(Read *read);
#define SCOPED_READ __attribute__((cleanup(read_end))) Read

typedef struct {
    uint64_t changes, commits;
    bool failing; /* a write has failed, and none has succeeded since */
    bool erasing; /* the log still holds erased values */
} StoreFigures;

/* Never waits, so the loop may call it. */
StoreFigures store_figures(Store *store);
