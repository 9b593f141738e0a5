/* Advice that has been worked out, by a digest of its situation. Any thread may call. */
#pragma once

#include <pthread.h>
#include <xxhash.h>

#include "core/policy/policy.h"

enum {
    MEMORY_RECENT = 64
};

typedef struct {
    XXH128_hash_t key;
    Advice advice;
} Recollection;

typedef struct {
    pthread_mutex_t lock;
    Recollection prepared[POLICY_MAX_PREPARED]; /* kept; when it is full the oldest makes room */
    uint64_t prepared_ever;
    Recollection recent[MEMORY_RECENT]; /* each takes the slot of its key */

    XXH128_hash_t appraised; /* the last situation whose questions were listed */
    QuestionWorth worths[POLICY_MAX_PAIRS];
    size_t worth_count;
} Memory;

void memory_init(Memory *memory);
void memory_destroy(Memory *memory);

bool memory_recall(Memory *memory, XXH128_hash_t key, Advice *advice);
void memory_note(Memory *memory, Recollection recollection);
void memory_keep(Memory *memory, Recollection recollection);
uint32_t memory_kept(Memory *memory);

/* `worths` has room for every pair. */
bool memory_recall_worths(Memory *memory, XXH128_hash_t key, QuestionWorths *worths);
void memory_note_worths(Memory *memory, XXH128_hash_t key, const QuestionWorths *worths);

/* What is kept, the oldest first: each key's low and high words, and its advice field by field. */
Status memory_pack(Task *task, Memory *memory, Text *packed);
void memory_unpack(Memory *memory, Bytes packed);
