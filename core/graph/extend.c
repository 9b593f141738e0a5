/* Dor and Tarsi's extension, which is Kłopotek's legitimate removal: take away, one by one, nodes
 * that can be last in a DAG. Only a removal can make a node removable, and only one next to it. */
#include "core/base/text.h"
#include "core/graph/order.h"
#include "core/graph/pog.h"

typedef struct {
    const Graph *pog;
    uint32_t *removed_at; /* by node: 1 for the first to go, 0 while it is left */
    uint32_t removed;
    uint32_t *children_left;
    LIST(Node) queue;
    bool *queued;
    LIST(Node) around; /* what is left next to the node in question, neighbours first */
    bool *is_around;
} Removal;

static size_t count_around(const Removal *removal, const NodeSet *set) {
    size_t count = 0;
    /* Scanning a hub's edges for each of its leaves would take quadratic time. */
    if (set->count > 8 * removal->around.count)
        for (size_t i = 0; i < removal->around.count; i++)
            count += node_set_has(set, removal->around.items[i]);
    else
        for (size_t i = 0; i < set->count; i++)
            count += removal->is_around[set->items[i]];
    return count;
}

static bool joined_to_the_rest(const Removal *removal, Node node) {
    const Graph *pog = removal->pog;
    return count_around(removal, &pog->parents[node]) +
               count_around(removal, &pog->children[node]) +
               count_around(removal, &pog->neighbours[node]) ==
           removal->around.count - 1;
}

static void gather(Removal *removal, const NodeSet *set) {
    for (size_t i = 0; i < set->count; i++)
        if (!removal->removed_at[set->items[i]]) {
            removal->around.items[removal->around.count++] = set->items[i];
            removal->is_around[set->items[i]] = true;
        }
}

/* For a node without children: whether its neighbours can all point at it without a new collider.
 */
static bool can_be_last(Removal *removal, Node node) {
    removal->around.count = 0;
    gather(removal, &removal->pog->neighbours[node]);
    size_t neighbours = removal->around.count, joined = 0;
    gather(removal, &removal->pog->parents[node]);
    while (joined < neighbours && joined_to_the_rest(removal, removal->around.items[joined]))
        joined++;
    for (size_t i = 0; i < removal->around.count; i++)
        removal->is_around[removal->around.items[i]] = false;
    return joined == neighbours;
}

static Status consider(Task *task, Removal *removal, Node node) {
    if (!removal->queued[node] && !removal->children_left[node]) {
        removal->queued[node] = true;
        PUSH(task, &removal->queue, node);
    }
    return STATUS_OK;
}

static Status try_remove(Task *task, Removal *removal, Node node) {
    removal->queued[node] = false;
    if (!can_be_last(removal, node))
        return STATUS_OK;
    removal->removed_at[node] = ++removal->removed;
    const NodeSet *parents = &removal->pog->parents[node];
    for (size_t i = 0; i < parents->count; i++)
        removal->children_left[parents->items[i]]--;
    for (size_t i = 0; i < removal->around.count; i++)
        TRY(consider(task, removal, removal->around.items[i]));
    return STATUS_OK;
}

static Status remove_nodes(Task *task, const Graph *pog, Removal *removal) {
    uint32_t count = pog->names.count;
    *removal = (Removal){pog};
    ALLOC(task, removal->removed_at, count);
    ALLOC_RAW(task, removal->children_left, count);
    ALLOC(task, removal->queued, count);
    ALLOC(task, removal->is_around, count);
    RESERVE(task, &removal->around, count);
    RESERVE(task, &removal->queue, count);
    /* The last name goes first, so that free edges tend to point down the alphabet. */
    for (Node v = count; v-- > 0;) {
        removal->children_left[v] = (uint32_t)pog->children[v].count;
        TRY(consider(task, removal, v));
    }
    for (size_t next = 0; next < removal->queue.count; next++) {
        TRY(task_poll(task));
        TRY(try_remove(task, removal, removal->queue.items[next]));
    }
    return STATUS_OK;
}

static Status direct_by_removal(Task *task, const Removal *removal, Graph *dag) {
    const Graph *pog = removal->pog;
    Graph result;
    TRY(graph_copy(task, pog, &result));
    for (Node u = 0; u < pog->names.count; u++)
        for (size_t i = 0; i < pog->neighbours[u].count; i++) {
            Node v = pog->neighbours[u].items[i];
            if (removal->removed_at[u] > removal->removed_at[v])
                TRY(graph_set_link(task, &result, u, v, LINK_FORWARD));
        }
    *dag = result;
    return STATUS_OK;
}

static Status refuse(Task *task, const Removal *removal) {
    const Graph *pog = removal->pog;
    TRY(graph_require_acyclic(task, pog));
    Text left = {0};
    for (Node v = 0; v < pog->names.count; v++)
        if (!removal->removed_at[v])
            TRY(text_printf(task, &left, "%s\"%s\"", left.count ? ", " : "", pog->names.items[v]));
    return FAIL(task, INVALID,
                "The pog has no extension to a DAG: however its undirected edges are directed, "
                "they make a cycle or a new collider. Change the edges among the nodes left: %s.",
                left.items);
}

Status pog_extend(Task *task, const Graph *pog, Graph *dag) {
    Removal removal;
    TRY(remove_nodes(task, pog, &removal));
    return removal.removed == pog->names.count ? direct_by_removal(task, &removal, dag)
                                               : refuse(task, &removal);
}

Status pog_try_extend(Task *task, const Graph *pog, Graph *dag, bool *found) {
    Removal removal;
    TRY(remove_nodes(task, pog, &removal));
    *found = removal.removed == pog->names.count;
    return *found ? direct_by_removal(task, &removal, dag) : STATUS_OK;
}

Status pog_require_extension(Task *task, const Graph *pog) {
    ArenaMark mark = arena_mark(task->arena);
    Removal removal;
    TRY(remove_nodes(task, pog, &removal));
    if (removal.removed != pog->names.count)
        return refuse(task, &removal);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status pog_closure(Task *task, const Graph *pog, Graph *closed) {
    TRY(pog_require_extension(task, pog));
    TRY(graph_copy(task, pog, closed));
    return pog_close(task, closed);
}
