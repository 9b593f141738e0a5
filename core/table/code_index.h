/* Finds a column's codes by a hash. It holds no text, so whoever searches does the comparing:
 *
 *     for (size_t at = hash; (code = code_index_next(index, hash, &at));)
 *         if (... the text of `code` is the one ...) */
#pragma once

#include "core/base/text.h"

typedef struct {
    uint32_t hash, code; /* a code of 0 leaves the slot free */
} CodeSlot;

/* Zero is empty. It owns its memory. */
typedef struct {
    CodeSlot *slots;
    size_t count, capacity;
} CodeIndex;

uint32_t code_index_hash(Bytes text);

/* Makes room for `count` codes in all. */
Status code_index_reserve(Task *task, CodeIndex *index, size_t count);
Status code_index_add(Task *task, CodeIndex *index, uint32_t hash, uint32_t code);

/* The next code with this hash, or 0. */
static inline uint32_t code_index_next(const CodeIndex *index, uint32_t hash, size_t *at) {
    while (index->capacity) {
        CodeSlot slot = index->slots[(*at)++ & (index->capacity - 1)];
        if (!slot.code || slot.hash == hash)
            return slot.code;
    }
    return 0;
}

static inline void code_index_prefetch(const CodeIndex *index, uint32_t hash) {
    if (index->capacity)
        __builtin_prefetch(&index->slots[hash & (index->capacity - 1)]);
}

static inline size_t code_index_bytes(const CodeIndex *index) {
    return index->capacity * sizeof *index->slots;
}

void code_index_free(CodeIndex *index);
#define SCOPED_CODE_INDEX __attribute__((cleanup(code_index_free))) CodeIndex
