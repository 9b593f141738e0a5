/* Reading a candidate set, and finding its disputed pairs. */
#include <stdlib.h>

#include "core/decide/candidate_pairs.h"
#include "core/graph/edges.h"

Link candidate_link(const CandidateSet *set, uint32_t candidate, Node u, Node v) {
    if (node_set_has(candidate_parents(set, candidate, v), u))
        return LINK_FORWARD;
    return node_set_has(candidate_parents(set, candidate, u), v) ? LINK_BACKWARD : LINK_ABSENT;
}

Status candidate_graph(Task *task, const CandidateSet *set, uint32_t candidate, Graph *dag) {
    TRY(graph_init(task, dag, set->nodes));
    for (Node v = 0; v < set->nodes.count; v++) {
        const NodeSet *parents = candidate_parents(set, candidate, v);
        TRY(node_set_copy(task, parents, &dag->parents[v]));
        for (size_t i = 0; i < parents->count; i++)
            PUSH(task, &dag->children[parents->items[i]], v);
    }
    return STATUS_OK;
}

static int compare_with_pair(const void *edge, const void *item) {
    const DisputedPair *pair = item;
    return edge_compare(edge, &(Edge){pair->u, pair->v});
}

uint32_t candidates_find_pair(const CandidateSet *set, Node u, Node v) {
    Edge key = edge_pair((Edge){u, v});
    const DisputedPair *found =
        bsearch(&key, set->pairs, set->pair_count, sizeof *set->pairs, compare_with_pair);
    return found ? (uint32_t)(found - set->pairs) : UINT32_MAX;
}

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
