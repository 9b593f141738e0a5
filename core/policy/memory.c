#include "core/policy/memory.h"

#include "core/base/packing.h"

void memory_init(Memory *memory) {
    *memory = (Memory){PTHREAD_MUTEX_INITIALIZER};
}

void memory_destroy(Memory *memory) {
    pthread_mutex_destroy(&memory->lock);
}

static uint32_t count_prepared(const Memory *memory) {
    return memory->prepared_ever < POLICY_MAX_PREPARED ? (uint32_t)memory->prepared_ever
                                                       : POLICY_MAX_PREPARED;
}

static const Recollection *find_prepared(const Memory *memory, XXH128_hash_t key) {
    for (uint32_t i = 0; i < count_prepared(memory); i++)
        if (XXH128_isEqual(memory->prepared[i].key, key))
            return &memory->prepared[i];
    return NULL;
}

bool memory_recall(Memory *memory, XXH128_hash_t key, Advice *advice) {
    pthread_mutex_lock(&memory->lock);
    const Recollection *found = &memory->recent[key.low64 % MEMORY_RECENT];
    if (!XXH128_isEqual(found->key, key))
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

bool memory_recall_worths(Memory *memory, XXH128_hash_t key, QuestionWorths *worths) {
    pthread_mutex_lock(&memory->lock);
    bool found = XXH128_isEqual(memory->appraised, key);
    worths->count = found ? memory->worth_count : 0;
    memcpy(worths->items, memory->worths, worths->count * sizeof *worths->items);
    pthread_mutex_unlock(&memory->lock);
    return found;
}

void memory_note_worths(Memory *memory, XXH128_hash_t key, const QuestionWorths *worths) {
    pthread_mutex_lock(&memory->lock);
    memory->appraised = key;
    memory->worth_count = worths->count;
    memcpy(memory->worths, worths->items, worths->count * sizeof *worths->items);
    pthread_mutex_unlock(&memory->lock);
}

static Status pack_recollection(Task *task, Text *out, const Recollection *recollection) {
    const Advice *advice = &recollection->advice;
    TRY(pack_word(task, out, recollection->key.low64));
    TRY(pack_word(task, out, recollection->key.high64));
    TRY(pack_number(task, out, advice->action));
    TRY(pack_number(task, out, advice->pair));
    TRY(pack_double(task, out, advice->expected_cost));
    TRY(pack_double(task, out, advice->cost_margin));
    TRY(pack_double(task, out, advice->lower_bound));
    TRY(pack_double(task, out, advice->expected_questions));
    return pack_number(task, out, advice->exact);
}

static Recollection unpack_recollection(Unpacker *in) {
    Recollection recollection;
    Advice *advice = &recollection.advice;
    recollection.key.low64 = unpack_word(in);
    recollection.key.high64 = unpack_word(in);
    advice->action = (Action)unpack_number(in, COUNT_OF(action_names));
    advice->pair = (uint32_t)unpack_number(in, POLICY_MAX_PAIRS);
    advice->expected_cost = unpack_double(in);
    advice->cost_margin = unpack_double(in);
    advice->lower_bound = unpack_double(in);
    advice->expected_questions = unpack_double(in);
    advice->exact = unpack_number(in, 2);
    return recollection;
}

Status memory_pack(Task *task, Memory *memory, Text *packed) {
    Status status = STATUS_OK;
    pthread_mutex_lock(&memory->lock);
    uint64_t end = memory->prepared_ever;
    for (uint64_t i = end - count_prepared(memory); i < end && status == STATUS_OK; i++)
        status = pack_recollection(task, packed, &memory->prepared[i % POLICY_MAX_PREPARED]);
    pthread_mutex_unlock(&memory->lock);
    return status;
}

void memory_unpack(Memory *memory, Bytes packed) {
    for (Unpacker in = {packed}; in.rest.size;) {
        Recollection recollection = unpack_recollection(&in);
        if (!in.damaged)
            memory_keep(memory, recollection);
    }
}
