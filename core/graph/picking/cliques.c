#include "core/graph/picking/cliques.h"

bool node_set_within(const NodeSet *inner, const NodeSet *outer) {
    for (size_t i = 0; i < inner->count; i++)
        if (!node_set_has(outer, inner->items[i]))
            return false;
    return true;
}

Status node_set_without(Task *task, const NodeSet *set, const NodeSet *removed, NodeSet *rest) {
    *rest = (NodeSet){0};
    RESERVE(task, rest, set->count);
    for (size_t i = 0, skipped = 0; i < set->count; i++) {
        while (skipped < removed->count && removed->items[skipped] < set->items[i])
            skipped++;
        if (skipped == removed->count || removed->items[skipped] != set->items[i])
            rest->items[rest->count++] = set->items[i];
    }
    return STATUS_OK;
}

typedef LIST(Node) NodeStack;

typedef struct {
    const Graph *graph;
    CliqueForest *forest;
    uint32_t *weight;    /* by node: how many of its neighbours have been visited */
    uint32_t *clique_of; /* by node: the first clique that holds it, or CLIQUE_NONE until visited */
    NodeStack *waiting;  /* by weight; a node is left behind in those of its former weights */
    uint32_t heaviest;
} Search;

static Node take_heaviest(Search *search) {
    for (;; search->heaviest--) {
        NodeStack *stack = &search->waiting[search->heaviest];
        while (stack->count) {
            Node node = stack->items[--stack->count];
            if (search->clique_of[node] == CLIQUE_NONE)
                return node;
        }
        if (!search->heaviest)
            return NODE_NONE;
    }
}

static uint32_t find_inner(const CliqueForest *forest, const Clique *clique) {
    uint32_t at = clique->parent;
    for (; at != CLIQUE_NONE; at = forest->items[at].inner) {
        const NodeSet *separator = &forest->items[at].separator;
        if (separator->count < clique->separator.count &&
            node_set_within(separator, &clique->separator))
            break;
    }
    return at;
}

static Status attach(Task *task, Search *search, Clique *clique) {
    uint32_t number = (uint32_t)search->forest->count;
    clique->parent = 0;
    for (size_t i = 0; i < clique->separator.count; i++)
        if (search->clique_of[clique->separator.items[i]] > clique->parent)
            clique->parent = search->clique_of[clique->separator.items[i]];
    /* Any earlier clique with the separator will do. The latest makes a path of what would be a
     * star, and the count's work is the square of a clique's degree. */
    if (node_set_within(&clique->separator, &search->forest->items[number - 1].nodes))
        clique->parent = number - 1;
    Clique *parent = &search->forest->items[clique->parent];
    clique->depth = parent->depth + 1;
    clique->inner = find_inner(search->forest, clique);
    PUSH(task, &parent->adjacent, number);
    PUSH(task, &clique->adjacent, clique->parent);
    return STATUS_OK;
}

static Status open_clique(Task *task, Search *search, Node node) {
    Clique clique = {.parent = CLIQUE_NONE, .inner = CLIQUE_NONE};
    const NodeSet *neighbours = &search->graph->neighbours[node];
    for (size_t i = 0; i < neighbours->count; i++)
        if (search->clique_of[neighbours->items[i]] != CLIQUE_NONE)
            PUSH(task, &clique.separator, neighbours->items[i]);
    TRY(node_set_copy(task, &clique.separator, &clique.nodes));
    if (clique.separator.count)
        TRY(attach(task, search, &clique));
    PUSH(task, search->forest, clique);
    return STATUS_OK;
}

/* A node joins the latest clique if it is joined to all of it. Otherwise that one is maximal. */
static Status visit(Task *task, Search *search, Node node) {
    CliqueForest *forest = search->forest;
    if (!forest->count || search->weight[node] < forest->items[forest->count - 1].nodes.count)
        TRY(open_clique(task, search, node));
    search->clique_of[node] = (uint32_t)forest->count - 1;
    TRY(node_set_add(task, &forest->items[forest->count - 1].nodes, node));
    const NodeSet *neighbours = &search->graph->neighbours[node];
    for (size_t i = 0; i < neighbours->count; i++) {
        Node other = neighbours->items[i];
        if (search->clique_of[other] != CLIQUE_NONE)
            continue;
        uint32_t weight = ++search->weight[other];
        PUSH(task, &search->waiting[weight], other);
        if (weight > search->heaviest)
            search->heaviest = weight;
    }
    return STATUS_OK;
}

Status cliques_find(Task *task, const Graph *chordal, CliqueForest *forest) {
    uint32_t count = chordal->names.count;
    *forest = (CliqueForest){0};
    Search search = {chordal, forest};
    ALLOC(task, search.weight, count);
    ALLOC_RAW(task, search.clique_of, count);
    ALLOC(task, search.waiting, (size_t)count + 1);
    for (Node v = count; v-- > 0;) {
        search.clique_of[v] = CLIQUE_NONE;
        if (chordal->neighbours[v].count)
            PUSH(task, &search.waiting[0], v);
    }
    for (Node node; (node = take_heaviest(&search)) != NODE_NONE;)
        TRY(visit(task, &search, node));
    return STATUS_OK;
}
