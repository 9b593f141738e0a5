#include "core/decide/settings.h"

#include <stdlib.h>

#include "core/base/interner.h"
#include "core/graph/edges.h"

Status settings_copy(Task *task, const Settings *settings, Settings *copy) {
    *copy = *settings;
    memset(&copy->pair_costs, 0, sizeof copy->pair_costs);
    for (size_t i = 0; i < settings->pair_costs.count; i++) {
        PairCost listed = settings->pair_costs.items[i];
        for (int end = 0; end < 2; end++)
            TRY(string_copy(task, bytes_of(listed.between[end]), &listed.between[end]));
        PUSH(task, &copy->pair_costs, listed);
    }
    size_t side = settings->matrix_side;
    if (settings->loss.kind == LOSS_MATRIX)
        ALLOC_COPY(task, copy->loss.matrix, settings->loss.matrix, side * side);
    return STATUS_OK;
}

static Status check_pair(Task *task, const PairCost *listed, Names nodes, Interner *seen) {
    Edge edge;
    TRY(names_require(task, nodes, listed->between[0], &edge.from));
    TRY(names_require(task, nodes, listed->between[1], &edge.to));
    if (edge.from == edge.to)
        return FAIL(task, INVALID, "A pair is of two variables, but \"%s\" is given twice.",
                    listed->between[0]);
    edge = edge_pair(edge);
    size_t before = seen->keys.count;
    uint32_t number;
    TRY(interner_add(task, seen, (Bytes){(const char *)&edge, sizeof edge}, &number));
    if (number < before)
        return FAIL(task, INVALID, "\"%s\" and \"%s\" have a cost already. List each pair once.",
                    listed->between[0], listed->between[1]);
    return STATUS_OK;
}

Status settings_check_pairs(Task *task, const Settings *settings, Names nodes) {
    Interner seen = {0};
    for (size_t i = 0; i < settings->pair_costs.count; i++) {
        Status status = check_pair(task, &settings->pair_costs.items[i], nodes, &seen);
        if (status == STATUS_INVALID)
            error_prefix(task->error, "evaluation_cost.pairs[%zu]: ", i);
        TRY(status);
    }
    return STATUS_OK;
}

Status settings_costs(Task *task, const Settings *settings, Names nodes, const EdgeList *pairs,
                      double **costs) {
    ALLOC_RAW(task, *costs, pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        (*costs)[i] = settings->cost;
    for (size_t i = 0; pairs->count && i < settings->pair_costs.count; i++) {
        const PairCost *listed = &settings->pair_costs.items[i];
        Edge pair = edge_pair(
            (Edge){names_find(nodes, listed->between[0]), names_find(nodes, listed->between[1])});
        const Edge *found = bsearch(&pair, pairs->items, pairs->count, sizeof pair, edge_compare);
        if (found)
            (*costs)[found - pairs->items] = listed->cost;
    }
    return STATUS_OK;
}

Status settings_problem(Task *task, const Settings *settings, const CandidateSet *set,
                        PolicyProblem *problem) {
    if (settings->loss.kind == LOSS_MATRIX && settings->matrix_side != set->count)
        return FAIL(task, INVALID,
                    "decision_costs: The matrix is %u by %u, but the set has %u candidates. Give "
                    "one row and one column for each.",
                    settings->matrix_side, settings->matrix_side, set->count);
    EdgeList pairs = {0};
    double *costs;
    for (uint32_t i = 0; i < set->pair_count; i++)
        PUSH(task, &pairs, (Edge){set->pairs[i].u, set->pairs[i].v});
    TRY(settings_costs(task, settings, set->nodes, &pairs, &costs));
    *problem = (PolicyProblem){holds_of_set(set),     settings->loss,    costs,
                               settings->reliability, settings->sources, settings->order};
    return STATUS_OK;
}
