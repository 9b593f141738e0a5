/* Greedy equivalence search (Chickering), with the changes of Nazaret and Blei's XGES: a removal or
 * a reversal goes before any addition, and at the end each edge in turn is taken out by force, to
 * see whether the search does better without it. */
#include <math.h>
#include <sys/param.h>

#include "core/learn/class_search.h"

enum {
    CLIMBS_FOR_UNIT_EFFORT =
        16,                   /* the challenges may take this many times the first climb's work */
    MOST_WORK_FOR_A_PART = 8, /* of that work, for each node and edge: a hub's is far above it */
    USUAL_WORK_FOR_AN_EDGE = 32,
    ROUND_EDGES = 64,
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

/* Takes the edge out by force, and climbs without it. */
static Status climb_without(Task *task, ClassSearch *search, Edge pair) {
    const Move *removal = gentlest_removal(search, pair);
    if (!removal)
        return STATUS_OK;
    ClassStep step;
    TRY(class_step_by_move(task, search, removal, &step));
    if (step.score == SCORE_NONE)
        return STATUS_OK;
    TRY(class_search_take(task, search, &step, &(LinkChanges){0}));
    search->barred = edge_pair(pair);
    return climb(task, search);
}

/* Most edges stand. So a round's are challenged side by side, each in a fork of the search, and
 * the search itself then challenges those that fell again, in turn, on cached scores. */
typedef struct {
    ClassSearch *search;
    const Edge *edges;
    bool fell[ROUND_EDGES];
    _Atomic uint64_t work;
} Round;

/* If the edge falls and `follow` is set, the search goes where the fork ended. */
static Status challenge(Task *task, Round *round, size_t index, bool follow) {
    ClassSearch fork;
    Status status = class_search_fork(task, round->search, &fork);
    if (status == STATUS_OK)
        status = climb_without(task, &fork, round->edges[index]);
    round->work += fork.work;
    round->fell[index] = status == STATUS_OK && fork.score > round->search->score;
    if (follow && round->fell[index])
        status = class_search_go(task, round->search, &fork.now.dag);
    class_search_free(&fork);
    return status;
}

static Status challenge_aside(Task *task, void *round, size_t index) {
    return challenge(task, round, index, false);
}

static Status challenge_round(Task *task, ClassSearch *search, const Edge *edges, size_t count) {
    Round round = {search, edges};
    TRY(task_parallel(task, count, challenge_aside, &round));
    ArenaMark mark = arena_mark(task->arena);
    for (size_t i = 0; i < count; i++) {
        if (!round.fell[i])
            continue;
        TRY(challenge(task, &round, i, true));
        arena_rewind(task->arena, mark);
        TRY(climb(task, search));
    }
    search->work += round.work;
    return STATUS_OK;
}

static void mark_all(const NodeSet *nodes, bool *marks) {
    for (size_t i = 0; i < nodes->count; i++)
        marks[nodes->items[i]] = true;
}

/* The nodes whose edges differ between the two pogs, and those adjacent to them. */
static void mark_near_changes(const Graph *before, const Graph *now, bool *near) {
    for (Node node = 0; node < now->names.count; node++) {
        if (node_set_equal(&before->parents[node], &now->parents[node]) &&
            node_set_equal(&before->children[node], &now->children[node]) &&
            node_set_equal(&before->neighbours[node], &now->neighbours[node]))
            continue;
        near[node] = true;
        mark_all(&now->parents[node], near);
        mark_all(&now->children[node], near);
        mark_all(&now->neighbours[node], near);
    }
}

/* An edge that stood in the pog `before` would stand again, unless something near it has changed.
 */
static Status challenge_edges(Task *task, ClassSearch *search, const Graph *before,
                              double most_work) {
    EdgeList edges;
    bool *near;
    size_t count = 0;
    TRY(graph_directed_edges(task, &search->now.dag, &edges));
    ALLOC(task, near, before->names.count);
    mark_near_changes(before, &search->now.pog, near);
    for (size_t i = 0; i < edges.count; i++)
        if (near[edges.items[i].from] || near[edges.items[i].to])
            edges.items[count++] = edges.items[i];
    for (size_t done = 0; done < count && (double)search->work < most_work;) {
        double affordable = ceil((most_work - (double)search->work) / USUAL_WORK_FOR_AN_EDGE);
        size_t taken = (size_t)fmin(affordable, (double)MIN(count - done, ROUND_EDGES));
        task_progress(task, (double)search->work / most_work);
        TRY(challenge_round(task, search, edges.items + done, taken));
        done += taken;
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
    Graph before, now;
    TRY(graph_init(task, &before, problem->view->names));
    for (Score last = SCORE_NONE; search->score > last; before = now) {
        last = search->score;
        TRY(graph_copy(task, &search->now.pog, &now));
        TRY(challenge_edges(task, search, &before, most_work));
    }
    return graph_copy(task, &search->now.dag, dag);
}

Status learn_ges(Task *task, const LearnProblem *problem, LearnResult *result) {
    ClassSearch search;
    Status status = search_classes(task, problem, &search, &result->dag);
    result->score = search.score;
    class_search_free(&search);
    return status;
}
