#include "core/learn/branching.h"

/* A node, or a cycle of groups that has been contracted. Groups below `count` are the nodes, and
 * group `count` is the root from which the parentless hang. */
typedef struct {
    int64_t
        *weights;  /* by source: the best edge into the group, less the weight it would displace */
    Node *targets; /* where each of those edges ends */
    Node source;   /* of the edge chosen, or NODE_NONE */
    Node target;
    uint32_t enclosing; /* the cycle that took it in, or NODE_NONE */
    bool displaced;
} Group;

typedef struct {
    uint32_t count, group_count;
    Group *groups;
    uint32_t *outermost; /* each node's group now */
} Contraction;

static void choose_edge(Contraction *contraction, uint32_t index) {
    Group *group = &contraction->groups[index];
    int64_t best = BRANCHING_NO_EDGE;
    /* The root goes first, and so wins ties. */
    for (Node i = 0; i <= contraction->count; i++) {
        Node source = i ? i - 1 : contraction->count;
        if (contraction->outermost[source] != index && group->weights[source] > best) {
            best = group->weights[source];
            group->source = source;
        }
    }
    group->target = group->targets[group->source];
    for (Node source = 0; source <= contraction->count; source++)
        if (contraction->outermost[source] != index && group->weights[source] != BRANCHING_NO_EDGE)
            group->weights[source] -= best;
}

static uint32_t group_above(const Contraction *contraction, uint32_t index) {
    Node source = contraction->groups[index].source;
    return source == NODE_NONE ? NODE_NONE : contraction->outermost[source];
}

static bool closes_cycle(const Contraction *contraction, uint32_t index) {
    uint32_t above = group_above(contraction, index);
    while (above != NODE_NONE && above != index)
        above = group_above(contraction, above);
    return above == index;
}

static void merge_edges(Group *into, const Group *other, uint32_t count) {
    for (Node source = 0; source <= count; source++)
        if (other->weights[source] > into->weights[source] ||
            (other->weights[source] == into->weights[source] &&
             other->targets[source] < into->targets[source])) {
            into->weights[source] = other->weights[source];
            into->targets[source] = other->targets[source];
        }
}

static void contract_cycle(Contraction *contraction, uint32_t first) {
    Group *groups = contraction->groups;
    uint32_t cycle = contraction->group_count++;
    groups[cycle] = (Group){groups[first].weights, groups[first].targets, .source = NODE_NONE,
                            .enclosing = NODE_NONE};
    for (uint32_t member = first; groups[member].enclosing == NODE_NONE;
         member = group_above(contraction, member)) {
        groups[member].enclosing = cycle;
        merge_edges(&groups[cycle], &groups[member], contraction->count);
    }
    for (Node node = 0; node < contraction->count; node++)
        if (groups[contraction->outermost[node]].enclosing == cycle)
            contraction->outermost[node] = cycle;
}

/* The edge into a cycle displaces the edges chosen by the groups inside it that hold its target. */
static void expand(const Contraction *contraction, Node *parents) {
    for (uint32_t index = contraction->group_count; index-- > 0;) {
        const Group *group = &contraction->groups[index];
        if (group->displaced || index == contraction->count)
            continue;
        parents[group->target] = group->source == contraction->count ? NODE_NONE : group->source;
        for (uint32_t inner = group->target; inner != index;
             inner = contraction->groups[inner].enclosing)
            contraction->groups[inner].displaced = true;
    }
}

Status branching_find(Task *task, uint32_t count, int64_t *weights, Node *parents) {
    size_t width = (size_t)count + 1;
    Contraction contraction = {count, count + 1};
    Node *targets;
    ALLOC_RAW(task, targets, count * width);
    ALLOC_RAW(task, contraction.groups, 2 * width);
    ALLOC_RAW(task, contraction.outermost, width);
    for (size_t i = 0; i < count * width; i++)
        targets[i] = (Node)(i / width);
    for (Node node = 0; node <= count; node++) {
        contraction.groups[node] = (Group){weights + node * width, targets + node * width,
                                           .source = NODE_NONE, .enclosing = NODE_NONE};
        contraction.outermost[node] = node;
    }
    for (uint32_t index = 0; index < contraction.group_count; index++) {
        if (index == count)
            continue;
        choose_edge(&contraction, index);
        if (closes_cycle(&contraction, index))
            contract_cycle(&contraction, index);
        TRY(task_poll(task));
    }
    expand(&contraction, parents);
    return STATUS_OK;
}
