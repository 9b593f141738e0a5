#include "core/policy/memory.h"

#include <endian.h>

enum {
    RECORD_WORDS = 7
};

typedef union {
    uint64_t words[RECORD_WORDS];
    struct {
        uint64_t low, high, choice;
        double cost, margin, bound, questions;
    };
} Record;

void memory_init(Memory *memory) {
    *memory = (Memory){PTHREAD_MUTEX_INITIALIZER};
}

void memory_destroy(Memory *memory) {
    pthread_mutex_destroy(&memory->lock);
}

static bool holds_key(const Recollection *recollection, XXH128_hash_t key) {
    return recollection->key.low64 == key.low64 && recollection->key.high64 == key.high64;
}

static uint32_t count_prepared(const Memory *memory) {
    return memory->prepared_ever < POLICY_MAX_PREPARED ? (uint32_t)memory->prepared_ever
                                                       : POLICY_MAX_PREPARED;
}

static const Recollection *find_prepared(const Memory *memory, XXH128_hash_t key) {
    for (uint32_t i = 0; i < count_prepared(memory); i++)
        if (holds_key(&memory->prepared[i], key))
            return &memory->prepared[i];
    return NULL;
}

bool memory_recall(Memory *memory, XXH128_hash_t key, Advice *advice) {
    pthread_mutex_lock(&memory->lock);
    const Recollection *found = &memory->recent[key.low64 % MEMORY_RECENT];
    if (!holds_key(found, key))
        found = find_prepared(memory, key);
    if (found)
        *advice = found->advice;
    pthread_mutex_unlock(&memory->lock);
    return found;
}

void memory_note(Memory *memory, Recollection recollection) {
    pthread_mutex_lock(&memory->lock);
    memory->recent[recollection.key.low64 % MEMORY_RECENT] = recollection;
    pthread_mutex_unlock(&memory->lock);
}

void memory_keep(Memory *memory, Recollection recollection) {
    pthread_mutex_lock(&memory->lock);
    if (!find_prepared(memory, recollection.key))
        memory->prepared[memory->prepared_ever++ % POLICY_MAX_PREPARED] = recollection;
    pthread_mutex_unlock(&memory->lock);
}

uint32_t memory_kept(Memory *memory) {
    pthread_mutex_lock(&memory->lock);
    uint32_t count = count_prepared(memory);
    pthread_mutex_unlock(&memory->lock);
    return count;
}

static Record record_of(const Recollection *recollection) {
    const Advice *advice = &recollection->advice;
    Record record = {
        .low = recollection->key.low64,
        .high = recollection->key.high64,
        .choice = advice->pair | (uint64_t)advice->action << 32 | (uint64_t)advice->exact << 40,
        .cost = advice->expected_cost,
        .margin = advice->cost_margin,
        .bound = advice->lower_bound,
        .questions = advice->expected_questions,
    };
    for (int word = 0; word < RECORD_WORDS; word++)
        record.words[word] = htole64(record.words[word]);
    return record;
}

static Recollection recollection_of(Record record) {
    for (int word = 0; word < RECORD_WORDS; word++)
        record.words[word] = le64toh(record.words[word]);
    Advice advice = {
        .action = (Action)(record.choice >> 32 & 3),
        .pair = (uint32_t)record.choice,
        .expected_cost = record.cost,
        .cost_margin = record.margin,
        .lower_bound = record.bound,
        .expected_questions = record.questions,
        .exact = record.choice >> 40 & 1,
    };
    return (Recollection){{record.low, record.high}, advice};
}

Status memory_pack(Task *task, Memory *memory, Text *packed) {
    Record records[POLICY_MAX_PREPARED];
    pthread_mutex_lock(&memory->lock);
    uint32_t count = count_prepared(memory);
    for (uint32_t i = 0; i < count; i++)
        records[i] =
            record_of(&memory->prepared[(memory->prepared_ever - count + i) % POLICY_MAX_PREPARED]);
    pthread_mutex_unlock(&memory->lock);
    return text_append(task, packed, (Bytes){(const char *)records, count * sizeof *records});
}

void memory_unpack(Memory *memory, Bytes packed) {
    for (size_t offset = 0; offset + sizeof(Record) <= packed.size; offset += sizeof(Record)) {
        Record record;
        memcpy(&record, packed.data + offset, sizeof record);
        memory_keep(memory, recollection_of(record));
    }
}
