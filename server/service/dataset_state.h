/* What the dataset service's own files share.
 *
 * Every write holds `gate` from its checks until memory has caught up. Small appends that change
 * no state travel in convoys, which hold it shared; the rest hold it alone, and may then read the
 * table with no other lock. `memory` guards the table itself, and is never held across a commit. */
#pragma once

#include "server/base/scoped.h"
#include "server/service/dataset_rows.h"
#include "server/service/service.h"
#include "server/store/datasets.h"

enum {
    SMALL_CHUNK = 256 /* rows */
};

/* The last rows, which lie in small chunks. They are merged once they would fill a large one. */
typedef struct {
    uint64_t batch; /* of the first such chunk */
    size_t rows;
} Tail;

/* A table stays until its last export ends, even if another has replaced it. */
typedef struct {
    Table *table;
    atomic_size_t users;
} SharedTable;

typedef struct Convoy Convoy;

struct Dataset {
    Service *service;
    _Atomic(CacheEntry *) entry;
    Arena arena;
    Id id;
    int64_t key, created;
    Dialect dialect;
    Treatment usual; /* for the columns that the first rows bring, if it has none */

    pthread_rwlock_t gate;
    uint64_t next_batch; /* for whoever has the gate alone, or else the writer's thread */

    pthread_rwlock_t memory;
    SharedTable *shared;
    DatasetStamp stamp;
    atomic_bool stale; /* it could not catch up with a commit, so it must be loaded again */

    pthread_mutex_t boarding; /* taken under `memory`, for what follows */
    Tail tail;
    Convoy *convoys; /* on their way to the disk, the newest first */
};

typedef struct {
    pthread_rwlock_t *lock;
} Hold;

void hold_end(Hold *hold);
#define SCOPED_HOLD __attribute__((cleanup(hold_end))) Hold

/* These load the table again if it is stale. */
Status dataset_hold_memory(Task *task, Dataset *dataset, Hold *hold);
Status dataset_hold_gate(Task *task, Dataset *dataset, Hold *hold);

/* With no table yet. */
Status dataset_new(Task *task, Service *service, const char *id, Dialect dialect,
                   const Treatment *usual, Dataset **result);

/* As table_new. */
Status shared_table_new(Task *task, Sheet *sheet, const Treatment *treatments, Review review,
                        const Places *places, SharedTable **shared);
void shared_table_release(SharedTable **shared);
#define SCOPED_TABLE __attribute__((cleanup(shared_table_release))) SharedTable

/* Takes `*shared` as the table of this version, and leaves the old one in its place. */
void dataset_swap_table(Dataset *dataset, SharedTable **shared, uint64_t version, Tail tail);

void tail_add(Tail *tail, const Chunk *chunk);

/* One change to the disk, by someone who has the gate alone. */
typedef struct {
    uint64_t version;
    const Sheet *batch; /* new rows, or NULL */
    ChunkList chunks;   /* to put in place of stored ones */
    ColumnRecords columns;
    bool erases;
} Save;

/* Lists every column of a table for saving. */
Status save_add_columns(Task *task, Save *save, const Table *table);

/* A large batch takes several commits, so as not to hold up other writes, and shows with the last.
 * A dataset with no key is created, and goes to the cache: the caller must then leave it alone. */
Status dataset_save(Task *task, Dataset *dataset, const Save *save, Origin *origin);

/* Tells the cache the size of an acquired dataset, and announces its change. */
void dataset_tell_change(Dataset *dataset);

/* Makes the rows one batch, brought now by this origin. */
Status rows_sign(Task *task, Sheet *rows, uint64_t number, const Origin *origin);

/* Memory catches up with batches that are durable. */
void dataset_absorb(Dataset *dataset, const Sheet *rows, const RevisionList *revisions);

/* dataset_append, for fewer than SMALL_CHUNK rows that are aligned with the table. It changes
 * nothing, and leaves `*done` false, if they need the gate to themselves. */
Status convoy_append(Task *task, Dataset *dataset, Delivery *delivery, Origin *origin,
                     Admission *admission, bool *done);
