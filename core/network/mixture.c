#include "core/network/mixture.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/interner.h"
#include "core/base/softmax.h"
#include "core/network/exact.h"

enum {
    MOST_EXPLANATIONS = 64
};

static const double SAME_LOGARITHM = 1e-9;

static bool forces_any(const Network *network, Evidence evidence) {
    for (Node v = 0; v < network->names.count; v++)
        if (evidence_forces(evidence, v))
            return true;
    return false;
}

/* Numbers the distinct sets of tables that the question needs. */
static Status number_tables(Task *task, Task *scratch, Interner *seen, const Network *network,
                            Evidence evidence, const NodeSet *targets, uint32_t *number) {
    Part part;
    const Conditional **tables;
    arena_rewind(scratch->arena, (ArenaMark){0});
    TRY(part_find(scratch, network, evidence, targets, &part));
    ALLOC_RAW(scratch, tables, part.tables.count);
    for (size_t i = 0; i < part.tables.count; i++)
        tables[i] = network->tables[part.tables.items[i]];
    Bytes key = {(const char *)tables, part.tables.count * sizeof *tables};
    return interner_add(task, seen, key, number);
}

static Status merge_members(Task *task, Task *scratch, const Mixture *mixture, Evidence evidence,
                            const NodeSet *targets, Mixture *merged) {
    bool observes_only = !forces_any(&mixture->items[0].network, evidence);
    Interner seen = {0};
    uint32_t *numbers; /* by distribution, plus one */
    ALLOC(task, numbers, mixture->count);
    for (size_t i = 0; i < mixture->count; i++) {
        const Member *member = &mixture->items[i];
        uint32_t number = numbers[member->distribution] - 1;
        if (!observes_only || !numbers[member->distribution])
            TRY(number_tables(task, scratch, &seen, &member->network, evidence, targets, &number));
        numbers[member->distribution] = number + 1;
        if (number == merged->count)
            PUSH(task, merged, (Member){member->network, .distribution = number});
        merged->items[number].weight += member->weight;
    }
    return STATUS_OK;
}

static int compare_members(const void *a, const void *b) {
    const Member *first = a, *second = b;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return first->distribution < second->distribution ? -1 : 1;
}

Status mixture_merge(Task *task, const Mixture *mixture, Evidence evidence, const NodeSet *targets,
                     Mixture *merged) {
    if (mixture->count == 1) {
        *merged = *mixture;
        return STATUS_OK;
    }
    *merged = (Mixture){0};
    Arena arena = {0};
    Task scratch = task_using(task, &arena);
    Status status = merge_members(task, &scratch, mixture, evidence, targets, merged);
    arena_free(&arena);
    TRY(status);
    qsort(merged->items, merged->count, sizeof *merged->items, compare_members);
    return STATUS_OK;
}

static double log_joint(const Mixture *mixture, Evidence evidence, const uint8_t *states) {
    double total = -INFINITY;
    for (size_t i = 0; i < mixture->count; i++) {
        const Network *network = &mixture->items[i].network;
        double sum = log(mixture->items[i].weight);
        for (Node v = 0; v < network->names.count; v++)
            if (network_uses_table(network, evidence, v))
                sum += log(network->tables[v]->probabilities[network_cell(network, v, states)]);
        total = log_add(total, sum);
    }
    return total;
}

/* No states can do better than each member's own best, which bounds what the mixture can give. */
Status mixture_explain(Task *task, const Mixture *mixture, Evidence evidence,
                       Explanation *explanation) {
    const Network *shape = &mixture->items[0].network;
    NodeSet all;
    Mixture merged;
    uint8_t *states;
    TRY(network_all_variables(task, shape, &all));
    TRY(mixture_merge(task, mixture, evidence, &all, &merged));
    *explanation = (Explanation){.log_probability = -INFINITY};
    ALLOC(task, explanation->states, all.count);
    ALLOC(task, states, all.count);
    double bound = -INFINITY;
    for (size_t i = 0; i < merged.count; i++) {
        double own = 0, weight = log(merged.items[i].weight);
        bool matters = weight > explanation->log_probability + log(SAME_LOGARITHM / 1e4);
        if (matters)
            TRY(network_most_probable(task, &merged.items[i].network, evidence, states, &own));
        bound = log_add(bound, weight + own);
        if (!matters || i >= MOST_EXPLANATIONS)
            continue;
        double shared = log_joint(&merged, evidence, states);
        if (shared > explanation->log_probability) {
            explanation->log_probability = shared;
            memcpy(explanation->states, states, all.count);
        }
    }
    explanation->proven =
        merged.count == 1 || bound <= explanation->log_probability + SAME_LOGARITHM;
    return STATUS_OK;
}
