#include "core/network/expectation.h"

#include <math.h>
#include <sys/param.h>

#include "core/network/beliefs.h"
#include "core/network/excerpt.h"

enum {
    MOST_SHARES = 16, /* of the gaps, whatever the threads; they are added up in order */
};

typedef struct {
    const Expectation *expectation;
    const Network *network;
    size_t shares;
    double **counts[MOST_SHARES];
    double log_likelihoods[MOST_SHARES];
} Inference;

/* A variable that an intervention set to an unknown state has no table, and is taken as uniform. */
static double log_uniform(const Excerpt *excerpt) {
    double logarithm = 0;
    for (Node v = 0; v < excerpt->part.unknown.count; v++)
        if (!excerpt->network.tables[v])
            logarithm -= log(network_states(&excerpt->network, v));
    return logarithm;
}

static Status refuse_gap(Task *task, const Network *network, const Excerpt *excerpt,
                         const uint8_t *states) {
    uint8_t *known;
    TRY(states_unknown(task, network, &known));
    for (Node v = 0; v < excerpt->network.names.count; v++)
        known[excerpt->nodes[v]] = states[v];
    return refuse_impossible_rows(task, network, known);
}

static Status infer_group(Task *task, Inference *inference, size_t share, const KeptGaps *group,
                          uint32_t *scratch) {
    Excerpt excerpt;
    Tree tree;
    Beliefs beliefs;
    double **counts = NULL;
    const Network *own = &excerpt.network;
    TRY(excerpt_init(task, &excerpt, inference->network, &group->part, scratch));
    TRY(tree_outline_in_order(task, own, &excerpt.part, excerpt.part.unknown.items, &tree));
    TRY(tree_prepare(task, own, &tree));
    TRY(beliefs_init(task, &beliefs, &tree, own));
    if (inference->counts[share])
        ALLOC_RAW(task, counts, own->names.count);
    for (Node v = 0; counts && v < own->names.count; v++)
        counts[v] = inference->counts[share][excerpt.nodes[v]];
    double log_likelihood = 0, shift = log_uniform(&excerpt);
    for (size_t i = 0; i < group->count; i++) {
        TRY(beliefs_collect(task, &beliefs, group->states + i * own->names.count, COMBINE_SUM));
        if (beliefs.log_total == -INFINITY)
            return refuse_gap(task, inference->network, &excerpt, beliefs.states);
        log_likelihood += (double)group->weights[i] * (beliefs.log_total + shift);
        if (!counts)
            continue;
        TRY(beliefs_distribute(task, &beliefs, NULL));
        beliefs_count(&beliefs, (double)group->weights[i], counts);
    }
    inference->log_likelihoods[share] += log_likelihood;
    return task_poll(task);
}

static Status infer_share(Task *worker, void *context, size_t share) {
    Inference *inference = context;
    const Expectation *expectation = inference->expectation;
    uint32_t *scratch;
    ALLOC(worker, scratch, inference->network->names.count);
    for (size_t i = share; i < expectation->groups.count; i += inference->shares) {
        ArenaMark mark = arena_mark(worker->arena);
        TRY(infer_group(worker, inference, share, &expectation->groups.items[i], scratch));
        arena_rewind(worker->arena, mark);
    }
    return STATUS_OK;
}

Status expectation_infer(Task *task, const Expectation *expectation, const Network *network,
                         double *const *counts, double *log_likelihood) {
    ArenaMark mark = arena_mark(task->arena);
    size_t affordable = 2 * (size_t)NETWORK_MAX_CELLS / network_cells(network);
    Inference inference = {expectation, network,
                           MIN(expectation->groups.count, MIN(affordable, MOST_SHARES))};
    for (size_t share = 0; counts && share < inference.shares; share++)
        TRY(counts_new(task, network, &inference.counts[share]));
    TRY(task_parallel(task, inference.shares, infer_share, &inference));
    *log_likelihood = 0;
    for (size_t share = 0; share < inference.shares; share++) {
        *log_likelihood += inference.log_likelihoods[share];
        for (Node v = 0; counts && v < network->names.count; v++)
            for (size_t cell = 0; cell < network_table_size(network, v); cell++)
                counts[v][cell] += inference.counts[share][v][cell];
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status counts_new(Task *task, const Network *network, double ***counts) {
    ALLOC(task, *counts, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        ALLOC(task, (*counts)[v], network_table_size(network, v));
    return STATUS_OK;
}
