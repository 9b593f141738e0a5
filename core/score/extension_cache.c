#include "core/score/extension_cache.h"

/* A record is this, then the order, then the counts. Writing it to fresh memory is much of a set's
 * cost, so the counts are no wider than the view's total needs. */
typedef struct {
    uint64_t cells;
    Node order[];
} Record;

static size_t count_bytes(ExtensionCache cache) {
    uint64_t total = cache.extender->counter->view->total;
    return total <= UINT16_MAX ? 2 : total <= UINT32_MAX ? 4 : 8;
}

static size_t counts_offset(uint32_t depth) {
    return round_up(sizeof(Record) + depth * sizeof(Node), 16);
}

static void pack(const uint64_t *counts, size_t count, size_t bytes, void *restrict packed) {
    for (size_t i = 0; bytes == 2 && i < count; i++)
        ((uint16_t *)packed)[i] = (uint16_t)counts[i];
    for (size_t i = 0; bytes == 4 && i < count; i++)
        ((uint32_t *)packed)[i] = (uint32_t)counts[i];
    if (bytes == 8)
        memcpy(packed, counts, count * bytes);
}

static void unpack(const void *packed, size_t count, size_t bytes, uint64_t *restrict counts) {
    for (size_t i = 0; bytes == 2 && i < count; i++)
        counts[i] = ((const uint16_t *)packed)[i];
    for (size_t i = 0; bytes == 4 && i < count; i++)
        counts[i] = ((const uint32_t *)packed)[i];
    if (bytes == 8)
        memcpy(counts, packed, count * bytes);
}

static Status key_of(Task *task, ExtensionCache cache, TermSet set, Bytes *key) {
    set.child_states = 0;
    return term_set_key(task, &set, cache.extender->stretch, key);
}

Status extension_keep(Task *task, ExtensionCache cache, const TermSet *set,
                      const Extension *extension) {
    size_t count = extension->cells * cache.extender->width;
    size_t size = counts_offset(set->count) + count * count_bytes(cache);
    char *bytes;
    ALLOC_RAW(task, bytes, size);
    Record *record = (Record *)bytes;
    record->cells = extension->cells;
    memcpy(record->order, extension->order, set->count * sizeof(Node));
    pack(extension->counts, count, count_bytes(cache), bytes + counts_offset(set->count));
    Bytes key;
    TRY(key_of(task, cache, *set, &key));
    return memo_put(task, cache.memo, key, (Bytes){bytes, size});
}

Status extension_recall(Task *task, ExtensionCache cache, const TermSet *set, Extension *found) {
    Bytes key;
    const void *kept;
    TRY(key_of(task, cache, *set, &key));
    TRY(memo_get(task, cache.memo, key, &kept));
    if (!kept)
        return STATUS_OK;
    const Record *record = kept;
    size_t count = record->cells * cache.extender->width;
    uint64_t *counts;
    ALLOC_RAW(task, counts, count);
    unpack((const char *)kept + counts_offset(set->count), count, count_bytes(cache), counts);
    *found = (Extension){record->order, set->count, record->cells, counts};
    return STATUS_OK;
}

static Status recall_without(Task *task, ExtensionCache cache, const TermSet *set, size_t position,
                             Extension *found) {
    TermSet smaller;
    TRY(term_set_without(task, set, position, &smaller));
    return extension_recall(task, cache, &smaller, found);
}

Status extension_recall_subset(Task *task, ExtensionCache cache, const TermSet *set, Node newest,
                               Extension *found) {
    for (size_t i = 0; i < set->count && !found->counts; i++)
        if (set->nodes[i] == newest)
            TRY(recall_without(task, cache, set, i, found));
    for (size_t i = 0; i < set->count && !found->counts; i++)
        if (set->nodes[i] != newest)
            TRY(recall_without(task, cache, set, i, found));
    for (size_t i = 0; i < set->count && !found->counts; i++)
        TRY(extension_recall(task, cache, &(TermSet){set->nodes + i, 1, set->observed}, found));
    return STATUS_OK;
}
