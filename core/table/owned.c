#include "core/table/owned.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void *owned_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    size_t room = MAX(MAX(wanted, *capacity + *capacity / 2), 2 * (OWNED_LOAN / size));
    bool lent = *capacity * size <= OWNED_LOAN;
    void *grown = reallocarray(lent ? NULL : items, room, size);
    if (grown && lent && items)
        memcpy(grown, items, *capacity * size);
    *capacity = grown ? room : *capacity;
    return grown;
}

void owned_free(void *items, size_t bytes) {
    if (bytes > OWNED_LOAN)
        free(items);
}
