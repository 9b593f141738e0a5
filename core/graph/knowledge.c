#include "core/graph/knowledge.h"

#include <string.h>

#include "core/base/bits.h"
#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/graph/pog.h"

/* By node: its tier's position plus one, or 0. */
static Status number_tiers(Task *task, Names names, const Constraints *stated, size_t **tier_of) {
    ALLOC(task, *tier_of, names.count);
    for (size_t tier = 0; tier < stated->tiers.count; tier++)
        for (size_t i = 0; i < stated->tiers.items[tier].count; i++) {
            Node node = stated->tiers.items[tier].items[i];
            if ((*tier_of)[node])
                return FAIL(task, INVALID,
                            "\"%s\" is in both tiers[%zu] and tiers[%zu]. Keep it in one tier.",
                            names.items[node], (*tier_of)[node] - 1, tier);
            (*tier_of)[node] = tier + 1;
        }
    return STATUS_OK;
}

static Status check_required(Task *task, const Knowledge *knowledge, const size_t *tier_of) {
    const Constraints *stated = &knowledge->stated;
    const char *const *names = knowledge->required.names.items;
    for (size_t i = 0; i < stated->forbidden.count; i++) {
        Edge edge = stated->forbidden.items[i];
        if (knowledge_requires(knowledge, edge.from, edge.to))
            return FAIL(task, INVALID,
                        "The edge \"%s\" -> \"%s\" is both required and forbidden. Drop one of the "
                        "two.",
                        names[edge.from], names[edge.to]);
    }
    for (size_t i = 0; i < stated->required.count; i++) {
        Edge edge = stated->required.items[i];
        if (tier_of[edge.to] && tier_of[edge.from] > tier_of[edge.to])
            return FAIL(task, INVALID,
                        "The required edge \"%s\" -> \"%s\" runs from tiers[%zu] back to "
                        "tiers[%zu]. Drop it, or change the tiers.",
                        names[edge.from], names[edge.to], tier_of[edge.from] - 1,
                        tier_of[edge.to] - 1);
        if (knowledge->required.parents[edge.to].count > knowledge->max_parents)
            return FAIL(task, INVALID,
                        "max_parents is %u, but the required edges give \"%s\" %zu. Raise it, or "
                        "require fewer.",
                        knowledge->max_parents, names[edge.to],
                        knowledge->required.parents[edge.to].count);
    }
    return STATUS_OK;
}

static Status ban_edges(Task *task, Knowledge *knowledge) {
    const Constraints *stated = &knowledge->stated;
    size_t words = knowledge->words;
    uint64_t *banned, *later;
    ALLOC(task, banned, words * knowledge->required.names.count);
    ALLOC(task, later, words);
    for (size_t tier = stated->tiers.count; tier-- > 0;) {
        const NodeSet *members = &stated->tiers.items[tier];
        for (size_t i = 0; i < members->count; i++)
            memcpy(banned + members->items[i] * words, later, words * sizeof *later);
        for (size_t i = 0; i < members->count; i++)
            bit_set(later, members->items[i]);
    }
    for (size_t i = 0; i < stated->forbidden.count; i++)
        bit_set(banned + stated->forbidden.items[i].to * words, stated->forbidden.items[i].from);
    for (size_t i = 0; i < stated->required.count; i++)
        bit_set(banned + stated->required.items[i].from * words, stated->required.items[i].to);
    knowledge->banned = banned;
    return STATUS_OK;
}

static Status build_required(Task *task, Knowledge *knowledge, Names names) {
    TRY(graph_of_edges(task, names, &knowledge->stated.required, NULL, &knowledge->required));
    return graph_require_acyclic(task, &knowledge->required);
}

Status knowledge_init(Task *task, Knowledge *knowledge, Names names, const Constraints *stated) {
    *knowledge = (Knowledge){0};
    if (stated)
        knowledge->stated = *stated;
    stated = &knowledge->stated;
    knowledge->max_parents = stated->limits_parents ? stated->max_parents : KNOWLEDGE_NO_LIMIT;
    knowledge->words = bit_words(names.count);
    Status status = build_required(task, knowledge, names);
    if (status == STATUS_INVALID)
        error_prefix(task->error, "required: ");
    TRY(status);
    size_t *tier_of;
    TRY(number_tiers(task, names, stated, &tier_of));
    TRY(check_required(task, knowledge, tier_of));
    bool bans = stated->required.count || stated->forbidden.count || stated->tiers.count > 1;
    return bans ? ban_edges(task, knowledge) : STATUS_OK;
}

Status knowledge_isolate(Task *task, Knowledge *knowledge, const NodeSet *nodes) {
    if (nodes->count == 0)
        return STATUS_OK;
    size_t count = knowledge->required.names.count, words = bit_words(count);
    uint64_t *banned;
    ALLOC(task, banned, count * words);
    if (knowledge->banned)
        memcpy(banned, knowledge->banned, count * words * sizeof *banned);
    for (size_t i = 0; i < nodes->count; i++)
        for (Node other = 0, node = nodes->items[i]; other < count; other++) {
            if (other != node && !knowledge_requires(knowledge, node, other))
                bit_set(banned + other * words, node);
            if (other != node && !knowledge_requires(knowledge, other, node))
                bit_set(banned + node * words, other);
        }
    knowledge->banned = banned;
    knowledge->words = words;
    return STATUS_OK;
}

bool knowledge_admits_family(const Knowledge *knowledge, Node child, const NodeSet *parents) {
    size_t required = 0;
    for (size_t i = 0; i < parents->count; i++) {
        if (!knowledge_allows(knowledge, parents->items[i], child))
            return false;
        required += knowledge_requires(knowledge, parents->items[i], child);
    }
    return parents->count <= knowledge->max_parents &&
           required == knowledge->required.parents[child].count;
}

Status knowledge_orient(Task *task, const Knowledge *knowledge, Graph *pog) {
    for (Node u = 0; knowledge->banned && u < pog->names.count; u++)
        for (size_t i = pog->neighbours[u].count; i-- > 0;) {
            Node v = pog->neighbours[u].items[i];
            if (knowledge_allows(knowledge, u, v) && !knowledge_allows(knowledge, v, u))
                TRY(graph_set_link(task, pog, u, v, LINK_FORWARD));
        }
    return pog_close(task, pog);
}

Status knowledge_pog(Task *task, const Knowledge *knowledge, const Graph *dag, Graph *pog) {
    TRY(pog_of_dag(task, dag, pog));
    return knowledge->banned ? knowledge_orient(task, knowledge, pog) : STATUS_OK;
}

static Status check_obedience(Task *task, const Knowledge *knowledge, const Graph *dag,
                              Node child) {
    const char *const *names = dag->names.items;
    const NodeSet *parents = &dag->parents[child], *required = &knowledge->required.parents[child];
    for (size_t i = 0; i < required->count; i++)
        if (!node_set_has(parents, required->items[i]))
            return FAIL(task, INVALID,
                        "The edge \"%s\" -> \"%s\" is required, but no DAG of the class has it "
                        "along with the other constraints. Drop it, or change the graph.",
                        names[required->items[i]], names[child]);
    for (size_t i = 0; i < parents->count; i++)
        if (!knowledge_allows(knowledge, parents->items[i], child))
            return FAIL(task, INVALID,
                        "The edge \"%s\" -> \"%s\" is ruled out, but no DAG of the class can do "
                        "without it and meet the other constraints. Allow it, or change the graph.",
                        names[parents->items[i]], names[child]);
    if (parents->count > knowledge->max_parents)
        return FAIL(task, INVALID,
                    "max_parents is %u, but every DAG of the class has a node with %zu, such as "
                    "\"%s\". Raise it, or change the graph.",
                    knowledge->max_parents, parents->count, names[child]);
    return STATUS_OK;
}

/* Closing after each edge keeps the pog extendable, so a conflict shows as a disobedient DAG. */
Status knowledge_narrow(Task *task, const Knowledge *knowledge, Graph *pog) {
    if (!knowledge->banned && knowledge->max_parents == KNOWLEDGE_NO_LIMIT)
        return STATUS_OK;
    EdgeList open;
    TRY(graph_undirected_edges(task, pog, &open));
    for (size_t i = 0; i < open.count; i++) {
        Node u = open.items[i].from, v = open.items[i].to;
        bool forward = knowledge_allows(knowledge, u, v);
        if (forward != knowledge_allows(knowledge, v, u) &&
            graph_link(pog, u, v) == LINK_UNDIRECTED)
            TRY(pog_orient(task, pog, forward ? u : v, forward ? v : u, NULL));
    }
    Graph dag;
    TRY(pog_extend(task, pog, &dag));
    for (Node v = 0; v < dag.names.count; v++)
        TRY(check_obedience(task, knowledge, &dag, v));
    return STATUS_OK;
}
