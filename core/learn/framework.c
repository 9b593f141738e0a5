/* Kłopotek's framework algorithm: add the best undirected edge, or the best edge that makes a
 * collider with an existing one, until the score stops rising. It never removes an edge. */
#include "core/learn/framework.h"

#include <stdlib.h>

#include "core/learn/class_search.h"

/* How many of the clique's members would make a collider with an edge from this node. */
static size_t count_partners(const Stance *stance, Node from) {
    return stance->clique->count - (size_t)stance->contacts[from].in_clique;
}

static Node first_partner(const Stance *stance, Node from) {
    const Node *member = stance->clique->items;
    while (graph_adjacent(stance->pog, *member, from))
        member++;
    return *member;
}

static Status gain_given(Task *task, const Stance *stance, NodeSet *parents, Node from,
                         Score *gain) {
    Score with, without;
    TRY(scorer_family(task, stance->scorer, stance->node, parents, &without));
    TRY(node_set_add(task, parents, from));
    TRY(scorer_family(task, stance->scorer, stance->node, parents, &with));
    node_set_remove(parents, from);
    *gain = with - without;
    return STATUS_OK;
}

/* The collider from -> node <- partner, where the two ends of the new edge share neighbours that
 * the partner is not adjacent to. Closing the orientation makes colliders of those as well, so
 * several families change. The same class is reached by adding the edge undirected and then turning
 * partner - node, which gives the gain from this node's families alone. */
static Status offer_double_collider(Task *task, const Stance *stance, Node from) {
    Node partner = first_partner(stance, from);
    const NodeSet *neighbours = &stance->pog->neighbours[stance->node];
    NodeSet before, parents;
    Score unturned, undirected;
    TRY(node_set_copy(task, &stance->parents, &before));
    node_set_remove(&before, partner);
    TRY(node_set_copy(task, &before, &parents));
    for (size_t i = 0; i < neighbours->count; i++) {
        Node shared = neighbours->items[i];
        if (node_set_has(stance->clique, shared) || !graph_adjacent(stance->pog, shared, from))
            continue;
        if (graph_link(stance->pog, shared, from) != LINK_UNDIRECTED ||
            graph_adjacent(stance->pog, shared, partner))
            return STATUS_OK;
        TRY(node_set_add(task, &parents, shared));
    }
    TRY(gain_given(task, stance, &before, from, &unturned));
    TRY(gain_given(task, stance, &parents, from, &undirected));
    Score gain = undirected + stance->scores[from] - stance->scores[stance->node] - unturned;
    return gain > 0 ? stance_offer(stance, MOVE_ADD, from, gain) : STATUS_OK;
}

/* A step directs at most one of the node's undirected edges into a collider with the new edge. */
static bool may_step(const Stance *stance, Node from) {
    size_t partners = count_partners(stance, from);
    return (partners == 1 || (partners == 0 && stance->contacts[from].outside == 0)) &&
           stance_may_add(stance, from);
}

/* In a dense graph few cliques suit any new edge, and the others need no scores. */
static Status list_additions(Task *task, const Stance *stance) {
    bool scored = false;
    for (Node from = 0; from < stance->pog->names.count; from++) {
        if (!may_step(stance, from))
            continue;
        if (!scored)
            TRY(stance_score(task, stance));
        scored = true;
        Score gain = stance->scores[from] - stance->scores[stance->node];
        if (stance->contacts[from].outside > 0)
            TRY(offer_double_collider(task, stance, from));
        else if (gain > 0)
            TRY(stance_offer(stance, MOVE_ADD, from, gain));
    }
    return STATUS_OK;
}

static Status note_changes(Task *task, const Graph *pog, const LinkChanges *changes,
                           FrameworkStep *step) {
    RESERVE(task, &step->directed, 1);
    RESERVE(task, &step->undirected, 1);
    for (size_t i = 0; i < changes->count; i++) {
        Edge edge = changes->items[i].pair;
        if (graph_link(pog, edge.from, edge.to) == LINK_UNDIRECTED)
            PUSH(task, &step->undirected, edge_pair(edge));
        else
            PUSH(task, &step->directed, edge);
    }
    qsort(step->directed.items, step->directed.count, sizeof(Edge), edge_compare);
    qsort(step->undirected.items, step->undirected.count, sizeof(Edge), edge_compare);
    return STATUS_OK;
}

static Status note_step(Task *task, const ClassSearch *search, const MoveMade *move,
                        FrameworkSteps *steps) {
    const Graph *pog = &search->now.pog;
    const NodeSet *parents = &pog->parents[move->edge.to];
    FrameworkStep step = {.edge = move->edge, .gain = move->gain, .score = search->score};
    for (size_t i = 0; i < parents->count; i++)
        if (parents->items[i] != move->edge.from &&
            !graph_adjacent(pog, parents->items[i], move->edge.from))
            PUSH(task, &step.collides_with, parents->items[i]);
    TRY(note_changes(task, pog, &move->changes, &step));
    PUSH(task, &steps->list, step);
    return STATUS_OK;
}

static Status add_edges(Task *task, const LearnProblem *problem, ClassSearch *search,
                        LearnResult *result) {
    SCOPED_ARENA scratch = {0};
    Task stepper = task_using(task, &scratch);
    FrameworkSteps *steps;
    TRY(class_search_init(task, search, problem, list_additions));
    ALLOC(task, steps, 1);
    result->steps = steps;
    for (MoveMade move;;) {
        arena_rewind(&scratch, (ArenaMark){0});
        TRY(class_search_step(&stepper, search, &move));
        if (move.gain == 0)
            return graph_copy(task, &search->now.dag, &result->dag);
        TRY(note_step(task, search, &move, steps));
        /* The number of edges to come is unknown, but it is seldom far above that of the nodes. */
        double added = (double)steps->list.count;
        task_progress(task, added / (added + problem->view->names.count / 2.0));
    }
}

Status learn_framework(Task *task, const LearnProblem *problem, LearnResult *result) {
    ClassSearch search;
    Status status = add_edges(task, problem, &search, result);
    result->score = search.score;
    class_search_free(&search);
    return status;
}
