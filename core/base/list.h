/* Growable arrays in an arena. Zero is an empty list. Growth moves the items. */
#pragma once

#include "core/base/task.h"

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

/* A copy of the `count` items with room for `wanted` or more, or NULL. */
void *list_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t wanted,
                size_t size);

/* Makes room for `extra` more items, or returns from the caller with the list unchanged. */
#define RESERVE(task, list, extra)                                                                 \
    do {                                                                                           \
        if (!(list)->items || (list)->count + (extra) > (list)->capacity) {                        \
            void *grown_ =                                                                         \
                list_grow((task)->arena, (list)->items, (list)->count, &(list)->capacity,          \
                          (list)->count + (extra), sizeof *(list)->items);                         \
            NEED(task, grown_);                                                                    \
            (list)->items = grown_;                                                                \
        }                                                                                          \
    } while (0)

#define PUSH(task, list, ...)                                                                      \
    do {                                                                                           \
        RESERVE(task, list, 1);                                                                    \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)
