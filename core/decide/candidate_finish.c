/* From what a builder has gathered to a set that borrows nothing. */
#include <math.h>
#include <stdlib.h>

#include "core/decide/candidate_builder.h"
#include "core/graph/edges.h"

/* Appends the pairs of `child` with those parents that only some of its families have. `uses` is
 * all zero before and after. */
static Status dispute_parents(Task *task, const NodeFamilies *families, Node child, uint32_t *uses,
                              EdgeList *pairs) {
    for (uint32_t f = 0; f < families->count; f++)
        for (size_t i = 0; i < families->parents[f].count; i++)
            uses[families->parents[f].items[i]]++;
    for (uint32_t f = 0; f < families->count; f++)
        for (size_t i = 0; i < families->parents[f].count; i++) {
            Node parent = families->parents[f].items[i];
            if (uses[parent] && uses[parent] < families->count)
                PUSH(task, pairs, edge_pair((Edge){parent, child}));
            uses[parent] = 0;
        }
    return STATUS_OK;
}

static Status find_disputed(Task *task, const CandidateSet *set, EdgeList *pairs) {
    uint32_t *uses;
    ALLOC(task, uses, set->nodes.count);
    RESERVE(task, pairs, 1);
    for (Node v = 0; v < set->nodes.count; v++)
        TRY(dispute_parents(task, &set->families[v], v, uses, pairs));
    qsort(pairs->items, pairs->count, sizeof *pairs->items, edge_compare);
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (!kept || edge_compare(&pairs->items[kept - 1], &pairs->items[i]) != 0)
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
    return STATUS_OK;
}

static void mark_holders(const CandidateSet *set, Node parent, Node child, Link link,
                         uint8_t *holds) {
    const NodeFamilies *families = &set->families[child];
    uint8_t by_family[CANDIDATES_MAX];
    for (uint32_t f = 0; f < families->count; f++)
        by_family[f] = node_set_has(&families->parents[f], parent) ? (uint8_t)link : LINK_ABSENT;
    for (uint32_t c = 0; families->chosen && c < set->count; c++)
        holds[c] |= by_family[families->chosen[c]];
}

Status candidates_index_pairs(Task *task, Arena *home, CandidateSet *set) {
    EdgeList disputed = {0};
    TRY(find_disputed(task, set, &disputed));
    if (disputed.count * set->count > CANDIDATES_MAX_HOLDINGS)
        return FAIL(task, LIMIT,
                    "The %u candidates disagree on %zu pairs, and the limit on candidates times "
                    "disputed pairs is %d. Give fewer candidates, or more similar ones.",
                    set->count, disputed.count, CANDIDATES_MAX_HOLDINGS);
    Task keep = task_using(task, home);
    DisputedPair *pairs;
    uint8_t *links;
    ALLOC(&keep, pairs, disputed.count);
    ALLOC(&keep, links, disputed.count * set->count);
    for (size_t i = 0; i < disputed.count; i++) {
        TRY(task_poll(task));
        uint8_t *holds = links + i * set->count;
        pairs[i] = (DisputedPair){disputed.items[i].from, disputed.items[i].to, holds};
        mark_holders(set, pairs[i].u, pairs[i].v, LINK_FORWARD, holds);
        mark_holders(set, pairs[i].v, pairs[i].u, LINK_BACKWARD, holds);
    }
    set->pair_count = (uint32_t)disputed.count;
    set->pairs = pairs;
    set->links = links;
    return STATUS_OK;
}

static Status keep_priors(Task *task, const CandidateBuilder *builder, CandidateSet *set) {
    double largest = 0, total = 0, *priors;
    for (uint32_t c = 0; c < set->count; c++)
        largest = fmax(largest, builder->weights.items[c]);
    if (largest == 0)
        return FAIL(task, INVALID, "Every prior is 0. Give at least one candidate a weight.");
    ALLOC_RAW(task, priors, set->count);
    /* Scaling by a power of two is exact, and keeps the sum from overflowing. */
    for (uint32_t c = 0; c < set->count; c++) {
        priors[c] = scalbn(builder->weights.items[c], -ilogb(largest));
        total += priors[c];
    }
    for (uint32_t c = 0; c < set->count; c++)
        priors[c] /= total;
    set->priors = priors;
    return STATUS_OK;
}

static Status keep_node(Task *task, const CandidateBuilder *builder, Node node,
                        NodeFamilies *families) {
    const Interner *sets = &builder->tables[node].parent_sets;
    NodeSet *parents;
    ALLOC(task, parents, sets->keys.count);
    for (size_t f = 0; f < sets->keys.count; f++) {
        NodeSet key = {(Node *)sets->keys.items[f].data, sets->keys.items[f].size / sizeof(Node)};
        TRY(node_set_copy(task, &key, &parents[f]));
    }
    uint16_t *chosen = NULL;
    if (sets->keys.count > 1) {
        ALLOC_RAW(task, chosen, candidates_added(builder));
        for (uint32_t c = 0; c < candidates_added(builder); c++)
            chosen[c] = ((const uint16_t *)builder->rows.keys.items[c].data)[node];
    }
    *families = (NodeFamilies){(uint32_t)sets->keys.count, parents, chosen};
    return STATUS_OK;
}

static Status keep_class(Task *task, const CandidateClass *class, CandidateClass *copy) {
    *copy = (CandidateClass){class->first, class->members, class->sampled};
    for (size_t i = 0; i < class->open.count; i++)
        PUSH(task, &copy->open, class->open.items[i]);
    return class->sampled ? string_copy(task, bytes_of(class->size), &copy->size) : STATUS_OK;
}

static Status keep_candidates(Task *task, const CandidateBuilder *builder, CandidateSet *set) {
    const char **names;
    uint16_t *class_of;
    CandidateClass *classes;
    set->class_count = (uint32_t)builder->classes.count;
    ALLOC(task, names, set->count);
    ALLOC(task, class_of, set->count);
    ALLOC(task, classes, set->class_count);
    for (uint32_t c = 0; c < set->count; c++) {
        TRY(string_copy(task, builder->names.keys.items[c], &names[c]));
        class_of[c] = builder->class_of.items[c];
    }
    for (uint32_t k = 0; k < set->class_count; k++) {
        TRY(keep_class(task, &builder->classes.items[k], &classes[k]));
        set->sampled |= classes[k].sampled;
    }
    set->names = names;
    set->class_of = class_of;
    set->classes = classes;
    return STATUS_OK;
}

Status candidates_finish(Task *task, const CandidateBuilder *builder, Arena *home,
                         CandidateSet *set) {
    *set = (CandidateSet){.count = candidates_added(builder)};
    if (!set->count)
        return FAIL(task, INVALID, "There are no candidates. Give at least one DAG.");
    Task keep = task_using(task, home);
    NodeFamilies *families;
    TRY(keep_priors(&keep, builder, set));
    TRY(names_copy(&keep, builder->nodes, &set->nodes));
    ALLOC(&keep, families, set->nodes.count);
    for (Node v = 0; v < set->nodes.count; v++)
        TRY(keep_node(&keep, builder, v, &families[v]));
    set->families = families;
    TRY(keep_candidates(&keep, builder, set));
    return candidates_index_pairs(task, home, set);
}
