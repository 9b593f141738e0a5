/* Tabu search: hill climbing that walks on past its top, level or downhill. A pair of nodes that
 * has just changed stays frozen for a while, unless changing it again would set a record. */
#include "core/learn/climb.h"

#include <sys/param.h>

/* A pair stays frozen for half as many moves as there are nodes, and the walk ends after twice that
 * many without a record. Shorter walks scored clearly worse on large networks, and longer ones
 * little better. */
enum {
    LEAST_TENURE = 10,
    PATIENCE_IN_TENURES = 2
};

typedef struct {
    Climb *climb;
    LIST(Move) since_record;
    Score below_record; /* how far the present DAG is below the best so far */
    Edge *frozen;       /* a ring of the latest pairs */
    Score *bounds;      /* on their gains */
    size_t tenure, moves;
} Walk;

static size_t frozen_count(const Walk *walk) {
    return MIN(walk->moves, walk->tenure);
}

static Move choose_move(const Walk *walk) {
    Move best = climb_best(walk->climb);
    for (size_t i = 0; i < frozen_count(walk); i++) {
        if (walk->bounds[i] <= walk->below_record)
            continue;
        Move move = climb_best_between(walk->climb, walk->frozen[i].from, walk->frozen[i].to);
        if (move.gain > walk->below_record && move.gain > best.gain)
            best = move;
    }
    return best;
}

static bool same_pair(Edge a, Edge b) {
    return (a.from == b.from && a.to == b.to) || (a.from == b.to && a.to == b.from);
}

/* Freezes a pair in place of the oldest, which thaws unless it has changed again since. */
static void freeze(Walk *walk, Edge pair) {
    Edge *slot = &walk->frozen[walk->moves % walk->tenure];
    Edge oldest = *slot;
    bool thaws = walk->moves++ >= walk->tenure;
    *slot = pair;
    for (size_t i = 0; thaws && i < walk->tenure; i++)
        thaws = !same_pair(walk->frozen[i], oldest);
    if (thaws)
        climb_freeze(walk->climb, oldest, false);
    climb_freeze(walk->climb, pair, true);
}

static void update_bounds(Walk *walk, Edge moved) {
    for (size_t i = 0, count = frozen_count(walk); i < count; i++) {
        Edge pair = walk->frozen[i];
        if (pair.from == moved.from || pair.from == moved.to || pair.to == moved.from ||
            pair.to == moved.to)
            walk->bounds[i] = climb_bound_between(walk->climb, pair);
    }
}

static Status take_step(Task *task, Walk *walk, Move move) {
    TRY(climb_apply(task, walk->climb, move));
    freeze(walk, move.edge);
    update_bounds(walk, move.edge);
    PUSH(task, &walk->since_record, move);
    walk->below_record -= move.gain;
    if (walk->below_record < 0) {
        walk->below_record = 0;
        walk->since_record.count = 0;
    }
    return STATUS_OK;
}

/* Only the DAG and its score go back, so this ends the climb. */
static Status return_to_record(Task *task, Walk *walk) {
    walk->climb->score += walk->below_record;
    while (walk->since_record.count) {
        Move move = walk->since_record.items[--walk->since_record.count];
        TRY(graph_set_link(task, &walk->climb->dag, move.edge.from, move.edge.to,
                           move.kind == MOVE_ADD ? LINK_ABSENT : LINK_FORWARD));
    }
    return STATUS_OK;
}

static Status walk_past_tops(Task *task, Climb *climb) {
    TRY(climb_to_top(task, climb));
    uint32_t half = climb->dag.names.count / 2;
    Walk walk = {climb, .tenure = MAX(half, LEAST_TENURE)};
    ALLOC(task, walk.frozen, walk.tenure);
    ALLOC(task, walk.bounds, walk.tenure);
    while (walk.since_record.count < PATIENCE_IN_TENURES * walk.tenure) {
        Move move = choose_move(&walk);
        if (move.gain == SCORE_NONE)
            break;
        TRY(take_step(task, &walk, move));
    }
    return return_to_record(task, &walk);
}

Status learn_tabu(Task *task, const LearnProblem *problem, LearnResult *result) {
    return climb_run(task, problem, walk_past_tops, result);
}
