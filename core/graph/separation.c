#include "core/graph/separation.h"

#include "core/graph/order.h"
#include "core/graph/pog.h"

/* A trail's state is its last node, twice over, plus 1 if its last edge points at that node. */
typedef uint32_t State;
#define UNREACHED UINT32_MAX

typedef struct {
    Graph dag;
    const NodeSet *given;
    bool *opens;     /* by node: it or a descendant is given, so a collider there is active */
    State *previous; /* by state; a trail's first state is its own */
    State *queue;
    size_t reached;
} Walk;

static Status require_disjoint(Task *task, Names names, const NodeSet *a, const NodeSet *b,
                               const char *where) {
    for (size_t i = 0; i < a->count; i++)
        if (node_set_has(b, a->items[i]))
            return FAIL(task, INVALID, "The sets overlap: \"%s\" is %s. Keep it in one of them.",
                        names.items[a->items[i]], where);
    return STATUS_OK;
}

static void reach(Walk *walk, State state, State from) {
    if (walk->previous[state] == UNREACHED) {
        walk->previous[state] = from;
        walk->queue[walk->reached++] = state;
    }
}

static void step(Walk *walk, State state) {
    Node node = state / 2;
    bool passes = !node_set_has(walk->given, node);
    const NodeSet *parents = &walk->dag.parents[node], *children = &walk->dag.children[node];
    if (state % 2 ? walk->opens[node] : passes)
        for (size_t i = 0; i < parents->count; i++)
            reach(walk, 2 * parents->items[i], state);
    if (passes)
        for (size_t i = 0; i < children->count; i++)
            reach(walk, 2 * children->items[i] + 1, state);
}

static Status walk_init(Task *task, Walk *walk, const Graph *graph, const NodeSet *given) {
    size_t states = 2 * (size_t)graph->names.count;
    *walk = (Walk){.given = given};
    TRY(pog_extend(task, graph, &walk->dag));
    ALLOC(task, walk->opens, graph->names.count);
    ALLOC_RAW(task, walk->previous, states);
    ALLOC_RAW(task, walk->queue, states);
    for (size_t i = 0; i < states; i++)
        walk->previous[i] = UNREACHED;
    for (size_t i = 0; i < given->count; i++)
        walk->opens[given->items[i]] = true;
    return graph_mark_ancestors(task, &walk->dag, walk->opens);
}

Status graph_separation(Task *task, const Graph *graph, const NodeSet *a, const NodeSet *b,
                        const NodeSet *given, Separation *separation) {
    TRY(require_disjoint(task, graph->names, a, b, "on both sides"));
    TRY(require_disjoint(task, graph->names, a, given, "both on the first side and given"));
    TRY(require_disjoint(task, graph->names, b, given, "both on the second side and given"));
    Walk walk;
    TRY(walk_init(task, &walk, graph, given));
    /* Walking from b, the way back is the trail from a. A shortest one repeats no node. */
    for (size_t i = 0; i < b->count; i++)
        reach(&walk, 2 * b->items[i], 2 * b->items[i]);
    size_t next = 0;
    while (next < walk.reached && !node_set_has(a, walk.queue[next] / 2))
        step(&walk, walk.queue[next++]);
    *separation = (Separation){.separated = next == walk.reached};
    if (separation->separated)
        return STATUS_OK;
    for (State state = walk.queue[next];; state = walk.previous[state]) {
        PUSH(task, &separation->trail, state / 2);
        if (walk.previous[state] == state)
            return STATUS_OK;
    }
}

static Status add_all(Task *task, NodeSet *set, const NodeSet *more) {
    for (size_t i = 0; i < more->count; i++)
        TRY(node_set_add(task, set, more->items[i]));
    return STATUS_OK;
}

Status graph_blanket(Task *task, const Graph *graph, Node node, NodeSet *blanket) {
    const NodeSet *children = &graph->children[node];
    TRY(node_set_copy(task, children, blanket));
    TRY(add_all(task, blanket, &graph->parents[node]));
    TRY(add_all(task, blanket, &graph->neighbours[node]));
    for (size_t i = 0; i < children->count; i++)
        TRY(add_all(task, blanket, &graph->parents[children->items[i]]));
    node_set_remove(blanket, node);
    return STATUS_OK;
}
