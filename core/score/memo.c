#include "core/score/memo.h"

#include <xxhash.h>

void memo_init(Memo *memo, size_t bytes) {
    memo->shard_bytes = bytes / MEMO_SHARDS;
    for (size_t i = 0; i < MEMO_SHARDS; i++)
        memo->shards[i] = (MemoShard){.mutex = PTHREAD_MUTEX_INITIALIZER};
}

void memo_free(Memo *memo) {
    for (size_t i = 0; i < MEMO_SHARDS; i++)
        arena_free(&memo->shards[i].arena);
}

/* By the high bits, since the interner places keys by the low ones. */
static MemoShard *lock_shard(Memo *memo, Bytes key) {
    MemoShard *shard = &memo->shards[(XXH3_64bits(key.data, key.size) >> 32) % MEMO_SHARDS];
    pthread_mutex_lock(&shard->mutex);
    return shard;
}

static Status shard_get(Task *task, const MemoShard *shard, Bytes key, const void **value) {
    uint32_t number = interner_find(&shard->keys, key);
    *value = NULL;
    if (number == INTERNER_ABSENT)
        return STATUS_OK;
    Bytes kept = shard->values.items[number];
    char *copy;
    ALLOC_RAW(task, copy, kept.size);
    *value = memcpy(copy, kept.data, kept.size);
    return STATUS_OK;
}

Status memo_get(Task *task, Memo *memo, Bytes key, const void **value) {
    MemoShard *shard = lock_shard(memo, key);
    Status status = shard_get(task, shard, key, value);
    pthread_mutex_unlock(&shard->mutex);
    return status;
}

static Status shard_put(Task *task, MemoShard *shard, Bytes key, Bytes value) {
    char *copy;
    ALLOC_RAW(task, copy, value.size);
    RESERVE(task, &shard->values, 1);
    uint32_t number;
    TRY(interner_add(task, &shard->keys, key, &number));
    if (number == shard->values.count)
        shard->values.items[shard->values.count++] =
            (Bytes){memcpy(copy, value.data, value.size), value.size};
    return STATUS_OK;
}

static void shard_forget(MemoShard *shard) {
    arena_rewind(&shard->arena, (ArenaMark){0});
    memset(&shard->keys, 0, sizeof shard->keys);
    memset(&shard->values, 0, sizeof shard->values);
}

Status memo_put(Task *task, Memo *memo, Bytes key, Bytes value) {
    if (value.size > memo->shard_bytes / 4)
        return STATUS_OK;
    MemoShard *shard = lock_shard(memo, key);
    if (shard->arena.bytes + value.size > memo->shard_bytes)
        shard_forget(shard);
    Task keeper = task_using(task, &shard->arena);
    Status status = shard_put(&keeper, shard, key, value);
    pthread_mutex_unlock(&shard->mutex);
    return status;
}
