#include "core/learn/climb_node.h"

enum {
    CELLS_WORTH_THREADS = 100000
};

static const Move NO_MOVE = {SCORE_NONE};

/* An added parent that changes nothing but rounding is no move. There can be any number of them, as
 * for a child with one state, and a walk that took them as level ground would never get off it. */
static bool is_idle(Score gain) {
    return gain < SCORE_ONE >> 20 && gain > -(SCORE_ONE >> 20);
}

static bool has_room(const Climb *climb, Node child) {
    return climb->dag.parents[child].count < climb->knowledge->max_parents;
}

static void update_barred(Climb *climb, Node parent, Node child) {
    ClimbNode *node = &climb->nodes[child];
    bit_put(node->barred, parent,
            !knowledge_allows(climb->knowledge, parent, child) || bit_get(node->frozen, parent) ||
                node_set_has(&climb->dag.parents[child], parent));
}

static void offer_parents(ClimbNode *node, size_t word, uint64_t offered) {
    for (; offered; offered &= offered - 1) {
        Node x = (Node)(64 * word) + (Node)__builtin_ctzll(offered);
        Score gain = node->now.gains[x];
        if (gain >= node->best_gain && (gain > node->best_gain || x < node->best) &&
            !is_idle(gain)) {
            node->best_gain = gain;
            node->best = x;
        }
    }
}

/* While the best parent stays legal, only those that have just become legal can beat it. */
static void update_best(Climb *climb, Node child) {
    ClimbNode *node = &climb->nodes[child];
    const uint64_t *below = descendants_of(&climb->descendants, child);
    bool stands = node->best != NODE_NONE && !bit_get(below, node->best) &&
                  !bit_get(node->barred, node->best);
    if (!stands) {
        node->best = NODE_NONE;
        node->best_gain = SCORE_NONE;
    }
    bool room = has_room(climb, child);
    for (size_t w = 0; w < climb->descendants.words; w++) {
        uint64_t open = room ? ~(below[w] | node->barred[w]) : 0;
        offer_parents(node, w, stands ? open & ~node->open[w] : open);
        node->open[w] = open;
    }
}

static void update_touched(Climb *climb) {
    for (uint32_t i = 0; i < climb->descendants.touched_count; i++)
        update_best(climb, climb->descendants.touched[i]);
}

static Status gains_init(Task *task, Gains *gains, uint32_t count) {
    ALLOC(task, gains->gains, count);
    ALLOC_RAW(task, gains->removals, count);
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
    ALLOC(task, node->open, words);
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
    climb->shares_work = task_threads(task) > 1 && view->rows * count >= CELLS_WORTH_THREADS;
    TRY(task_afford(task, 4.0 * count * count * sizeof(Score), "The gains of all edges"));
    TRY(graph_copy(task, problem->start ? problem->start : &problem->knowledge->required,
                   &climb->dag));
    TRY(descendants_init(task, &climb->descendants, &climb->dag));
    TRY(scorer_new(task, view, problem->score, &climb->scorer));
    Node *all;
    ALLOC_RAW(task, all, count);
    ALLOC(task, climb->nodes, count);
    for (Node child = 0; child < count; child++)
        TRY(node_init(task, climb, all[child] = child));
    TRY(climb_rescore(task, climb, all, count));
    for (Node child = 0; child < count; child++)
        update_best(climb, child);
    return STATUS_OK;
}

Status climb_run(Task *task, const LearnProblem *problem, Steer *steer, LearnResult *result) {
    Arena scratch = {0};
    Task climber = task_using(task, &scratch);
    Climb climb = {0};
    Status status = climb_init(&climber, &climb, problem);
    if (status == STATUS_OK)
        status = steer(&climber, &climb);
    if (status == STATUS_OK)
        status = graph_copy(task, &climb.dag, &result->dag);
    scorer_free(climb.scorer);
    arena_free(&scratch);
    return status;
}

/* Tries removing and reversing an edge. Gains are tested first, since few moves get past that. */
static void offer_changes(const Climb *climb, Edge edge, Score removal, bool thawed, Move *best) {
    Score reversal = removal + climb->nodes[edge.from].now.gains[edge.to];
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
    for (Node child = 0; child < count; child++)
        if (climb->nodes[child].best_gain > best.gain)
            best =
                (Move){climb->nodes[child].best_gain, {climb->nodes[child].best, child}, MOVE_ADD};
    for (Node child = 0; child < count; child++) {
        const NodeSet *parents = &climb->dag.parents[child];
        for (size_t i = 0; i < parents->count; i++)
            offer_changes(climb, (Edge){parents->items[i], child},
                          climb->nodes[child].now.removals[i], false, &best);
    }
    return best;
}

static void offer_edge(const Climb *climb, Edge edge, Move *best) {
    Score gain = climb->nodes[edge.to].now.gains[edge.from];
    if (node_set_has(&climb->dag.parents[edge.to], edge.from))
        offer_changes(climb, edge, gain, true, best);
    else if (gain > best->gain && !is_idle(gain) && has_room(climb, edge.to) &&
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

static void take_foreseen(ClimbNode *node) {
    Gains former = node->now;
    node->now = node->next;
    node->next = former;
    node->best = node->foreseen = NODE_NONE;
}

Status climb_apply(Task *task, Climb *climb, Move move) {
    Edge edge = move.edge;
    Node changed[] = {edge.to, edge.from};
    size_t count = move.kind == MOVE_REVERSE ? 2 : 1;
    if (move.kind != MOVE_ADD)
        unlink_edge(climb, edge);
    if (move.kind != MOVE_REMOVE)
        TRY(link_edge(task, climb, move.kind == MOVE_ADD ? edge : (Edge){edge.to, edge.from}));
    if (move.kind == MOVE_ADD && climb->nodes[edge.to].foreseen == edge.from)
        take_foreseen(&climb->nodes[edge.to]);
    else
        TRY(climb_rescore(task, climb, changed, count));
    for (size_t i = 0; i < count; i++)
        update_best(climb, changed[i]);
    return task_poll(task);
}

static void freeze_parent(Climb *climb, Node parent, Node child, bool frozen) {
    bit_put(climb->nodes[child].frozen, parent, frozen);
    update_barred(climb, parent, child);
    update_best(climb, child);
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
            if (climb->nodes[child].now.removals[i] == 0 &&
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
