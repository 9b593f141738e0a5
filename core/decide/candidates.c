/* Reading a candidate set. */
#include "core/decide/candidates.h"

#include <stdlib.h>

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

static uint32_t pairs_among_first(const CandidateSet *set, uint32_t count) {
    uint32_t disputed = 0;
    for (uint32_t pair = 0; pair < set->pair_count; pair++)
        disputed += memcmp(set->pairs[pair].holds, set->pairs[pair].holds + 1, count - 1) != 0;
    return disputed;
}

uint32_t candidates_within_pairs(const CandidateSet *set, uint32_t pairs) {
    if (set->pair_count <= pairs)
        return set->count;
    uint32_t fits = 0, fails = set->class_count; /* numbers of classes */
    while (fails - fits > 1) {
        uint32_t middle = (fits + fails) / 2;
        if (pairs_among_first(set, set->classes[middle].first) <= pairs)
            fits = middle;
        else
            fails = middle;
    }
    return set->classes[fits].first;
}

bool candidates_include(const CandidateSet *set, const Graph *dag) {
    for (uint32_t candidate = 0; candidate < set->count; candidate++) {
        Node node = 0;
        while (node < set->nodes.count &&
               node_set_equal(candidate_parents(set, candidate, node), &dag->parents[node]))
            node++;
        if (node == set->nodes.count)
            return true;
    }
    return false;
}
