/* A priority queue of small items, in an arena. */
#pragma once

#include "core/base/list.h"

typedef struct {
    size_t item_size;
    bool (*before)(const void *a, const void *b); /* a total order keeps results reproducible */
    size_t count;
    LIST(char) bytes;
} Heap;

#define HEAP_OF(Type, comes_before) ((Heap){.item_size = sizeof(Type), .before = (comes_before)})

/* O(log n). Every push must use the same arena. */
Status heap_push(Task *task, Heap *heap, const void *item);

/* Copies out the first item and removes it. False if there is none. O(log n). */
bool heap_pop(Heap *heap, void *item);
