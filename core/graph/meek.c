/* Meek's rules, driven by a queue of new arrows: each rule is tried only where the arrow a→b takes
 * part in it. Loops over neighbours run backwards, since directing an edge removes it from there.
 */
#include "core/graph/edges.h"
#include "core/graph/pog.h"

static bool undirected(const Graph *pog, Node u, Node v) {
    return node_set_has(&pog->neighbours[u], v);
}

static Status direct(Task *task, Graph *pog, Node from, Node to, EdgeList *queue) {
    PUSH(task, queue, (Edge){from, to});
    return graph_set_link(task, pog, from, to, LINK_FORWARD);
}

/* Rule 1: b–c becomes b→c where c→b would collide with a. Rule 2: no edge may close a cycle. */
static Status avoid_collider_and_cycle(Task *task, Graph *pog, Node a, Node b, EdgeList *queue) {
    for (size_t i = pog->neighbours[b].count; i-- > 0;) {
        Node c = pog->neighbours[b].items[i];
        Link link = graph_link(pog, c, a);
        if (link == LINK_ABSENT)
            TRY(direct(task, pog, b, c, queue));
        else if (link == LINK_FORWARD)
            TRY(direct(task, pog, c, b, queue));
    }
    for (size_t i = pog->children[b].count ? pog->neighbours[a].count : 0; i-- > 0;) {
        Node c = pog->neighbours[a].items[i];
        if (node_set_has(&pog->children[b], c))
            TRY(direct(task, pog, a, c, queue));
    }
    return STATUS_OK;
}

/* What rules 3 and 4 share. Given `near`→`target`, and `far` apart from one of the two, u–target
 * becomes u→target wherever u–far is undirected and u is joined to `near`. */
static Status direct_diagonals(Task *task, Graph *pog, Node far, Node near, Node target,
                               EdgeList *queue) {
    for (size_t i = pog->neighbours[target].count; i-- > 0;) {
        Node u = pog->neighbours[target].items[i];
        if (undirected(pog, u, far) && graph_adjacent(pog, u, near))
            TRY(direct(task, pog, u, target, queue));
    }
    return STATUS_OK;
}

/* Rule 3: a→b←w is a collider. Rule 4: w→a→b, or a→b→w, is a chain with its ends apart. */
static Status avoid_either(Task *task, Graph *pog, Node a, Node b, EdgeList *queue) {
    for (size_t i = 0; pog->neighbours[b].count && i < pog->parents[b].count; i++) {
        Node w = pog->parents[b].items[i];
        if (w != a && !graph_adjacent(pog, w, a))
            TRY(direct_diagonals(task, pog, a, w, b, queue));
    }
    for (size_t i = 0; pog->neighbours[b].count && i < pog->parents[a].count; i++) {
        Node w = pog->parents[a].items[i];
        if (!graph_adjacent(pog, w, b))
            TRY(direct_diagonals(task, pog, w, a, b, queue));
    }
    for (size_t i = 0; pog->neighbours[a].count && i < pog->children[b].count; i++) {
        Node w = pog->children[b].items[i];
        if (!graph_adjacent(pog, w, a))
            TRY(direct_diagonals(task, pog, a, b, w, queue));
    }
    return STATUS_OK;
}

static Status propagate(Task *task, Graph *pog, EdgeList *queue, size_t next) {
    for (; next < queue->count; next++) {
        Edge arrow = queue->items[next];
        TRY(task_poll(task));
        TRY(avoid_collider_and_cycle(task, pog, arrow.from, arrow.to, queue));
        TRY(avoid_either(task, pog, arrow.from, arrow.to, queue));
    }
    return STATUS_OK;
}

Status pog_close(Task *task, Graph *pog) {
    EdgeList queue;
    TRY(graph_directed_edges(task, pog, &queue));
    return propagate(task, pog, &queue, 0);
}

Status pog_orient(Task *task, Graph *pog, Node from, Node to, EdgeList *trail) {
    EdgeList own = {0}, *queue = trail ? trail : &own;
    TRY(direct(task, pog, from, to, queue));
    return propagate(task, pog, queue, queue->count - 1);
}
