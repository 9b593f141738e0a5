#include "core/network/observations.h"

#include <math.h>

#include "core/count/counter.h"

typedef struct {
    const Network *network;
    const Counter *counter;
    uint64_t **counts;
} Counting;

/* A variable of one state moves no count, and leaving it out keeps the rows that lack it. */
static Status count_family(Task *worker, void *context, size_t index) {
    const Counting *counting = context;
    const Network *network = counting->network;
    Node v = (Node)index;
    LIST(Node) members = {0};
    for (size_t i = 0; i < family_size(network, v); i++) {
        Node member = family_member(network, v, i);
        if (member == v || network_states(network, member) > 1)
            PUSH(worker, &members, member);
    }
    uint64_t *table;
    TRY(count_table(worker, counting->counter, members.items, members.count,
                    &(RowFilter){.observed = {&v, 1}}, &table));
    memcpy(counting->counts[v], table, network_table_size(network, v) * sizeof *table);
    return STATUS_OK;
}

Status observations_count(Task *task, const Network *network, const View *view,
                          Observations *observations) {
    *observations = (Observations){0};
    ALLOC(task, observations->counts, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        ALLOC_RAW(task, observations->counts[v], network_table_size(network, v));
    ArenaMark mark = arena_mark(task->arena);
    Counting counting = {network, .counts = observations->counts};
    TRY(counter_new(task, view, &counting.counter));
    TRY(task_parallel(task, network->names.count, count_family, &counting));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status refuse_impossible_rows(Task *task, const Network *network, const uint8_t *states) {
    Text shown = {0};
    for (Node v = 0; v < network->names.count; v++)
        if (states[v] != VIEW_MISSING)
            TRY(text_printf(task, &shown, "%s\"%s\" = \"%s\"", shown.count ? ", " : "",
                            network->names.items[v], network->variables[v].states[states[v]]));
    return FAIL(task, INVALID,
                "The log-likelihood is minus infinity (the \"dirichlet\" method of fitting "
                "avoids that): the network gives a probability of zero to the rows with %s.",
                text_bytes(&shown).data);
}

static Status refuse_cell(Task *task, const Network *network, Node v, size_t cell) {
    uint8_t *states;
    TRY(states_unknown(task, network, &states));
    for (size_t i = family_size(network, v); i-- > 0;) {
        Node member = family_member(network, v, i);
        states[member] = (uint8_t)(cell % network_states(network, member));
        cell /= network_states(network, member);
    }
    return refuse_impossible_rows(task, network, states);
}

Status observations_log_likelihood(Task *task, const Network *network,
                                   const Observations *observations, double *log_likelihood) {
    TRY(gaps_infer(task, network, observations, NULL, log_likelihood));
    for (Node v = 0; v < network->names.count; v++)
        for (size_t cell = 0; cell < network_table_size(network, v); cell++) {
            uint64_t count = observations->counts[v][cell];
            double probability = network->tables[v]->probabilities[cell];
            if (count && probability == 0)
                return refuse_cell(task, network, v, cell);
            if (count)
                *log_likelihood += (double)count * log(probability);
        }
    return STATUS_OK;
}

Status counts_new(Task *task, const Network *network, double ***counts) {
    ALLOC(task, *counts, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        ALLOC(task, (*counts)[v], network_table_size(network, v));
    return STATUS_OK;
}
