#include <sys/param.h>

#include "core/base/bits.h"
#include "core/learn/climb_node.h"

enum {
    CELLS_WORTH_THREADS = 100000
};

static const Move NO_MOVE = {SCORE_NONE};

static bool has_room(const Climb *climb, Node child) {
    return climb->dag.parents[child].count < climb->knowledge->max_parents;
}

static void update_barred(Climb *climb, Node parent, Node child) {
    ClimbNode *node = &climb->nodes[child];
    bit_put(node->barred, parent,
            !knowledge_allows(climb->knowledge, parent, child) || bit_get(node->frozen, parent) ||
                node_set_has(&climb->dag.parents[child], parent));
}

static Score reversal_gain(const Climb *climb, Edge edge) {
    return climb->nodes[edge.to].now.gains[edge.from] + climb->nodes[edge.from].now.gains[edge.to];
}

static void update_bound(Climb *climb, Node child) {
    ClimbNode *node = &climb->nodes[child];
    const NodeSet *parents = &climb->dag.parents[child];
    Score bound = SCORE_NONE;
    for (size_t i = 0; i < parents->count; i++) {
        if (bit_get(node->frozen, parents->items[i]))
            continue;
        Score removal = node->now.gains[parents->items[i]];
        Score reversal = reversal_gain(climb, (Edge){parents->items[i], child});
        bound = MAX(removal, bound);
        bound = MAX(reversal, bound);
    }
    node->change_bound = bound;
}

/* A node's gains bear on the edges into it, and on reversing those that leave it. */
static void update_bounds_around(Climb *climb, Node node) {
    update_bound(climb, node);
    for (size_t i = 0; i < climb->dag.children[node].count; i++)
        update_bound(climb, climb->dag.children[node].items[i]);
}

static void update_touched(Climb *climb) {
    for (uint32_t i = 0; i < climb->descendants.touched_count; i++)
        climb_update_best(climb, climb->descendants.touched[i]);
}

static Status gains_init(Task *task, Gains *gains, uint32_t count) {
    ALLOC(task, gains->gains, count);
    ALLOC(task, gains->open, bit_words(count));
    gains->best = NODE_NONE;
    return STATUS_OK;
}

static Status node_init(Task *task, Climb *climb, Node child) {
    ClimbNode *node = &climb->nodes[child];
    uint32_t count = climb->dag.names.count;
    size_t words = climb->descendants.words;
    TRY(gains_init(task, &node->now, count));
    if (climb->shares_work)
        TRY(gains_init(task, &node->next, count));
    ALLOC(task, node->frozen, words);
    ALLOC(task, node->barred, words);
    for (Node x = 0; x < 64 * words; x++)
        if (x >= count || !knowledge_allows(climb->knowledge, x, child))
            bit_put(node->barred, x, true);
    for (size_t i = 0; i < climb->dag.parents[child].count; i++)
        bit_put(node->barred, climb->dag.parents[child].items[i], true);
    return STATUS_OK;
}

static Status climb_init(Task *task, Climb *climb, const LearnProblem *problem) {
    const View *view = problem->view;
    uint32_t count = view->names.count;
    climb->knowledge = problem->knowledge;
    TRY(task_afford(task, 2.0 * count * count * sizeof(Score), "The gains of all edges"));
    TRY(graph_copy(task, problem->start ? problem->start : &problem->knowledge->required,
                   &climb->dag));
    TRY(descendants_init(task, &climb->descendants, &climb->dag));
    TRY(scorer_new(task, view, problem->score, &climb->scorer));
    climb->shares_work = task_threads(task) > 1 && !scorer_uses_threads(climb->scorer) &&
                         view->rows * count >= CELLS_WORTH_THREADS;
    Node *all;
    ALLOC_RAW(task, all, count);
    ALLOC(task, climb->nodes, count);
    for (Node child = 0; child < count; child++)
        TRY(node_init(task, climb, all[child] = child));
    TRY(climb_rescore(task, climb, all, count));
    for (Node child = 0; child < count; child++) {
        update_bound(climb, child);
        climb->score += climb->nodes[child].now.score;
    }
    return STATUS_OK;
}

Status climb_run(Task *task, const LearnProblem *problem, Steer *steer, LearnResult *result) {
    SCOPED_ARENA scratch = {0};
    Task climber = task_using(task, &scratch);
    Climb climb = {0};
    Status status = climb_init(&climber, &climb, problem);
    if (status == STATUS_OK)
        status = steer(&climber, &climb);
    if (status == STATUS_OK)
        status = graph_copy(task, &climb.dag, &result->dag);
    result->score = climb.score;
    scorer_free(climb.scorer);
    return status;
}

/* Tries removing and reversing an edge. Gains are tested first, since few moves get past that. */
static void offer_changes(const Climb *climb, Edge edge, bool thawed, Move *best) {
    Score removal = climb->nodes[edge.to].now.gains[edge.from];
    Score reversal = reversal_gain(climb, edge);
    if ((removal <= best->gain && reversal <= best->gain) ||
        (!thawed && bit_get(climb->nodes[edge.to].frozen, edge.from)) ||
        knowledge_requires(climb->knowledge, edge.from, edge.to))
        return;
    if (removal > best->gain)
        *best = (Move){removal, edge, MOVE_REMOVE};
    if (reversal > best->gain && has_room(climb, edge.from) &&
        knowledge_allows(climb->knowledge, edge.to, edge.from) &&
        !descendants_bypass(&climb->descendants, edge))
        *best = (Move){reversal, edge, MOVE_REVERSE};
}

Move climb_best(const Climb *climb) {
    Move best = NO_MOVE;
    uint32_t count = climb->dag.names.count;
    for (Node child = 0; child < count; child++) {
        const Gains *gains = &climb->nodes[child].now;
        if (gains->best_gain > best.gain)
            best = (Move){gains->best_gain, {gains->best, child}, MOVE_ADD};
    }
    for (Node child = 0; child < count; child++) {
        const NodeSet *parents = &climb->dag.parents[child];
        for (size_t i = 0; climb->nodes[child].change_bound > best.gain && i < parents->count; i++)
            offer_changes(climb, (Edge){parents->items[i], child}, false, &best);
    }
    return best;
}

static void offer_edge(const Climb *climb, Edge edge, Move *best) {
    Score gain = climb->nodes[edge.to].now.gains[edge.from];
    if (node_set_has(&climb->dag.parents[edge.to], edge.from))
        offer_changes(climb, edge, true, best);
    else if (gain > best->gain && !gain_is_idle(gain) && has_room(climb, edge.to) &&
             knowledge_allows(climb->knowledge, edge.from, edge.to) &&
             !bit_get(descendants_of(&climb->descendants, edge.to), edge.from))
        *best = (Move){gain, edge, MOVE_ADD};
}

Move climb_best_between(const Climb *climb, Node u, Node v) {
    Move best = NO_MOVE;
    offer_edge(climb, (Edge){u, v}, &best);
    offer_edge(climb, (Edge){v, u}, &best);
    return best;
}

Score climb_bound_between(const Climb *climb, Edge pair) {
    Score forward = climb->nodes[pair.to].now.gains[pair.from];
    Score backward = climb->nodes[pair.from].now.gains[pair.to];
    Link link = graph_link(&climb->dag, pair.from, pair.to);
    if (link == LINK_ABSENT)
        return MAX(forward, backward);
    return MAX(forward + backward, link == LINK_FORWARD ? forward : backward);
}

static Status link_edge(Task *task, Climb *climb, Edge edge) {
    TRY(graph_set_link(task, &climb->dag, edge.from, edge.to, LINK_FORWARD));
    update_barred(climb, edge.from, edge.to);
    descendants_after_adding(&climb->descendants, edge);
    update_touched(climb);
    return STATUS_OK;
}

static void unlink_edge(Climb *climb, Edge edge) {
    graph_unlink(&climb->dag, edge.from, edge.to);
    update_barred(climb, edge.from, edge.to);
    descendants_after_removing(&climb->descendants, edge.from);
    update_touched(climb);
}

static void take_foreseen(Climb *climb, Node child) {
    ClimbNode *node = &climb->nodes[child];
    Gains former = node->now;
    node->now = node->next;
    node->next = former;
    node->foreseen = NODE_NONE;
    climb_update_best(climb, child);
}

Status climb_apply(Task *task, Climb *climb, Move move) {
    Edge edge = move.edge;
    Node changed[] = {edge.to, edge.from};
    size_t count = move.kind == MOVE_REVERSE ? 2 : 1;
    climb->score += move.gain;
    if (move.kind != MOVE_ADD)
        unlink_edge(climb, edge);
    if (move.kind != MOVE_REMOVE)
        TRY(link_edge(task, climb, move.kind == MOVE_ADD ? edge : (Edge){edge.to, edge.from}));
    if (move.kind == MOVE_ADD && climb->nodes[edge.to].foreseen == edge.from)
        take_foreseen(climb, edge.to);
    else
        TRY(climb_rescore(task, climb, changed, count));
    for (size_t i = 0; i < count; i++)
        update_bounds_around(climb, changed[i]);
    return task_poll(task);
}

static void freeze_parent(Climb *climb, Node parent, Node child, bool frozen) {
    bit_put(climb->nodes[child].frozen, parent, frozen);
    update_barred(climb, parent, child);
    update_bound(climb, child);
    climb_update_best(climb, child);
}

void climb_freeze(Climb *climb, Edge pair, bool frozen) {
    freeze_parent(climb, pair.from, pair.to, frozen);
    freeze_parent(climb, pair.to, pair.from, frozen);
}

/* An edge whose removal leaves the score as it is. */
static Move idle_edge(const Climb *climb) {
    for (Node child = 0; child < climb->dag.names.count; child++) {
        const NodeSet *parents = &climb->dag.parents[child];
        for (size_t i = 0; i < parents->count; i++)
            if (climb->nodes[child].now.gains[parents->items[i]] == 0 &&
                !knowledge_requires(climb->knowledge, parents->items[i], child))
                return (Move){0, {parents->items[i], child}, MOVE_REMOVE};
    }
    return NO_MOVE;
}

Status climb_to_top(Task *task, Climb *climb) {
    /* The number of moves is not known beforehand. It is typically between n and 2 n. */
    double typical = climb->dag.names.count;
    for (uint64_t moves = 1;; moves++) {
        Move move = climb_best(climb);
        if (move.gain <= 0)
            move = idle_edge(climb);
        if (move.gain == SCORE_NONE)
            return STATUS_OK;
        TRY(climb_apply(task, climb, move));
        task_progress(task, (double)moves / ((double)moves + typical));
    }
}
