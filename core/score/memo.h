/* Remembers the results of a pure function, as bytes, for any threads, within a bound on memory. */
#pragma once

#include <pthread.h>

#include "core/base/interner.h"

enum {
    MEMO_SHARDS = 8
};

typedef struct {
    _Alignas(64) pthread_mutex_t mutex;
    Arena arena;
    Interner keys;
    LIST(Bytes) values;
} MemoShard;

typedef struct {
    MemoShard shards[MEMO_SHARDS];
    size_t shard_bytes; /* a shard that passes this forgets everything */
} Memo;

void memo_init(Memo *memo, size_t bytes);
void memo_free(Memo *memo);

/* A copy in the task's arena, or NULL. O(size of the key and the value). */
Status memo_get(Task *task, Memo *memo, Bytes key, const void **value);

/* Keeps copies, unless the value is a large share of the bound. */
Status memo_put(Task *task, Memo *memo, Bytes key, Bytes value);
