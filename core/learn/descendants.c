#include "core/learn/descendants.h"

#include <string.h>

#include "core/base/bits.h"

static void unite(Descendants *descendants, Node into, Node other) {
    size_t words = descendants->words;
    uint64_t *restrict set = descendants->sets + into * words;
    const uint64_t *more = descendants_of(descendants, other);
    for (size_t w = 0; w < words; w++)
        set[w] |= more[w];
}

static void rebuild(Descendants *descendants, Node node) {
    if (!descendants->stale[node])
        return;
    descendants->stale[node] = false;
    uint64_t *set = descendants->sets + node * descendants->words;
    memset(set, 0, descendants->words * sizeof *set);
    bit_put(set, node, true);
    const NodeSet *children = &descendants->dag->children[node];
    for (size_t i = 0; i < children->count; i++) {
        rebuild(descendants, children->items[i]);
        unite(descendants, node, children->items[i]);
    }
}

Status descendants_init(Task *task, Descendants *descendants, const Graph *dag) {
    uint32_t count = dag->names.count;
    *descendants = (Descendants){dag, bit_words(count)};
    ALLOC_RAW(task, descendants->sets, count * descendants->words);
    ALLOC_RAW(task, descendants->stale, count);
    ALLOC_RAW(task, descendants->touched, count);
    memset(descendants->stale, true, count);
    for (Node node = 0; node < count; node++)
        rebuild(descendants, node);
    return STATUS_OK;
}

/* The node and its ancestors. */
static void touch_ancestors(Descendants *descendants, Node of) {
    uint32_t touched = 0;
    for (Node node = 0, count = descendants->dag->names.count; node < count; node++) {
        descendants->touched[touched] = node;
        touched += bit_get(descendants_of(descendants, node), of);
    }
    descendants->touched_count = touched;
}

void descendants_after_adding(Descendants *descendants, Edge edge) {
    touch_ancestors(descendants, edge.from);
    for (uint32_t i = 0; i < descendants->touched_count; i++)
        unite(descendants, descendants->touched[i], edge.to);
}

void descendants_after_removing(Descendants *descendants, Node from) {
    touch_ancestors(descendants, from);
    for (uint32_t i = 0; i < descendants->touched_count; i++)
        descendants->stale[descendants->touched[i]] = true;
    for (uint32_t i = 0; i < descendants->touched_count; i++)
        rebuild(descendants, descendants->touched[i]);
}

bool descendants_bypass(const Descendants *descendants, Edge edge) {
    const NodeSet *children = &descendants->dag->children[edge.from];
    for (size_t i = 0; i < children->count; i++)
        if (children->items[i] != edge.to &&
            bit_get(descendants_of(descendants, children->items[i]), edge.to))
            return true;
    return false;
}
