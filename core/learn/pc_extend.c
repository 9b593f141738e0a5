/* Pog-to-dag for a pog that may have no extension. As in Dor and Tarsi's algorithm, nodes without
 * children are removed one by one, and take their neighbours as parents. A legitimate removal costs
 * nothing; where none is left, the cheapest other one is made. */
#include <math.h>

#include "core/learn/pc_skeleton.h"

typedef struct {
    bool possible;
    size_t surplus;  /* parents past the limit */
    double evidence; /* against the colliders that it would make */
} Removal;

typedef struct {
    const Skeleton *skeleton;
    const Knowledge *knowledge;
    Graph *pog, *dag;
    Removal *removals;
} Extender;

/* The parents of a collider are independent, so their own tie speaks against it. */
static double evidence_against(const Extender *extender, Node parent, const Node *others,
                               size_t count) {
    double evidence = 0;
    for (size_t i = 0; i < count; i++)
        if (!graph_adjacent(extender->pog, parent, others[i]))
            evidence += 1 - skeleton_log_p(extender->skeleton, parent, others[i]);
    return evidence;
}

static void price_removal(Extender *extender, Node node) {
    const NodeSet *parents = &extender->pog->parents[node];
    const NodeSet *neighbours = &extender->pog->neighbours[node];
    size_t family = parents->count + neighbours->count, limit = extender->knowledge->max_parents;
    Removal removal = {.possible = extender->pog->children[node].count == 0,
                       .surplus = family > limit ? family - limit : 0};
    for (size_t i = 0; i < neighbours->count && removal.possible; i++)
        removal.evidence +=
            evidence_against(extender, neighbours->items[i], neighbours->items, i) +
            evidence_against(extender, neighbours->items[i], parents->items, parents->count);
    extender->removals[node] = removal;
}

static bool removal_is_cheaper(const Removal *a, const Removal *b) {
    return a->surplus != b->surplus ? a->surplus < b->surplus : a->evidence < b->evidence;
}

static Node cheapest_removal(const Extender *extender) {
    const Removal *removals = extender->removals;
    Node best = NODE_NONE;
    for (Node node = extender->pog->names.count; node-- > 0;)
        if (removals[node].possible &&
            (best == NODE_NONE || removal_is_cheaper(&removals[node], &removals[best])))
            best = node;
    return best;
}

static Node weakest_parent(const Extender *extender, Node node) {
    const NodeSet *parents = &extender->dag->parents[node];
    Node weakest = NODE_NONE;
    double highest = -INFINITY;
    for (size_t i = 0; i < parents->count; i++) {
        Node parent = parents->items[i];
        double log_p = skeleton_log_p(extender->skeleton, parent, node);
        if (log_p >= highest && !knowledge_requires(extender->knowledge, parent, node)) {
            weakest = parent;
            highest = log_p;
        }
    }
    return weakest;
}

static Status adopt_parents(Task *task, Extender *extender, Node node, const NodeSet *set) {
    while (set->count > 0) {
        Node parent = set->items[set->count - 1];
        TRY(graph_set_link(task, extender->dag, parent, node, LINK_FORWARD));
        graph_unlink(extender->pog, parent, node);
        price_removal(extender, parent);
    }
    return STATUS_OK;
}

static Status remove_node(Task *task, Extender *extender, Node node) {
    TRY(adopt_parents(task, extender, node, &extender->pog->parents[node]));
    TRY(adopt_parents(task, extender, node, &extender->pog->neighbours[node]));
    while (extender->dag->parents[node].count > extender->knowledge->max_parents)
        graph_unlink(extender->dag, weakest_parent(extender, node), node);
    extender->removals[node].possible = false;
    return task_poll(task);
}

Status skeleton_extend(Task *task, const Skeleton *skeleton, const Knowledge *knowledge, Graph *pog,
                       Graph *dag) {
    Extender extender = {.skeleton = skeleton, .knowledge = knowledge, .pog = pog, .dag = dag};
    TRY(graph_init(task, dag, pog->names));
    ALLOC(task, extender.removals, pog->names.count);
    for (Node node = 0; node < pog->names.count; node++)
        price_removal(&extender, node);
    for (Node node; (node = cheapest_removal(&extender)) != NODE_NONE;)
        TRY(remove_node(task, &extender, node));
    return STATUS_OK;
}
