#include "core/graph/separation.h"

#include "core/graph/pog.h"

/* A trail's state is its last node, twice over, plus 1 if its last edge points at that node. */
typedef uint32_t State;

/* A trail costs its length, and then the distance from its colliders down to the given nodes. The
 * cheapest active trail repeats no node, and is active in every equivalent DAG. */
#define EDGE_COST ((uint64_t)1 << 40)
#define UNREACHED UINT64_MAX

typedef struct {
    Graph dag;
    uint64_t *distance; /* by node: down to the nearest given node, or UNREACHED */
    uint64_t *cost;     /* by state */
    State *previous;    /* by state; a trail's first state is its own */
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

static void measure_distances(Walk *walk, const NodeSet *given) {
    size_t count = 0;
    for (size_t i = 0; i < given->count; i++)
        walk->distance[walk->queue[count++] = given->items[i]] = 0;
    for (size_t next = 0; next < count; next++) {
        const NodeSet *parents = &walk->dag.parents[walk->queue[next]];
        for (size_t i = 0; i < parents->count; i++)
            if (walk->distance[parents->items[i]] == UNREACHED) {
                walk->distance[parents->items[i]] = walk->distance[walk->queue[next]] + 1;
                walk->queue[count++] = parents->items[i];
            }
    }
}

/* Breadth first: every trail of one length is offered before any of them is extended. */
static void reach(Walk *walk, State state, State from, uint64_t cost) {
    if (walk->cost[state] == UNREACHED)
        walk->queue[walk->reached++] = state;
    if (cost < walk->cost[state]) {
        walk->cost[state] = cost;
        walk->previous[state] = from;
    }
}

static void step(Walk *walk, State state) {
    Node node = state / 2;
    uint64_t cost = walk->cost[state] + EDGE_COST, distance = walk->distance[node];
    bool given = distance == 0, collides = state % 2;
    const NodeSet *parents = &walk->dag.parents[node], *children = &walk->dag.children[node];
    if (collides ? distance != UNREACHED : !given)
        for (size_t i = 0; i < parents->count; i++)
            reach(walk, 2 * parents->items[i], state, cost + (collides ? distance : 0));
    if (!given)
        for (size_t i = 0; i < children->count; i++)
            reach(walk, 2 * children->items[i] + 1, state, cost);
}

static Status walk_from(Task *task, Walk *walk, const Graph *graph, const NodeSet *start,
                        const NodeSet *given) {
    size_t states = 2 * (size_t)graph->names.count;
    TRY(pog_extend(task, graph, &walk->dag));
    ALLOC_RAW(task, walk->distance, graph->names.count);
    ALLOC_RAW(task, walk->cost, states);
    ALLOC_RAW(task, walk->previous, states);
    ALLOC_RAW(task, walk->queue, states);
    for (size_t i = 0; i < states; i++)
        walk->cost[i] = walk->distance[i / 2] = UNREACHED;
    measure_distances(walk, given);
    for (size_t i = 0; i < start->count; i++)
        reach(walk, 2 * start->items[i], 2 * start->items[i], 0);
    for (size_t next = 0; next < walk->reached; next++)
        step(walk, walk->queue[next]);
    return STATUS_OK;
}

Status graph_separation(Task *task, const Graph *graph, const NodeSet *a, const NodeSet *b,
                        const NodeSet *given, Separation *separation) {
    TRY(require_disjoint(task, graph->names, a, b, "on both sides"));
    TRY(require_disjoint(task, graph->names, a, given, "both on the first side and given"));
    TRY(require_disjoint(task, graph->names, b, given, "both on the second side and given"));
    /* Walking from b, the way back is the trail from a. */
    Walk walk = {0};
    TRY(walk_from(task, &walk, graph, b, given));
    uint64_t cheapest = UNREACHED;
    State end = 0;
    for (size_t i = 0; i < walk.reached; i++)
        if (walk.cost[walk.queue[i]] < cheapest && node_set_has(a, walk.queue[i] / 2))
            cheapest = walk.cost[end = walk.queue[i]];
    *separation = (Separation){.separated = cheapest == UNREACHED};
    if (separation->separated)
        return STATUS_OK;
    for (State state = end;; state = walk.previous[state]) {
        PUSH(task, &separation->trail, state / 2);
        if (walk.previous[state] == state)
            return STATUS_OK;
    }
}

Status graph_blanket(Task *task, const Graph *graph, Node node, NodeSet *blanket) {
    const NodeSet *children = &graph->children[node];
    TRY(node_set_copy(task, children, blanket));
    TRY(node_set_add_all(task, blanket, &graph->parents[node]));
    TRY(node_set_add_all(task, blanket, &graph->neighbours[node]));
    for (size_t i = 0; i < children->count; i++)
        TRY(node_set_add_all(task, blanket, &graph->parents[children->items[i]]));
    node_set_remove(blanket, node);
    return STATUS_OK;
}
