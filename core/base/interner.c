#include "core/base/interner.h"

#include <xxhash.h>

enum {
    FEW_KEYS = 3 /* so few are compared one by one, and have no slots */
};

struct InternerSlot {
    uint32_t hash;
    uint32_t position; /* the key's number plus one; 0 in a free slot */
};

static uint32_t hash_of(Bytes key) {
    return (uint32_t)XXH3_64bits(key.data, key.size);
}

/* The slot that holds the key, or the free one where it belongs. */
static InternerSlot *probe(const Interner *interner, Bytes key, uint32_t hash) {
    for (size_t at = hash;; at++) {
        InternerSlot *slot = &interner->slots[at & (interner->slot_count - 1)];
        if (!slot->position ||
            (slot->hash == hash && bytes_equal(interner->keys.items[slot->position - 1], key)))
            return slot;
    }
}

static void place(InternerSlot *slots, size_t slot_count, InternerSlot slot) {
    size_t at = slot.hash;
    while (slots[at & (slot_count - 1)].position)
        at++;
    slots[at & (slot_count - 1)] = slot;
}

static Status grow(Task *task, Interner *interner) {
    size_t slot_count = interner->slot_count ? 2 * interner->slot_count : 16;
    InternerSlot *slots;
    ALLOC(task, slots, slot_count);
    for (uint32_t i = 0; !interner->slot_count && i < interner->keys.count; i++)
        place(slots, slot_count, (InternerSlot){hash_of(interner->keys.items[i]), i + 1});
    for (size_t i = 0; i < interner->slot_count; i++)
        if (interner->slots[i].position)
            place(slots, slot_count, interner->slots[i]);
    interner->slots = slots;
    interner->slot_count = slot_count;
    return STATUS_OK;
}

static uint32_t find_among_few(const Interner *interner, Bytes key) {
    for (uint32_t i = 0; i < interner->keys.count; i++)
        if (bytes_equal(interner->keys.items[i], key))
            return i;
    return INTERNER_ABSENT;
}

static Status push_copy(Task *task, Interner *interner, Bytes key, uint32_t *number) {
    Bytes copy = {.size = key.size};
    TRY(string_copy(task, key, &copy.data));
    PUSH(task, &interner->keys, copy);
    *number = (uint32_t)interner->keys.count - 1;
    return STATUS_OK;
}

Status interner_add(Task *task, Interner *interner, Bytes key, uint32_t *number) {
    if (!interner->slot_count && interner->keys.count < FEW_KEYS) {
        *number = find_among_few(interner, key);
        return *number == INTERNER_ABSENT ? push_copy(task, interner, key, number) : STATUS_OK;
    }
    if (2 * interner->keys.count >= interner->slot_count)
        TRY(grow(task, interner));
    uint32_t hash = hash_of(key);
    InternerSlot *slot = probe(interner, key, hash);
    if (!slot->position) {
        TRY(push_copy(task, interner, key, number));
        *slot = (InternerSlot){hash, *number + 1};
    }
    *number = slot->position - 1;
    return STATUS_OK;
}

uint32_t interner_find(const Interner *interner, Bytes key) {
    if (!interner->slot_count)
        return find_among_few(interner, key);
    return probe(interner, key, hash_of(key))->position - 1;
}
