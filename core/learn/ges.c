/* Greedy equivalence search (Chickering), with the changes of Nazaret and Blei's XGES: a removal or
 * a reversal goes before any addition, and at the end each edge in turn is taken out by force, to
 * see whether the search does better without it. */
#include "core/graph/edges.h"
#include "core/learn/class_search.h"

enum {
    CLIMBS_FOR_UNIT_EFFORT = 16 /* the challenges may take this many times the first climb's work */
};

static Status offer_removals(Task *task, const Stance *stance) {
    Score *without;
    ALLOC_RAW(task, without, stance->parents.count);
    TRY(scorer_removals(task, stance->scorer, stance->node, &stance->parents, without));
    for (size_t i = 0; i < stance->parents.count; i++)
        if (!knowledge_requires(stance->knowledge, stance->parents.items[i], stance->node))
            TRY(stance_offer(stance, MOVE_REMOVE, stance->parents.items[i],
                             without[i] - stance->scores[stance->node]));
    return STATUS_OK;
}

static Status offer_reversal(Task *task, const Stance *stance, Node child) {
    if (!knowledge_allows(stance->knowledge, child, stance->node) ||
        stance->parents.count >= stance->knowledge->max_parents)
        return STATUS_OK;
    NodeSet parents;
    Score with, without;
    TRY(node_set_copy(task, &stance->pog->parents[child], &parents));
    TRY(scorer_family(task, stance->scorer, child, &parents, &with));
    node_set_remove(&parents, stance->node);
    TRY(scorer_family(task, stance->scorer, child, &parents, &without));
    Score gain = stance->scores[child] - stance->scores[stance->node] + without - with;
    return gain > 0 ? stance_offer(stance, MOVE_REVERSE, child, gain) : STATUS_OK;
}

static Status list_moves(Task *task, const Stance *stance) {
    const NodeSet *children = &stance->pog->children[stance->node];
    Score own = stance->scores[stance->node];
    TRY(offer_removals(task, stance));
    for (size_t i = 0; i < children->count; i++)
        TRY(offer_reversal(task, stance, children->items[i]));
    for (Node from = 0; from < stance->pog->names.count; from++)
        if (stance_gains_by(stance, from))
            TRY(stance_offer(stance, MOVE_ADD, from, stance->scores[from] - own));
    return STATUS_OK;
}

static Status climb(Task *task, ClassSearch *search) {
    Move made;
    do
        TRY(class_search_step(task, search, &made));
    while (made.gain > 0);
    return STATUS_OK;
}

static const Move *gentlest_removal(const ClassSearch *search, Edge pair) {
    const Move *best = NULL;
    for (int end = 0; end < 2; end++) {
        Node to = end ? pair.to : pair.from, from = end ? pair.from : pair.to;
        const Moves *moves = &search->nodes[to].moves[MOVE_REMOVE];
        for (size_t i = 0; i < moves->list.count; i++)
            if (moves->list.items[i].edge.from == from &&
                (!best || moves->list.items[i].gain > best->gain))
                best = &moves->list.items[i];
    }
    return best;
}

/* Climbs without the edge, and goes back unless that ends higher. */
static Status challenge_edge(Task *task, ClassSearch *search, Edge pair) {
    TRY(class_search_refresh(task, search));
    const Move *removal = gentlest_removal(search, pair);
    if (!removal)
        return STATUS_OK;
    Graph before, without;
    Score score_before = search->now.score, score;
    TRY(class_search_try(task, search, removal, &without, &score));
    if (score == SCORE_NONE)
        return STATUS_OK;
    TRY(graph_copy(task, &search->now.dag, &before));
    TRY(class_search_go(task, search, &without, score));
    search->barred = edge_pair(pair);
    TRY(climb(task, search));
    search->barred = (Edge){NODE_NONE, NODE_NONE};
    if (search->now.score > score_before)
        return climb(task, search);
    return class_search_go(task, search, &before, score_before);
}

static Status challenge_edges(Task *task, ClassSearch *search, double most_work) {
    EdgeList edges;
    TRY(graph_directed_edges(task, &search->now.dag, &edges));
    for (size_t i = 0; i < edges.count && (double)search->work < most_work; i++) {
        ArenaMark mark = arena_mark(task->arena);
        task_progress(task, (double)search->work / most_work);
        TRY(challenge_edge(task, search, edges.items[i]));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static Status search_classes(Task *task, const LearnProblem *problem, ClassSearch *search,
                             Graph *dag) {
    TRY(class_search_init(task, search, problem, list_moves));
    TRY(climb(task, search));
    double most_work = (double)search->work * (1 + CLIMBS_FOR_UNIT_EFFORT * problem->effort);
    for (Score last = SCORE_NONE; search->now.score > last;) {
        last = search->now.score;
        TRY(challenge_edges(task, search, most_work));
    }
    return graph_copy(task, &search->now.dag, dag);
}

Status learn_ges(Task *task, const LearnProblem *problem, LearnResult *result) {
    ClassSearch search;
    Status status = search_classes(task, problem, &search, &result->dag);
    class_search_free(&search);
    return status;
}
