/* The DAG that a move leads to. Only the undirected parts around its two ends are directed anew. */
#include "core/graph/pog.h"
#include "core/graph/region.h"
#include "core/learn/class_search.h"

/* Directs all the node's undirected edges: inwards from the clique, and outwards to the rest. */
static Status direct_around(Task *task, Region *region, Node node, const NodeSet *clique) {
    const NodeSet *neighbours = &region->graph.neighbours[node];
    while (neighbours->count > 0) {
        Node other = neighbours->items[neighbours->count - 1];
        bool inwards = node_set_has(clique, region->nodes.items[other]);
        TRY(graph_set_link(task, &region->graph, other, node,
                           inwards ? LINK_FORWARD : LINK_BACKWARD));
    }
    return STATUS_OK;
}

static Status direct_region(Task *task, Region *region, const Move *move, bool *found) {
    Node from = region_node(region, move->edge.from), to = region_node(region, move->edge.to);
    TRY(direct_around(task, region, to, move->clique));
    if (move->kind == MOVE_REVERSE)
        TRY(direct_around(task, region, from, &(NodeSet){0}));
    if (move->kind != MOVE_REMOVE)
        TRY(graph_set_link(task, &region->graph, from, to, LINK_FORWARD));
    TRY(pog_try_extend(task, &region->graph, &region->graph, found));
    if (move->kind == MOVE_REMOVE)
        graph_unlink(&region->graph, from, to);
    return STATUS_OK;
}

/* The node's parents in the region, and those that it had outside. */
static Status family_in(Task *task, const Graph *dag, const Region *region, Node inner,
                        NewFamily *family) {
    *family = (NewFamily){region->nodes.items[inner]};
    const NodeSet *old = &dag->parents[family->child], *inside = &region->graph.parents[inner];
    for (size_t i = 0; i < old->count; i++)
        if (!node_set_has(&region->nodes, old->items[i]))
            PUSH(task, &family->parents, old->items[i]);
    for (size_t i = 0; i < inside->count; i++)
        TRY(node_set_add(task, &family->parents, region->nodes.items[inside->items[i]]));
    return STATUS_OK;
}

/* Takes the family into the step, unless that is ruled out. */
static Status step_add(Task *task, const ClassSearch *search, NewFamily family, ClassStep *step) {
    const NodeSet *old_parents = &search->now.dag.parents[family.child];
    if (node_set_equal(old_parents, &family.parents))
        return STATUS_OK;
    if (!knowledge_admits_family(search->now.knowledge, family.child, &family.parents)) {
        step->score = SCORE_NONE;
        return STATUS_OK;
    }
    Score old, new;
    TRY(scorer_family(task, search->scorer, family.child, old_parents, &old));
    TRY(scorer_family(task, search->scorer, family.child, &family.parents, &new));
    step->score += new - old;
    PUSH(task, &step->families, family);
    return STATUS_OK;
}

Status class_step_by_move(Task *task, const ClassSearch *search, const Move *move,
                          ClassStep *step) {
    Edge ends = edge_pair(move->edge);
    Region region;
    bool found;
    TRY(region_around(task, &search->now.pog, &(NodeSet){(Node[]){ends.from, ends.to}, 2},
                      &region));
    TRY(direct_region(task, &region, move, &found));
    *step = (ClassStep){.score = found ? search->score : SCORE_NONE};
    for (Node inner = 0; inner < region.nodes.count && step->score != SCORE_NONE; inner++) {
        NewFamily family;
        TRY(family_in(task, &search->now.dag, &region, inner, &family));
        TRY(step_add(task, search, family, step));
    }
    return STATUS_OK;
}

Status class_step_to_dag(Task *task, const ClassSearch *search, const Graph *dag, ClassStep *step) {
    *step = (ClassStep){.score = search->score};
    for (Node node = 0; node < dag->names.count; node++)
        TRY(step_add(task, search, (NewFamily){node, dag->parents[node]}, step));
    return STATUS_OK;
}
