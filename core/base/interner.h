/* Numbers distinct keys 0, 1, 2, ... in order of arrival. Beside a list of values it is a map. */
#pragma once

#include "core/base/text.h"

#define INTERNER_ABSENT UINT32_MAX

typedef struct InternerSlot InternerSlot;

/* Zero is empty. Every add must use the same arena. */
typedef struct {
    LIST(Bytes) keys; /* copies, aligned to 16 bytes and ending with a NUL */
    InternerSlot *slots;
    size_t slot_count;
} Interner;

/* The key's number, which equals the former keys.count if it is new. O(size of the key). */
Status interner_add(Task *task, Interner *interner, Bytes key, uint32_t *number);

/* The key's number, or INTERNER_ABSENT. */
uint32_t interner_find(const Interner *interner, Bytes key);
