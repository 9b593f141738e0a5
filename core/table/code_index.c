#include "core/table/code_index.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t code_index_hash(Bytes text) {
    return (uint32_t)XXH3_64bits(text.data, text.size);
}

static void place(CodeIndex *index, CodeSlot slot) {
    size_t at = slot.hash, mask = index->capacity - 1;
    while (index->slots[at & mask].code)
        at++;
    index->slots[at & mask] = slot;
    index->count++;
}

Status code_index_reserve(Task *task, CodeIndex *index, size_t count) {
    if (3 * count <= 2 * index->capacity)
        return STATUS_OK;
    CodeIndex grown = {.capacity = 16};
    while (3 * count > 2 * grown.capacity)
        grown.capacity *= 2;
    NEED(task, grown.slots = calloc(grown.capacity, sizeof *grown.slots));
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].code)
            place(&grown, index->slots[i]);
    free(index->slots);
    *index = grown;
    return STATUS_OK;
}

Status code_index_add(Task *task, CodeIndex *index, uint32_t hash, uint32_t code) {
    TRY(code_index_reserve(task, index, index->count + 1));
    place(index, (CodeSlot){hash, code});
    return STATUS_OK;
}

void code_index_free(CodeIndex *index) {
    free(index->slots);
    *index = (CodeIndex){0};
}
