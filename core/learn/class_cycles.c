/* Moves that would close a cycle. Each is set aside until a node on the path that blocks it loses
 * an edge, so the path is sought once and not on every step. */
#include <string.h>

#include "core/learn/class_search.h"

/* The nodes that may descend from one, once a clique of its neighbours are its parents. */
typedef struct {
    Node *previous; /* by node: the one before it on a path from the root, or NODE_NONE */
    Node *queue;
    size_t count;
} Reach;

static void reach_add(Reach *reach, Node from, const NodeSet *set) {
    for (size_t i = 0; i < set->count; i++)
        if (reach->previous[set->items[i]] == NODE_NONE) {
            reach->previous[set->items[i]] = from;
            reach->queue[reach->count++] = set->items[i];
        }
}

static Status reach_from(Task *task, const Graph *pog, Node root, const NodeSet *clique,
                         Reach *reach) {
    *reach = (Reach){0};
    ALLOC_RAW(task, reach->previous, pog->names.count);
    ALLOC_RAW(task, reach->queue, pog->names.count);
    memset(reach->previous, 0xff, pog->names.count * sizeof(Node));
    reach_add(reach, root, clique);
    reach_add(reach, root, &(NodeSet){&root, 1});
    for (size_t i = clique->count; i < reach->count; i++) {
        reach_add(reach, reach->queue[i], &pog->children[reach->queue[i]]);
        reach_add(reach, reach->queue[i], &pog->neighbours[reach->queue[i]]);
    }
    for (size_t i = 0; i < clique->count; i++)
        reach->previous[clique->items[i]] = NODE_NONE;
    return STATUS_OK;
}

static bool shares_neighbour_outside(const Graph *pog, const Move *move) {
    const NodeSet *neighbours = &pog->neighbours[move->edge.from];
    for (size_t i = 0; i < neighbours->count; i++)
        if (node_set_has(&pog->neighbours[move->edge.to], neighbours->items[i]) &&
            !node_set_has(move->clique, neighbours->items[i]))
            return true;
    return false;
}

/* The last node before edge.from on a path that the move would make a cycle of, or NODE_NONE. */
static Node blocking_node(const Graph *pog, const Reach *reach, const Move *move) {
    Node before = reach->previous[move->edge.from];
    /* The framework algorithm makes a collider of such a neighbour, so no path runs through it. */
    if (move->kind == MOVE_ADD)
        return before == NODE_NONE || shares_neighbour_outside(pog, move) ? NODE_NONE : before;
    const NodeSet *parents = &pog->parents[move->edge.from];
    for (size_t i = 0; i < parents->count; i++)
        if (parents->items[i] != move->edge.to && reach->previous[parents->items[i]] != NODE_NONE)
            return parents->items[i];
    return NODE_NONE;
}

Status cycles_block(Task *task, ClassSearch *search, const Move *leader) {
    Node root = leader->edge.to;
    Task keeper = task_using(task, &search->now.arena);
    Reach reach;
    TRY(reach_from(task, &search->now.pog, root, leader->clique, &reach));
    Moves *moves = &search->nodes[root].moves[leader->kind];
    for (size_t i = 0; i < moves->list.count; i++) {
        Move *move = &moves->list.items[i];
        if (move->clique != leader->clique || move->blocked)
            continue;
        Node node = blocking_node(&search->now.pog, &reach, move);
        move->blocked = node != NODE_NONE;
        for (; move->blocked && node != root; node = reach.previous[node])
            TRY(node_set_add(&keeper, &search->watchers[node], root));
    }
    return STATUS_OK;
}

static Status unblock_all(Task *task, ClassSearch *search, const NodeSet *nodes) {
    for (size_t i = 0; i < nodes->count; i++)
        TRY(moves_unblock(task, &search->nodes[nodes->items[i]]));
    return STATUS_OK;
}

Status cycles_release(Task *task, ClassSearch *search, Node node) {
    if (search->origin_watchers)
        TRY(unblock_all(task, search, &search->origin_watchers[node]));
    TRY(unblock_all(task, search, &search->watchers[node]));
    search->watchers[node].count = 0;
    return STATUS_OK;
}
