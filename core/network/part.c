#include "core/network/part.h"

typedef struct {
    Node node;
    uint32_t next_parent;
} Visit;

typedef struct {
    const Network *network;
    Evidence evidence;
    bool *seen;
    Visit *stack;
    Part *part;
} Climb;

static bool climb_enter(Climb *climb, Node v) {
    if (climb->seen[v] || !network_uses_table(climb->network, climb->evidence, v))
        return false;
    return climb->seen[v] = true;
}

static void climb_from(Climb *climb, Node start) {
    size_t depth = 0;
    if (climb_enter(climb, start))
        climb->stack[depth++] = (Visit){start, 0};
    while (depth) {
        Visit *visit = &climb->stack[depth - 1];
        const NodeSet *parents = &climb->network->tables[visit->node]->parents;
        if (visit->next_parent < parents->count) {
            Node parent = parents->items[visit->next_parent++];
            if (climb_enter(climb, parent))
                climb->stack[depth++] = (Visit){parent, 0};
            continue;
        }
        Part *part = climb->part;
        part->tables.items[part->tables.count++] = visit->node;
        if (climb->evidence.states[visit->node] == VIEW_MISSING)
            part->unknown.items[part->unknown.count++] = visit->node;
        depth--;
    }
}

Status part_find(Task *task, const Network *network, Evidence evidence, const NodeSet *wanted,
                 Part *part) {
    uint32_t count = network->names.count;
    Climb climb = {network, evidence, .part = part};
    *part = (Part){0};
    RESERVE(task, &part->tables, count);
    RESERVE(task, &part->unknown, count);
    ALLOC(task, climb.seen, count);
    ALLOC_RAW(task, climb.stack, count);
    for (Node v = 0; v < count; v++)
        if (evidence.states[v] != VIEW_MISSING)
            climb_from(&climb, v);
    for (size_t i = 0; wanted && i < wanted->count; i++)
        climb_from(&climb, wanted->items[i]);
    return STATUS_OK;
}

/* Sets of variables that can be joined: leaders[v] is v for a set of one. */
static Node leader_find(Node *leaders, Node v) {
    while (leaders[v] != v)
        v = leaders[v] = leaders[leaders[v]];
    return v;
}

/* Joins the unknown members of v's family, and gives their leader, or NODE_NONE if it has none. */
static Node leaders_join_family(Node *leaders, const Network *network, Evidence evidence, Node v) {
    Node leader = NODE_NONE;
    for (size_t i = 0; i < family_size(network, v); i++) {
        Node member = family_member(network, v, i);
        if (!network_is_unknown(network, evidence, member))
            continue;
        Node other = leader_find(leaders, member);
        if (leader == NODE_NONE)
            leader = other;
        leaders[other] = leader;
    }
    return leader;
}

/* Tables that are linked through unknown variables form a factor of the distribution. A finding
 * bears on a target if it is in a table of the target's factor. Two targets' factors may be joined
 * through a third target, but that one then depends on both, so the union is the same. */
Status part_mark_bearing(Task *task, const Network *network, Evidence evidence,
                         const NodeSet *targets, bool *bears) {
    Part part;
    NodeSet leaders;
    bool *wanted;
    TRY(part_find(task, network, evidence, targets, &part));
    TRY(network_all_variables(task, network, &leaders));
    ALLOC(task, wanted, network->names.count);
    for (size_t i = 0; i < part.tables.count; i++)
        leaders_join_family(leaders.items, network, evidence, part.tables.items[i]);
    for (size_t i = 0; i < targets->count; i++) {
        wanted[leader_find(leaders.items, targets->items[i])] = true;
        bears[targets->items[i]] |= evidence.states[targets->items[i]] != VIEW_MISSING;
    }
    for (size_t i = 0; i < part.tables.count; i++) {
        Node v = part.tables.items[i];
        Node leader = leaders_join_family(leaders.items, network, evidence, v);
        for (size_t j = 0; leader != NODE_NONE && wanted[leader] && j < family_size(network, v);
             j++) {
            Node member = family_member(network, v, j);
            bears[member] |=
                evidence.states[member] != VIEW_MISSING && network_states(network, member) > 1;
        }
    }
    return STATUS_OK;
}
