/* Chow and Liu's tree: the edges of greatest total mutual information, with one parent a node.
 * Only an edge that raises the score may be taken, so unrelated variables stay apart and the result
 * can be a forest. Knowledge may allow an edge one way only, so the search is over directed edges.
 */
#include <math.h>

#include "core/base/bits.h"
#include "core/learn/branching.h"
#include "core/learn/descendants.h"
#include "core/learn/learn.h"
#include "core/score/information.h"
#include "core/score/scorer.h"

/* Information is at most log 255, so whole weights in these units stay far inside 64 bits. */
static const double UNITS_PER_NAT = 0x1p50;

typedef struct {
    const Knowledge *knowledge;
    Scorer *scorer;
    uint32_t count;
    double *information;
    int64_t *weights;
} Weighing;

static Status weigh_parents(Task *task, void *context, size_t index) {
    const Weighing *weighing = context;
    const Knowledge *knowledge = weighing->knowledge;
    Node child = (Node)index;
    uint32_t count = weighing->count;
    int64_t *weights = weighing->weights + index * (count + 1);
    for (Node parent = 0; parent <= count; parent++)
        weights[parent] = BRANCHING_NO_EDGE;
    const NodeSet *required = &knowledge->required.parents[child];
    weights[required->count ? required->items[0] : count] = 0;
    if (required->count || !knowledge->max_parents)
        return STATUS_OK;
    Score *scores;
    ALLOC_RAW(task, scores, count);
    TRY(scorer_additions(task, weighing->scorer, child, required, scores));
    for (Node parent = 0; parent < count; parent++)
        if (knowledge_allows(knowledge, parent, child) && scores[parent] > scores[child])
            weights[parent] = llrint(weighing->information[index * count + parent] * UNITS_PER_NAT);
    return STATUS_OK;
}

/* The forest sees only the first of a node's required parents, so one of its edges may close a
 * cycle through another. That edge is left out. */
static Status add_forest(Task *task, const Node *parents, Graph *dag) {
    Descendants descendants;
    TRY(descendants_init(task, &descendants, dag));
    for (Node child = 0; child < dag->names.count; child++) {
        if (parents[child] == NODE_NONE ||
            bit_get(descendants_of(&descendants, child), parents[child]))
            continue;
        TRY(graph_set_link(task, dag, parents[child], child, LINK_FORWARD));
        descendants_after_adding(&descendants, (Edge){parents[child], child});
    }
    return STATUS_OK;
}

static Status find_forest(Task *task, const LearnProblem *problem, Scorer *scorer, Node *parents) {
    uint32_t count = problem->view->names.count;
    Weighing weighing = {problem->knowledge, scorer, count};
    TRY(pairwise_information(task, scorer_counter(scorer), &weighing.information));
    ALLOC_RAW(task, weighing.weights, (size_t)count * (count + 1));
    TRY(task_parallel(task, count, weigh_parents, &weighing));
    return branching_find(task, count, weighing.weights, parents);
}

Status learn_chow_liu(Task *task, const LearnProblem *problem, LearnResult *result) {
    Node *parents;
    ALLOC_RAW(task, parents, problem->view->names.count);
    ArenaMark mark = arena_mark(task->arena);
    Scorer *scorer;
    TRY(scorer_new(task, problem->view, problem->score, &scorer));
    Status status = find_forest(task, problem, scorer, parents);
    scorer_free(scorer);
    TRY(status);
    arena_rewind(task->arena, mark);
    TRY(graph_copy(task, &problem->knowledge->required, &result->dag));
    return add_forest(task, parents, &result->dag);
}
