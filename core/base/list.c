#include "core/base/list.h"

#include <string.h>

void *list_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t wanted,
                size_t size) {
    size_t room = *capacity ? 2 * *capacity : 4;
    if (room < wanted)
        room = wanted;
    void *grown = arena_take(arena, room, size);
    if (!grown)
        return NULL;
    if (count)
        memcpy(grown, items, count * size);
    *capacity = room;
    return grown;
}
