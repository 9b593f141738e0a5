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

static Status score_gains(Task *task, const Climb *climb, Node child, const NodeSet *parents,
                          const Gains *result) {
    Score now;
    if (parents->count < climb->knowledge->max_parents) {
        TRY(scorer_additions(task, climb->scorer, child, parents, result->gains));
        now = result->gains[child];
        for (Node x = 0, count = climb->dag.names.count; x < count; x++)
            result->gains[x] -= now;
    } else {
        TRY(scorer_family(task, climb->scorer, child, parents, &now));
    }
    TRY(scorer_removals(task, climb->scorer, child, parents, result->removals));
    for (size_t i = 0; i < parents->count; i++)
        result->gains[parents->items[i]] = result->removals[i] -= now;
    return STATUS_OK;
}

static Status score_one(Task *task, void *context, size_t index) {
    const Round *round = context;
    const Climb *climb = round->climb;
    if (index < round->changed_count) {
        Node child = round->changed[index];
        return score_gains(task, climb, child, &climb->dag.parents[child],
                           &climb->nodes[child].now);
    }
    Node child = round->foreseen[index - round->changed_count];
    ClimbNode *node = &climb->nodes[child];
    NodeSet parents;
    TRY(node_set_copy(task, &climb->dag.parents[child], &parents));
    TRY(node_set_add(task, &parents, node->best));
    /* A family that cannot be scored is a fault only if the search gets there. */
    if (score_gains(task, climb, child, &parents, &node->next) == STATUS_OK)
        node->foreseen = node->best;
    return STATUS_OK;
}

/* Of two nodes that want each other as a parent, only one will have its way. */
static bool is_worth_foreseeing(const Climb *climb, Node child) {
    const ClimbNode *node = &climb->nodes[child];
    if (node->best == NODE_NONE || node->best_gain <= 0 || node->foreseen == node->best)
        return false;
    Score rival = climb->nodes[node->best].now.gains[child];
    return !bit_get(climb->nodes[node->best].open, child) || rival < node->best_gain ||
           (rival == node->best_gain && child < node->best);
}

static void choose_foreseen(Round *round, size_t most) {
    const ClimbNode *nodes = round->climb->nodes;
    for (Node child = 0; child < round->climb->dag.names.count; child++) {
        size_t at = round->foreseen_count;
        if (at == most && nodes[child].best_gain <= nodes[round->foreseen[--at]].best_gain)
            continue;
        if (!is_worth_foreseeing(round->climb, child))
            continue;
        round->foreseen_count = at + 1;
        for (; at > 0 && nodes[round->foreseen[at - 1]].best_gain < nodes[child].best_gain; at--)
            round->foreseen[at] = round->foreseen[at - 1];
        round->foreseen[at] = child;
    }
}

Status climb_rescore(Task *task, Climb *climb, const Node *changed, size_t count) {
    Round round = {climb, changed, count};
    for (size_t i = 0; i < count; i++)
        climb->nodes[changed[i]].best = climb->nodes[changed[i]].foreseen = NODE_NONE;
    if (climb->shares_work) {
        size_t most = (size_t)FORESEEN_PER_THREAD * task_threads(task);
        choose_foreseen(&round, most < MOST_FORESEEN ? most : MOST_FORESEEN);
    }
    if (climb->shares_work && count + round.foreseen_count > 1)
        return task_parallel(task, count + round.foreseen_count, score_one, &round);
    for (size_t i = 0; i < count; i++)
        TRY(score_one(task, &round, i));
    return STATUS_OK;
}
