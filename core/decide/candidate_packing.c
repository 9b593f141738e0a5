/* A candidate set as bytes, in the forms of packing.h. A list is its length and its items.
 *
 *     a list of the nodes' names
 *     a list of candidates: name, prior (a double), class
 *     by node, a list of parent lists; if there are several, each candidate's choice
 *     a list of classes: size as a text (empty unless sampled), a list of open pairs
 *
 * The disputed pairs follow from the families, and are found again. */
#include "core/base/packing.h"
#include "core/decide/candidate_builder.h"

static Status put_candidate(Task *task, Text *text, const CandidateSet *set, uint32_t candidate) {
    TRY(pack_text(task, text, bytes_of(set->names[candidate])));
    TRY(pack_double(task, text, set->priors[candidate]));
    return pack_number(task, text, set->class_of[candidate]);
}

static Status put_families(Task *task, Text *text, const NodeFamilies *families, uint32_t count) {
    TRY(pack_number(task, text, families->count));
    for (uint32_t f = 0; f < families->count; f++) {
        TRY(pack_number(task, text, families->parents[f].count));
        for (size_t i = 0; i < families->parents[f].count; i++)
            TRY(pack_number(task, text, families->parents[f].items[i]));
    }
    for (uint32_t c = 0; families->chosen && c < count; c++)
        TRY(pack_number(task, text, families->chosen[c]));
    return STATUS_OK;
}

static Status put_class(Task *task, Text *text, const CandidateClass *class) {
    TRY(pack_text(task, text, bytes_of(class->sampled ? class->size : "")));
    TRY(pack_number(task, text, class->open.count));
    for (size_t i = 0; i < class->open.count; i++) {
        TRY(pack_number(task, text, class->open.items[i].from));
        TRY(pack_number(task, text, class->open.items[i].to));
    }
    return STATUS_OK;
}

Status candidates_pack(Task *task, const CandidateSet *set, Text *packed) {
    TRY(pack_number(task, packed, set->nodes.count));
    for (Node v = 0; v < set->nodes.count; v++)
        TRY(pack_text(task, packed, bytes_of(set->nodes.items[v])));
    TRY(pack_number(task, packed, set->count));
    for (uint32_t c = 0; c < set->count; c++)
        TRY(put_candidate(task, packed, set, c));
    for (Node v = 0; v < set->nodes.count; v++)
        TRY(put_families(task, packed, &set->families[v], set->count));
    TRY(pack_number(task, packed, set->class_count));
    for (uint32_t k = 0; k < set->class_count; k++)
        TRY(put_class(task, packed, &set->classes[k]));
    return text_append(task, packed, bytes_of(""));
}

static uint32_t get_below(Unpacker *reader, size_t bound) {
    return (uint32_t)unpack_number(reader, bound);
}

static Status get_nodes(Task *task, Unpacker *reader, Names *nodes) {
    const char **items;
    nodes->count = get_below(reader, CANDIDATES_MAX_NODES + 1);
    ALLOC(task, items, nodes->count);
    for (Node v = 0; v < nodes->count; v++)
        TRY(string_copy(task, unpack_text(reader), &items[v]));
    nodes->items = items;
    return STATUS_OK;
}

static Status get_candidates(Task *task, Unpacker *reader, CandidateSet *set) {
    const char **names;
    double *priors;
    uint16_t *class_of;
    set->count = get_below(reader, CANDIDATES_MAX + 1);
    ALLOC(task, names, set->count);
    ALLOC(task, priors, set->count);
    ALLOC(task, class_of, set->count);
    for (uint32_t c = 0; c < set->count; c++) {
        TRY(string_copy(task, unpack_text(reader), &names[c]));
        priors[c] = unpack_double(reader);
        class_of[c] = (uint16_t)get_below(reader, set->class_count + 1);
        set->class_count += class_of[c] == set->class_count;
    }
    set->names = names;
    set->priors = priors;
    set->class_of = class_of;
    return STATUS_OK;
}

static Status get_families(Task *task, Unpacker *reader, const CandidateSet *set,
                           NodeFamilies *families) {
    NodeSet *parents;
    uint16_t *chosen = NULL;
    uint32_t count = get_below(reader, set->count + 1);
    reader->damaged |= !count;
    ALLOC(task, parents, count);
    for (uint32_t f = 0; f < count; f++)
        for (size_t left = unpack_length(reader); left; left--)
            PUSH(task, &parents[f], get_below(reader, set->nodes.count));
    if (count > 1)
        ALLOC_RAW(task, chosen, set->count);
    for (uint32_t c = 0; chosen && c < set->count; c++)
        chosen[c] = (uint16_t)get_below(reader, count);
    *families = (NodeFamilies){count, parents, chosen};
    return STATUS_OK;
}

static Status get_classes(Task *task, Unpacker *reader, CandidateSet *set) {
    CandidateClass *classes;
    reader->damaged |= get_below(reader, CANDIDATES_MAX + 1) != set->class_count;
    ALLOC(task, classes, set->class_count);
    for (uint32_t k = 0; k < set->class_count; k++) {
        const char *size;
        TRY(string_copy(task, unpack_text(reader), &size));
        classes[k] = (CandidateClass){.sampled = *size, .size = *size ? size : NULL};
        set->sampled |= classes[k].sampled;
        for (size_t left = unpack_length(reader); left; left--) {
            Node from = get_below(reader, set->nodes.count);
            PUSH(task, &classes[k].open, (Edge){from, get_below(reader, set->nodes.count)});
        }
    }
    for (uint32_t c = 0; c < set->count; c++)
        if (!classes[set->class_of[c]].members++)
            classes[set->class_of[c]].first = c;
    set->classes = classes;
    return STATUS_OK;
}

Status candidates_unpack(Task *task, Bytes packed, CandidateSet *set) {
    Unpacker reader = {packed};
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
