#include <sys/param.h>

#include "core/base/bits.h"
#include "core/learn/climb_node.h"

enum {
    /* Enough families in a round to even out their sizes, and few enough that most get used. */
    FORESEEN_PER_THREAD = 6,
    MOST_FORESEEN = 96,
};

/* A round of scoring: the families that changed, then those foreseen. */
typedef struct {
    Climb *climb;
    const Node *changed;
    size_t changed_count;
    Node foreseen[MOST_FORESEEN];
    size_t foreseen_count;
} Round;

static void offer_parents(Gains *gains, size_t word, uint64_t offered) {
    Node best = gains->best;
    Score best_gain = gains->best_gain;
    for (; offered; offered &= offered - 1) {
        Node x = (Node)(64 * word) + (Node)__builtin_ctzll(offered);
        Score gain = gains->gains[x];
        if (gain >= best_gain && (gain > best_gain || x < best) && !gain_is_idle(gain)) {
            best_gain = gain;
            best = x;
        }
    }
    gains->best = best;
    gains->best_gain = best_gain;
}

/* While the best parent stays legal, only those that have just become legal can beat it. `added` is
 * a parent that the gains count on and the DAG does not have yet, or NODE_NONE. */
static void choose_best(const Climb *climb, Node child, Node added, Gains *gains) {
    const uint64_t *below = descendants_of(&climb->descendants, child);
    const uint64_t *barred = climb->nodes[child].barred;
    bool stands =
        gains->best != NODE_NONE && !bit_get(below, gains->best) && !bit_get(barred, gains->best);
    if (!stands) {
        gains->best = NODE_NONE;
        gains->best_gain = SCORE_NONE;
    }
    if (climb->dag.parents[child].count + (added != NODE_NONE) >= climb->knowledge->max_parents)
        return;
    for (size_t w = 0; w < climb->descendants.words; w++) {
        uint64_t open = ~(below[w] | barred[w] | (uint64_t)(added / 64 == w) << added % 64);
        uint64_t offered = stands ? open & ~gains->open[w] : open;
        if (offered)
            offer_parents(gains, w, offered);
        gains->open[w] = open;
    }
}

void climb_update_best(Climb *climb, Node child) {
    choose_best(climb, child, NODE_NONE, &climb->nodes[child].now);
}

/* Scores the child's family as it stands, or with `added`. */
static Status score_gains(Task *task, const Climb *climb, Node child, Node added, Gains *result) {
    ArenaMark mark = arena_mark(task->arena);
    NodeSet parents;
    TRY(node_set_copy(task, &climb->dag.parents[child], &parents));
    if (added != NODE_NONE)
        TRY(node_set_add(task, &parents, added));
    Score now;
    if (parents.count < climb->knowledge->max_parents) {
        TRY(scorer_additions(task, climb->scorer, child, &parents, result->gains));
        now = result->gains[child];
        for (Node x = 0, count = climb->dag.names.count; x < count; x++)
            result->gains[x] -= now;
    } else {
        TRY(scorer_family(task, climb->scorer, child, &parents, &now));
    }
    Score *removals;
    ALLOC_RAW(task, removals, parents.count);
    TRY(scorer_removals(task, climb->scorer, child, &parents, removals));
    for (size_t i = 0; i < parents.count; i++)
        result->gains[parents.items[i]] = removals[i] - now;
    result->score = now;
    result->best = NODE_NONE;
    choose_best(climb, child, added, result);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static Status score_one(Task *task, void *context, size_t index) {
    const Round *round = context;
    const Climb *climb = round->climb;
    if (index < round->changed_count) {
        Node child = round->changed[index];
        return score_gains(task, climb, child, NODE_NONE, &climb->nodes[child].now);
    }
    Node child = round->foreseen[index - round->changed_count];
    ClimbNode *node = &climb->nodes[child];
    /* A family that cannot be scored is a fault only if the search gets there. */
    if (score_gains(task, climb, child, node->now.best, &node->next) == STATUS_OK)
        node->foreseen = node->now.best;
    return STATUS_OK;
}

/* Of two nodes that want each other as a parent, only one will have its way. */
static bool is_worth_foreseeing(const Climb *climb, Node child) {
    const ClimbNode *node = &climb->nodes[child];
    if (node->now.best == NODE_NONE || node->now.best_gain <= 0 || node->foreseen == node->now.best)
        return false;
    Score rival = climb->nodes[node->now.best].now.gains[child];
    return !bit_get(climb->nodes[node->now.best].now.open, child) || rival < node->now.best_gain ||
           (rival == node->now.best_gain && child < node->now.best);
}

static void choose_foreseen(Round *round, size_t most) {
    const ClimbNode *nodes = round->climb->nodes;
    for (Node child = 0; child < round->climb->dag.names.count; child++) {
        size_t at = round->foreseen_count;
        if (at == most && nodes[child].now.best_gain <= nodes[round->foreseen[--at]].now.best_gain)
            continue;
        if (!is_worth_foreseeing(round->climb, child))
            continue;
        round->foreseen_count = at + 1;
        for (; at > 0 && nodes[round->foreseen[at - 1]].now.best_gain < nodes[child].now.best_gain;
             at--)
            round->foreseen[at] = round->foreseen[at - 1];
        round->foreseen[at] = child;
    }
}

Status climb_rescore(Task *task, Climb *climb, const Node *changed, size_t count) {
    Round round = {climb, changed, count};
    for (size_t i = 0; i < count; i++)
        climb->nodes[changed[i]].now.best = climb->nodes[changed[i]].foreseen = NODE_NONE;
    if (climb->shares_work) {
        size_t most = (size_t)FORESEEN_PER_THREAD * task_threads(task);
        choose_foreseen(&round, MIN(most, MOST_FORESEEN));
    }
    if (climb->shares_work && count + round.foreseen_count > 1)
        return task_parallel(task, count + round.foreseen_count, score_one, &round);
    for (size_t i = 0; i < count; i++)
        TRY(score_one(task, &round, i));
    return STATUS_OK;
}
