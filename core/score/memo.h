/* Remembers the results of a pure function, as bytes, for any threads, within a bound on memory.
 * At the bound it forgets everything. */
#pragma once

#include <pthread.h>

#include "core/base/text.h"

enum {
    MEMO_DOORS = 16
};

typedef struct MemoRecord MemoRecord;

typedef struct {
    char *bytes;
    size_t size;
} MemoRoom;

/* A lock that two cores take in turn costs more than the look-up that it guards. So each core has a
 * door of its own, and the index moves or is emptied only while all are shut. */
typedef struct {
    _Alignas(64) pthread_mutex_t mutex;
} MemoDoor;

typedef struct {
    MemoDoor doors[MEMO_DOORS];
    _Atomic(const MemoRecord *) *index;
    size_t slots, most_bytes;

    _Alignas(64) pthread_mutex_t mutex; /* for the rest; taken before any door */
    Arena arena;
    LIST(MemoRoom) rooms;
    MemoRoom left; /* of the last that is in use */
    size_t rooms_used, records;
} Memo;

void memo_init(Memo *memo, size_t bytes);
void memo_free(Memo *memo);

/* A copy in the task's arena, or NULL. O(size of the key and the value). */
Status memo_get(Task *task, Memo *memo, Bytes key, const void **value);

/* Keeps copies, unless the value is a large share of the bound. */
Status memo_put(Task *task, Memo *memo, Bytes key, Bytes value);
