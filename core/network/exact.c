#include "core/network/exact.h"

#include <math.h>
#include <string.h>

#include "core/network/beliefs.h"
#include "core/network/narrow.h"

enum {
    SPLIT_ABOVE_CELLS = 1 << 19,
    CHEAP_SPLIT_CELLS = 1 << 22,
    NARROW_ABOVE_TABLES = 200, /* times the cells of the tables */
    OUTLINE_CELLS = 100, /* an outline takes about as long as this many cells for each clique */
};

/* One tree for each target that no earlier tree holds, descendants first. It gives up, leaving the
 * plan empty, once they cost more than `budget` cells. */
static Status plan_apart(Task *task, const Network *network, Evidence evidence,
                         const Targets *targets, const Part *whole, double budget, Plan *plan) {
    bool *held;
    double kept = 0;
    ALLOC(task, held, network->names.count);
    for (size_t i = whole->unknown.count; i-- > 0;) {
        Node v = whole->unknown.items[i];
        if (held[v] || !node_set_has(&targets->nodes, v))
            continue;
        Part part;
        Tree tree;
        TRY(part_find(task, network, evidence, &(NodeSet){&v, 1}, &part));
        if (part.unknown.count == whole->unknown.count)
            return STATUS_OK;
        TRY(tree_outline(task, network, &part, &tree));
        budget -= tree.cells + (double)tree.count * OUTLINE_CELLS;
        kept += (double)(tree.count * (sizeof(Clique) + 4 * sizeof(Factor))) +
                (double)(sizeof(Node) * 8 * network->names.count);
        if (budget < 0 || task_afford(task, fmax(kept, tree.cells * sizeof(double)), "")) {
            plan->count = 0;
            return STATUS_OK;
        }
        for (size_t j = 0; j < part.unknown.count; j++)
            held[part.unknown.items[j]] = true;
        PUSH(task, plan, tree);
    }
    return STATUS_OK;
}

Status plan_build(Task *task, const Network *network, Evidence evidence, const Targets *targets,
                  Plan *plan) {
    Part part;
    Tree whole;
    *plan = (Plan){0};
    TRY(part_find(task, network, evidence, &targets->nodes, &part));
    TRY(tree_sketch(task, network, &part, &whole));
    if (whole.cells > SPLIT_ABOVE_CELLS) /* before a search, which could take longer */
        TRY(plan_apart(task, network, evidence, targets, &part,
                       fmin(whole.cells / 4, CHEAP_SPLIT_CELLS), plan));
    if (!plan->count)
        TRY(tree_improve(task, network, &part, &whole));
    if (!plan->count && whole.cells > SPLIT_ABOVE_CELLS) {
        bool fits = task_afford(task, whole.cells * sizeof(double), "") == STATUS_OK;
        TRY(plan_apart(task, network, evidence, targets, &part, fits ? whole.cells : INFINITY,
                       plan));
    }
    if (!plan->count)
        PUSH(task, plan, whole);
    for (size_t i = 0; i < plan->count; i++)
        TRY(tree_prepare(task, network, &plan->items[i]));
    return STATUS_OK;
}

static Status tree_marginals(Task *task, const Tree *tree, const Network *network,
                             Evidence evidence, const Targets *targets, Estimate *estimate) {
    Beliefs beliefs;
    TRY(beliefs_init(task, &beliefs, tree, network));
    TRY(beliefs_collect(task, &beliefs, evidence.states, COMBINE_SUM));
    estimate->log_evidence = beliefs.log_total;
    if (beliefs.log_total == -INFINITY)
        return STATUS_OK;
    TRY(beliefs_distribute(task, &beliefs, &targets->nodes));
    for (size_t i = 0; i < targets->nodes.count; i++) {
        uint32_t clique = tree->clique_of[targets->nodes.items[i]];
        if (clique != CLIQUE_NONE)
            beliefs_marginal(&beliefs, &tree->cliques[clique],
                             estimate->probabilities + targets->starts[i]);
    }
    return STATUS_OK;
}

Status plan_marginals(Task *task, const Plan *plan, const Network *network, Evidence evidence,
                      const Targets *targets, Estimate *estimate) {
    memset(estimate->probabilities, 0, estimate->cells * sizeof(double));
    for (size_t i = 0; i < targets->nodes.count; i++) {
        uint8_t state = evidence.states[targets->nodes.items[i]];
        estimate->probabilities[targets->starts[i] + (state == VIEW_MISSING ? 0 : state)] = 1;
    }
    for (size_t i = 0; i < plan->count && (i == 0 || estimate->log_evidence > -INFINITY); i++) {
        ArenaMark mark = arena_mark(task->arena);
        TRY(tree_marginals(task, &plan->items[i], network, evidence, targets, estimate));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static Status infer(Task *task, const Network *network, Evidence evidence, const Targets *targets,
                    Estimate *estimate) {
    Plan plan;
    TRY(plan_build(task, network, evidence, targets, &plan));
    return plan_marginals(task, &plan, network, evidence, targets, estimate);
}

static Status infer_narrowed(Task *task, const Network *network, Evidence evidence,
                             const Targets *targets, Estimate *estimate) {
    Narrowed narrowed;
    Estimate narrow;
    TRY(narrowed_init(task, &narrowed, network, evidence, targets));
    estimate->log_evidence = -INFINITY;
    if (narrowed.impossible)
        return STATUS_OK;
    TRY(estimate_init(task, &narrow, &narrowed.targets));
    TRY(infer(task, &narrowed.network, narrowed.evidence, &narrowed.targets, &narrow));
    narrowed_widen(&narrowed, &narrow, targets, estimate);
    return STATUS_OK;
}

Status network_marginals(Task *task, const Network *network, Evidence evidence,
                         const Targets *targets, Estimate *estimate) {
    ArenaMark mark = arena_mark(task->arena);
    bool large = network->ranks &&
                 network->tree_cells > NARROW_ABOVE_TABLES * (double)network_cells(network);
    TRY((large ? infer_narrowed : infer)(task, network, evidence, targets, estimate));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status network_most_probable(Task *task, const Network *network, Evidence evidence, uint8_t *states,
                             double *log_probability) {
    ArenaMark mark = arena_mark(task->arena);
    NodeSet all;
    Part part;
    Tree tree;
    Beliefs beliefs;
    TRY(network_all_variables(task, network, &all));
    TRY(part_find(task, network, evidence, &all, &part));
    TRY(tree_build(task, network, &part, &tree));
    TRY(beliefs_init(task, &beliefs, &tree, network));
    TRY(beliefs_collect(task, &beliefs, evidence.states, COMBINE_MAX));
    for (Node v = 0; v < network->names.count; v++)
        states[v] = evidence.states[v] == VIEW_MISSING ? 0 : evidence.states[v];
    beliefs_complete(&beliefs, NULL, states);
    *log_probability = beliefs.log_total;
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
