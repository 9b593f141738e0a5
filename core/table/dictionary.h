/* A column's spellings, end to end in one block, under codes in order of arrival. Code 0 is the
 * empty cell.
 *
 * Looking a spelling up pays only where spellings repeat, and measurements and identifiers rarely
 * do. So past the first DICTIONARY_EXACT, a spelling may get a second code. */
#pragma once

#include "core/table/code_index.h"

#define CODE_NONE UINT32_MAX

enum {
    DICTIONARY_EXACT = 4096
};

typedef struct __attribute__((packed)) {
    uint32_t low;
    uint8_t high;
} TextOffset;

static inline size_t text_offset(TextOffset offset) {
    return (size_t)offset.high << 32 | offset.low;
}

/* It owns its memory, and may be moved by assignment. Zero may be freed. */
typedef struct {
    LIST(char) text;       /* each spelling ends with a NUL */
    LIST(TextOffset) ends; /* by code: where that NUL is */
    CodeIndex index;
    int credit; /* above 0 while recent spellings were mostly known */
} Dictionary;

/* Its first bytes come from the arena, which must outlast it. */
Status dictionary_init(Task *task, Dictionary *dictionary);
void dictionary_free(Dictionary *dictionary);
size_t dictionary_bytes(const Dictionary *dictionary);

static inline size_t dictionary_count(const Dictionary *dictionary) {
    return dictionary->ends.count;
}

/* It ends with a NUL, and lasts until the next dictionary_add. */
static inline Bytes dictionary_get(const Dictionary *dictionary, size_t code) {
    size_t start = code ? text_offset(dictionary->ends.items[code - 1]) + 1 : 0;
    const char *data = dictionary->text.items + start;
    return (Bytes){data, *data ? text_offset(dictionary->ends.items[code]) - start : 0};
}

/* A code for the text, which holds no NUL. O(its size). */
Status dictionary_add(Task *task, Dictionary *dictionary, Bytes text, uint32_t *code);

/* CODE_NONE unless it is known, and perhaps also if its code is DICTIONARY_EXACT or more. */
uint32_t dictionary_find(const Dictionary *dictionary, Bytes text);

/* Whether any code has this text. O(all the text) at worst. */
bool dictionary_holds(const Dictionary *dictionary, Bytes text);

/* Overwrites a spelling that no row holds any more. Its code reads as empty from then on. */
void dictionary_erase(Dictionary *dictionary, uint32_t code);
