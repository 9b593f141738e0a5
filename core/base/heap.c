#include "core/base/heap.h"

#include <string.h>

static void *at(const Heap *heap, size_t index) {
    return heap->bytes.items + index * heap->item_size;
}

Status heap_push(Task *task, Heap *heap, const void *item) {
    RESERVE(task, &heap->bytes, heap->item_size);
    heap->bytes.count += heap->item_size;
    size_t hole = heap->count++;
    for (; hole > 0 && heap->before(item, at(heap, (hole - 1) / 2)); hole = (hole - 1) / 2)
        memcpy(at(heap, hole), at(heap, (hole - 1) / 2), heap->item_size);
    memcpy(at(heap, hole), item, heap->item_size);
    return STATUS_OK;
}

bool heap_pop(Heap *heap, void *item) {
    if (heap->count == 0)
        return false;
    memcpy(item, at(heap, 0), heap->item_size);
    heap->bytes.count -= heap->item_size;
    const void *last = at(heap, --heap->count);
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
        child += child + 1 < heap->count && heap->before(at(heap, child + 1), at(heap, child));
        if (!heap->before(at(heap, child), last))
            break;
        memcpy(at(heap, hole), at(heap, child), heap->item_size);
    }
    memmove(at(heap, hole), last, heap->item_size);
    return true;
}
