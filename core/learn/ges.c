/* Greedy equivalence search (Chickering), with the changes of Nazaret and Blei's XGES: a removal or
 * a reversal goes before any addition, and at the end each edge in turn is taken out by force, to
 * see whether the search does better without it. */
#include <math.h>

#include "core/learn/class_search.h"

enum {
    CLIMBS_FOR_UNIT_EFFORT =
        16,                   /* the challenges may take this many times the first climb's work */
    MOST_WORK_FOR_A_PART = 8, /* of that work, for each node and edge: a hub's is far above it */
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
    TRY(stance_score(task, stance));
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
    ArenaMark mark = arena_mark(task->arena);
    MoveMade made;
    do {
        TRY(class_search_step(task, search, &made));
        arena_rewind(task->arena, mark);
    } while (made.gain > 0);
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

/* Climbs without the edge, and goes back to `best`, where the search is now, unless that ends
 * higher. */
static Status challenge_edge(Task *task, ClassSearch *search, Edge pair, const Graph *best) {
    TRY(class_search_refresh(task, search));
    const Move *removal = gentlest_removal(search, pair);
    if (!removal)
        return STATUS_OK;
    Score best_score = search->score;
    ClassStep step;
    TRY(class_step_by_move(task, search, removal, &step));
    if (step.score == SCORE_NONE)
        return STATUS_OK;
    TRY(class_search_take(task, search, &step, &(LinkChanges){0}));
    class_search_bar(search, pair);
    TRY(climb(task, search));
    class_search_bar(search, (Edge){NODE_NONE, NODE_NONE});
    return search->score > best_score ? climb(task, search) : class_search_go(task, search, best);
}

static Status challenge_edges(Task *task, ClassSearch *search, double most_work) {
    EdgeList edges;
    Graph best;
    Score best_score = SCORE_NONE;
    TRY(graph_directed_edges(task, &search->now.dag, &edges));
    ArenaMark before_best = arena_mark(task->arena), mark = before_best;
    for (size_t i = 0; i < edges.count && (double)search->work < most_work; i++) {
        task_progress(task, (double)search->work / most_work);
        if (search->score > best_score) {
            best_score = search->score;
            arena_rewind(task->arena, before_best);
            TRY(graph_copy(task, &search->now.dag, &best));
            mark = arena_mark(task->arena);
        }
        TRY(challenge_edge(task, search, edges.items[i], &best));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static double challenge_allowance(const ClassSearch *search, double effort) {
    const Graph *dag = &search->now.dag;
    uint64_t parts = dag->names.count;
    for (Node node = 0; node < dag->names.count; node++)
        parts += dag->parents[node].count;
    return fmin((double)search->work, (double)parts * MOST_WORK_FOR_A_PART) *
           CLIMBS_FOR_UNIT_EFFORT * effort;
}

static Status search_classes(Task *task, const LearnProblem *problem, ClassSearch *search,
                             Graph *dag) {
    TRY(class_search_init(task, search, problem, list_moves));
    TRY(climb(task, search));
    double most_work = (double)search->work + challenge_allowance(search, problem->effort);
    for (Score last = SCORE_NONE; search->score > last;) {
        last = search->score;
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
