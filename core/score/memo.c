#include "core/score/memo.h"

#include <sched.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    FIRST_SLOTS = 256,
    LARGEST_ROOM = 8 << 20,
};

/* It never changes once the index holds it. */
struct MemoRecord {
    uint64_t hash;
    uint32_t key_size, value_size;
    char bytes[]; /* the key, then the value */
};

void memo_init(Memo *memo, size_t bytes) {
    *memo = (Memo){.most_bytes = bytes, .mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    for (size_t i = 0; i < MEMO_DOORS; i++)
        memo->doors[i] = (MemoDoor){PTHREAD_MUTEX_INITIALIZER};
}

static void each_door(Memo *memo, int (*turn)(pthread_mutex_t *)) {
    for (size_t i = 0; i < MEMO_DOORS; i++)
        turn(&memo->doors[i].mutex);
}

void memo_free(Memo *memo) {
    each_door(memo, pthread_mutex_destroy);
    pthread_mutex_destroy(&memo->mutex);
    arena_free(&memo->arena);
}

static pthread_mutex_t *enter(Memo *memo) {
    pthread_mutex_t *door = &memo->doors[(unsigned)sched_getcpu() % MEMO_DOORS].mutex;
    pthread_mutex_lock(door);
    return door;
}

static Status find(Task *task, const Memo *memo, Bytes key, const void **value) {
    uint64_t hash = XXH3_64bits(key.data, key.size);
    const MemoRecord *record;
    *value = NULL;
    for (size_t at = hash; memo->slots && (record = memo->index[at & (memo->slots - 1)]); at++)
        if (record->hash == hash && bytes_equal((Bytes){record->bytes, record->key_size}, key)) {
            char *copy;
            ALLOC_RAW(task, copy, record->value_size);
            *value = memcpy(copy, record->bytes + key.size, record->value_size);
            break;
        }
    return STATUS_OK;
}

Status memo_get(Task *task, Memo *memo, Bytes key, const void **value) {
    pthread_mutex_t *door = enter(memo);
    Status status = find(task, memo, key, value);
    pthread_mutex_unlock(door);
    return status;
}

/* A record whose hash is there already is left out: it is almost surely the same one. */
static void publish(Memo *memo, const MemoRecord *record) {
    for (size_t at = record->hash;; at++) {
        const MemoRecord *other = NULL;
        if (atomic_compare_exchange_strong(&memo->index[at & (memo->slots - 1)], &other, record) ||
            other->hash == record->hash)
            return;
    }
}

static Status grow_index(Task *keeper, Memo *memo) {
    _Atomic(const MemoRecord *) *old = memo->index, *index;
    size_t old_slots = memo->slots, slots = old_slots ? 2 * old_slots : FIRST_SLOTS;
    ALLOC(keeper, index, slots);
    memo->index = index;
    memo->slots = slots;
    for (size_t i = 0; i < old_slots; i++)
        if (old[i])
            publish(memo, old[i]);
    return STATUS_OK;
}

/* The memory stays, since touching it for the first time costs more than filling it. */
static void forget(Memo *memo) {
    each_door(memo, pthread_mutex_lock);
    memset((void *)memo->index, 0, memo->slots * sizeof *memo->index);
    each_door(memo, pthread_mutex_unlock);
    memo->records = memo->rooms_used = 0;
}

static Status next_room(Task *keeper, Memo *memo, size_t size) {
    size_t held = memo->arena.bytes;
    if (memo->rooms_used == memo->rooms.count) {
        MemoRoom room = {.size = MAX(size, MIN(held / 4, LARGEST_ROOM))};
        if (held + room.size > memo->most_bytes && memo->records) {
            forget(memo);
        } else {
            ALLOC_RAW(keeper, room.bytes, room.size);
            PUSH(keeper, &memo->rooms, room);
        }
    }
    memo->left = memo->rooms.items[memo->rooms_used++];
    return STATUS_OK;
}

static Status take_room(Task *task, Memo *memo, size_t size, MemoRecord **record) {
    Task keeper = task_using(task, &memo->arena);
    while (size > memo->left.size)
        TRY(next_room(&keeper, memo, size));
    if (2 * memo->records >= memo->slots) {
        each_door(memo, pthread_mutex_lock);
        Status status = grow_index(&keeper, memo);
        each_door(memo, pthread_mutex_unlock);
        TRY(status);
    }
    *record = (MemoRecord *)memo->left.bytes;
    memo->left.bytes += size;
    memo->left.size -= size;
    memo->records++;
    return STATUS_OK;
}

Status memo_put(Task *task, Memo *memo, Bytes key, Bytes value) {
    size_t size = roundup(sizeof(MemoRecord) + key.size + value.size, _Alignof(MemoRecord));
    if (size > memo->most_bytes / 32)
        return STATUS_OK;
    MemoRecord *record;
    pthread_mutex_lock(&memo->mutex);
    Status status = take_room(task, memo, size, &record);
    pthread_mutex_t *door = enter(memo);
    pthread_mutex_unlock(&memo->mutex);
    if (status == STATUS_OK) {
        *record =
            (MemoRecord){XXH3_64bits(key.data, key.size), (uint32_t)key.size, (uint32_t)value.size};
        memcpy(record->bytes, key.data, key.size);
        memcpy(record->bytes + key.size, value.data, value.size);
        publish(memo, record);
    }
    pthread_mutex_unlock(door);
    return status;
}
