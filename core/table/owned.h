/* Memory outside any arena, for what grows with a dataset: growth leaves no old copy behind. A
 * block may start as OWNED_LOAN bytes of an arena, so that a single row costs no malloc for each
 * column. */
#pragma once

#include "core/base/list.h"

enum {
    OWNED_LOAN = 48
};

/* The block of `*capacity` items with room for `wanted` or more, or NULL with nothing changed. */
void *owned_grow(void *items, size_t *capacity, size_t wanted, size_t size);
void owned_free(void *items, size_t bytes);

#define OWNED_BORROW(task, list)                                                                   \
    do {                                                                                           \
        (list)->capacity = OWNED_LOAN / sizeof *(list)->items;                                     \
        ALLOC_RAW(task, (list)->items, (list)->capacity);                                          \
    } while (0)

/* As RESERVE and PUSH. */
#define OWNED_RESERVE(task, list, extra)                                                           \
    do {                                                                                           \
        if ((list)->count + (extra) > (list)->capacity) {                                          \
            void *grown_ = owned_grow((list)->items, &(list)->capacity, (list)->count + (extra),   \
                                      sizeof *(list)->items);                                      \
            NEED(task, grown_);                                                                    \
            (list)->items = grown_;                                                                \
        }                                                                                          \
    } while (0)

#define OWNED_PUSH(task, list, ...)                                                                \
    do {                                                                                           \
        OWNED_RESERVE(task, list, 1);                                                              \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

#define OWNED_BYTES(list) ((list).count * sizeof *(list).items)
#define OWNED_FREE(list) owned_free((list).items, (list).capacity * sizeof *(list).items)
