#include "core/network/observations.h"

#include <math.h>
#include <string.h>

#include "core/network/expectation.h"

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

Status network_count(Task *task, const Network *network, const Counter *counter,
                     uint64_t ***counts) {
    ALLOC(task, *counts, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        ALLOC_RAW(task, (*counts)[v], network_table_size(network, v));
    return task_parallel(task, network->names.count, count_family,
                         &(Counting){network, counter, *counts});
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

Status network_log_likelihood(Task *task, const Network *network, const View *view,
                              double *log_likelihood, uint64_t *incomplete_rows) {
    const Counter *counter;
    uint64_t **counts;
    Expectation expectation;
    TRY(counter_new(task, view, &counter));
    TRY(network_count(task, network, counter, &counts));
    TRY(expectation_init(task, &expectation, network, view));
    TRY(expectation_infer(task, &expectation, network, NULL, log_likelihood));
    *incomplete_rows = expectation.incomplete_rows;
    for (Node v = 0; v < network->names.count; v++)
        for (size_t cell = 0; cell < network_table_size(network, v); cell++) {
            uint64_t count = counts[v][cell];
            double probability = network->tables[v]->probabilities[cell];
            if (count && probability == 0)
                return refuse_cell(task, network, v, cell);
            if (count)
                *log_likelihood += (double)count * log(probability);
        }
    return STATUS_OK;
}
