#include "core/table/dictionary.h"

#include <sys/param.h>

#include "core/table/owned.h"

enum {
    UNINDEXED = 8, /* so few are compared one by one, and a single row needs no index */
    /* One spelling in 128, by its hash, is always looked up. That tells whether the rest should be:
     * while 15 in 16 of those are found. */
    SAMPLE_SHIFT = 25,
    MISS_COST = 15,
    MOST_CREDIT = 64,
};

static Status append(Task *task, Dictionary *dictionary, Bytes text, uint32_t *code) {
    OWNED_RESERVE(task, &dictionary->text, text.size + 1);
    OWNED_RESERVE(task, &dictionary->ends, 1);
    size_t start = dictionary->text.count, end = start + text.size;
    dictionary->text.count = end + 1;
    *code = (uint32_t)dictionary->ends.count++;
    dictionary->ends.items[*code] = (TextOffset){(uint32_t)end, (uint8_t)(end >> 32)};
    *(char *)mempcpy(dictionary->text.items + start, text.data, text.size) = '\0';
    return STATUS_OK;
}

Status dictionary_init(Task *task, Dictionary *dictionary) {
    *dictionary = (Dictionary){0};
    OWNED_BORROW(task, &dictionary->text);
    OWNED_BORROW(task, &dictionary->ends);
    return append(task, dictionary, bytes_of(""), &(uint32_t){0});
}

void dictionary_free(Dictionary *dictionary) {
    OWNED_FREE(dictionary->text);
    OWNED_FREE(dictionary->ends);
    code_index_free(&dictionary->index);
    *dictionary = (Dictionary){0};
}

size_t dictionary_bytes(const Dictionary *dictionary) {
    return OWNED_BYTES(dictionary->text) + OWNED_BYTES(dictionary->ends) +
           code_index_bytes(&dictionary->index);
}

static uint32_t find_unindexed(const Dictionary *dictionary, Bytes text) {
    for (uint32_t code = 0; code < dictionary_count(dictionary); code++)
        if (bytes_equal(dictionary_get(dictionary, code), text))
            return code;
    return CODE_NONE;
}

static uint32_t find_indexed(const Dictionary *dictionary, Bytes text, uint32_t hash) {
    size_t at = hash;
    for (uint32_t code; (code = code_index_next(&dictionary->index, hash, &at));)
        if (bytes_equal(dictionary_get(dictionary, code), text))
            return code;
    return CODE_NONE;
}

uint32_t dictionary_find(const Dictionary *dictionary, Bytes text) {
    return text.size == 0 || dictionary_count(dictionary) <= UNINDEXED
               ? find_unindexed(dictionary, text)
               : find_indexed(dictionary, text, code_index_hash(text));
}

static Status add_unindexed(Task *task, Dictionary *dictionary, Bytes text, uint32_t *code) {
    if ((*code = find_unindexed(dictionary, text)) != CODE_NONE)
        return STATUS_OK;
    TRY(append(task, dictionary, text, code));
    for (uint32_t known = 1; *code == UNINDEXED && known <= UNINDEXED; known++)
        TRY(code_index_add(task, &dictionary->index,
                           code_index_hash(dictionary_get(dictionary, known)), known));
    return STATUS_OK;
}

Status dictionary_add(Task *task, Dictionary *dictionary, Bytes text, uint32_t *code) {
    if (text.size == 0 || dictionary_count(dictionary) <= UNINDEXED)
        return add_unindexed(task, dictionary, text, code);
    uint32_t hash = code_index_hash(text);
    bool sampled = hash >> SAMPLE_SHIFT == 0;
    if (!sampled && dictionary->credit <= 0 && dictionary_count(dictionary) >= DICTIONARY_EXACT)
        return append(task, dictionary, text, code);
    *code = find_indexed(dictionary, text, hash);
    if (sampled)
        dictionary->credit = *code == CODE_NONE ? MAX(dictionary->credit - MISS_COST, -MOST_CREDIT)
                                                : MIN(dictionary->credit + 1, MOST_CREDIT);
    if (*code != CODE_NONE)
        return STATUS_OK;
    TRY(append(task, dictionary, text, code));
    return code_index_add(task, &dictionary->index, hash, *code);
}

bool dictionary_holds(const Dictionary *dictionary, Bytes text) {
    if (dictionary_find(dictionary, text) != CODE_NONE)
        return true;
    for (size_t code = DICTIONARY_EXACT; code < dictionary_count(dictionary); code++)
        if (bytes_equal(dictionary_get(dictionary, code), text))
            return true;
    return false;
}

/* Its slot in the index stays, and matches no text. */
void dictionary_erase(Dictionary *dictionary, uint32_t code) {
    Bytes text = dictionary_get(dictionary, code);
    memset(dictionary->text.items + (text.data - dictionary->text.items), 0, text.size);
}
