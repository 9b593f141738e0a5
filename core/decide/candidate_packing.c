/* A candidate set as bytes. Numbers are little-endian, of 4 bytes unless a size is given; a string
 * is its size and its bytes; a list is its length and its items.
 *
 *     a list of the nodes' names
 *     a list of candidates: name, prior (a double), class (2 bytes)
 *     by node, a list of parent lists; if there are several, each candidate's choice (2 bytes)
 *     a list of classes: size as a string (empty unless sampled), a list of open pairs
 *
 * The disputed pairs follow from the families, and are found again. */
#include "core/decide/candidate_pairs.h"

static Status put_number(Task *task, Text *text, uint64_t number, size_t size) {
    RESERVE(task, text, size);
    for (size_t i = 0; i < size; i++)
        text->items[text->count++] = (char)(number >> 8 * i);
    return STATUS_OK;
}

static Status put_string(Task *task, Text *text, const char *string) {
    TRY(put_number(task, text, strlen(string), 4));
    return text_append(task, text, bytes_of(string));
}

static Status put_candidate(Task *task, Text *text, const CandidateSet *set, uint32_t candidate) {
    uint64_t bits;
    memcpy(&bits, &set->priors[candidate], sizeof bits);
    TRY(put_string(task, text, set->names[candidate]));
    TRY(put_number(task, text, bits, 8));
    return put_number(task, text, set->class_of[candidate], 2);
}

static Status put_families(Task *task, Text *text, const NodeFamilies *families, uint32_t count) {
    TRY(put_number(task, text, families->count, 4));
    for (uint32_t f = 0; f < families->count; f++) {
        TRY(put_number(task, text, families->parents[f].count, 4));
        for (size_t i = 0; i < families->parents[f].count; i++)
            TRY(put_number(task, text, families->parents[f].items[i], 4));
    }
    for (uint32_t c = 0; families->chosen && c < count; c++)
        TRY(put_number(task, text, families->chosen[c], 2));
    return STATUS_OK;
}

static Status put_class(Task *task, Text *text, const CandidateClass *class) {
    TRY(put_string(task, text, class->sampled ? class->size : ""));
    TRY(put_number(task, text, class->open.count, 4));
    for (size_t i = 0; i < class->open.count; i++) {
        TRY(put_number(task, text, class->open.items[i].from, 4));
        TRY(put_number(task, text, class->open.items[i].to, 4));
    }
    return STATUS_OK;
}

Status candidates_pack(Task *task, const CandidateSet *set, Text *packed) {
    TRY(put_number(task, packed, set->nodes.count, 4));
    for (Node v = 0; v < set->nodes.count; v++)
        TRY(put_string(task, packed, set->nodes.items[v]));
    TRY(put_number(task, packed, set->count, 4));
    for (uint32_t c = 0; c < set->count; c++)
        TRY(put_candidate(task, packed, set, c));
    for (Node v = 0; v < set->nodes.count; v++)
        TRY(put_families(task, packed, &set->families[v], set->count));
    TRY(put_number(task, packed, set->class_count, 4));
    for (uint32_t k = 0; k < set->class_count; k++)
        TRY(put_class(task, packed, &set->classes[k]));
    return text_append(task, packed, bytes_of(""));
}

/* Past the end or out of range, a read gives 0 and sets `damaged`, so one check at the end does. */
typedef struct {
    Bytes rest;
    bool damaged;
} Reader;

static uint64_t get_number(Reader *reader, size_t size) {
    uint64_t number = 0;
    reader->damaged |= reader->rest.size < size;
    if (reader->damaged)
        return 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint64_t)(uint8_t)reader->rest.data[i] << 8 * i;
    reader->rest = (Bytes){reader->rest.data + size, reader->rest.size - size};
    return number;
}

static uint32_t get_below(Reader *reader, size_t size, size_t bound) {
    uint64_t number = get_number(reader, size);
    reader->damaged |= number >= bound;
    return reader->damaged ? 0 : (uint32_t)number;
}

static uint32_t get_length(Reader *reader) {
    return get_below(reader, 4, reader->rest.size < 4 ? 0 : reader->rest.size - 3);
}

static Status get_string(Task *task, Reader *reader, const char **string) {
    size_t size = get_length(reader);
    TRY(string_copy(task, (Bytes){reader->rest.data, size}, string));
    reader->rest = (Bytes){reader->rest.data + size, reader->rest.size - size};
    return STATUS_OK;
}

static Status get_nodes(Task *task, Reader *reader, Names *nodes) {
    const char **items;
    nodes->count = get_below(reader, 4, CANDIDATES_MAX_NODES + 1);
    ALLOC(task, items, nodes->count);
    for (Node v = 0; v < nodes->count; v++)
        TRY(get_string(task, reader, &items[v]));
    nodes->items = items;
    return STATUS_OK;
}

static Status get_candidates(Task *task, Reader *reader, CandidateSet *set) {
    const char **names;
    double *priors;
    uint16_t *class_of;
    set->count = get_below(reader, 4, CANDIDATES_MAX + 1);
    ALLOC(task, names, set->count);
    ALLOC(task, priors, set->count);
    ALLOC(task, class_of, set->count);
    for (uint32_t c = 0; c < set->count; c++) {
        TRY(get_string(task, reader, &names[c]));
        uint64_t bits = get_number(reader, 8);
        memcpy(&priors[c], &bits, sizeof bits);
        class_of[c] = (uint16_t)get_below(reader, 2, set->class_count + 1);
        set->class_count += class_of[c] == set->class_count;
    }
    set->names = names;
    set->priors = priors;
    set->class_of = class_of;
    return STATUS_OK;
}

static Status get_families(Task *task, Reader *reader, const CandidateSet *set,
                           NodeFamilies *families) {
    NodeSet *parents;
    uint16_t *chosen = NULL;
    uint32_t count = get_below(reader, 4, set->count + 1);
    reader->damaged |= !count;
    ALLOC(task, parents, count);
    for (uint32_t f = 0; f < count; f++)
        for (uint32_t left = get_length(reader); left; left--)
            PUSH(task, &parents[f], get_below(reader, 4, set->nodes.count));
    if (count > 1)
        ALLOC_RAW(task, chosen, set->count);
    for (uint32_t c = 0; chosen && c < set->count; c++)
        chosen[c] = (uint16_t)get_below(reader, 2, count);
    *families = (NodeFamilies){count, parents, chosen};
    return STATUS_OK;
}

static Status get_classes(Task *task, Reader *reader, CandidateSet *set) {
    CandidateClass *classes;
    reader->damaged |= get_number(reader, 4) != set->class_count;
    ALLOC(task, classes, set->class_count);
    for (uint32_t k = 0; k < set->class_count; k++) {
        const char *size;
        TRY(get_string(task, reader, &size));
        classes[k] = (CandidateClass){.sampled = *size, .size = *size ? size : NULL};
        set->sampled |= classes[k].sampled;
        for (uint32_t left = get_length(reader); left; left--) {
            Node from = get_below(reader, 4, set->nodes.count);
            PUSH(task, &classes[k].open, (Edge){from, get_below(reader, 4, set->nodes.count)});
        }
    }
    for (uint32_t c = 0; c < set->count; c++)
        if (!classes[set->class_of[c]].members++)
            classes[set->class_of[c]].first = c;
    set->classes = classes;
    return STATUS_OK;
}

Status candidates_unpack(Task *task, Bytes packed, CandidateSet *set) {
    Reader reader = {packed};
    NodeFamilies *families;
    *set = (CandidateSet){0};
    TRY(get_nodes(task, &reader, &set->nodes));
    TRY(get_candidates(task, &reader, set));
    ALLOC(task, families, set->nodes.count);
    for (Node v = 0; v < set->nodes.count; v++)
        TRY(get_families(task, &reader, set, &families[v]));
    set->families = families;
    TRY(get_classes(task, &reader, set));
    if (reader.damaged || reader.rest.size)
        return FAIL(task, STORAGE, "The stored candidate set is damaged. Restore a backup.");
    return candidates_index_pairs(task, task->arena, set);
}
