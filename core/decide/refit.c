#include "core/decide/refit.h"

#include <string.h>

/* A family that only less probable candidates hold would entangle the missing cells for nothing. */
static const double LEAST_POSTERIOR = 1e-15;

static const Conditional *find_table(const NodeTables *tables, const NodeSet *parents) {
    for (size_t i = 0; i < tables->count; i++)
        if (node_set_equal(&tables->items[i]->parents, parents))
            return tables->items[i];
    return NULL;
}

typedef struct {
    const Ensemble *ensemble;
    const Network *shape;
    uint32_t leader;
    size_t cells;
} Listing;

/* Parents without states are left out: a query that needs them is refused. */
static Status add_table(Task *task, Listing *listing, Node v, const NodeSet *in_set,
                        NodeTables *tables) {
    NodeSet parents = {0};
    for (size_t i = 0; i < in_set->count; i++) {
        Node parent = names_find(listing->shape->names,
                                 listing->ensemble->set->nodes.items[in_set->items[i]]);
        if (parent != NODE_NONE)
            PUSH(task, &parents, parent);
    }
    PUSH(task, tables, NULL);
    return conditional_new(task, listing->shape, v, &parents, &listing->cells,
                           &tables->items[tables->count - 1]);
}

static Status list_tables(Task *task, Listing *listing, Node v, NodeTables *tables) {
    const CandidateSet *set = listing->ensemble->set;
    Node node = names_find(set->nodes, listing->shape->names.items[v]);
    if (node == NODE_NONE)
        return add_table(task, listing, v, &(NodeSet){0}, tables);
    bool *listed;
    ALLOC(task, listed, set->families[node].count);
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t candidate = (listing->leader + i) % set->count;
        uint32_t family = candidate_family(set, candidate, node);
        if (listed[family] || listing->ensemble->posterior[candidate] < LEAST_POSTERIOR)
            continue;
        listed[family] = true;
        TRY(add_table(task, listing, v, &set->families[node].parents[family], tables));
    }
    return STATUS_OK;
}

/* With the shape's states, which outlast the tallies'. */
static Status read_rows(Task *task, const Tallies *tallies, const Network *shape, View *rows) {
    Variable *variables;
    TRY(tallies->source.read(task, tallies->source.context, &shape->names, 0, tallies->rows, rows));
    ALLOC_RAW(task, variables, shape->names.count);
    for (Node v = 0; v < shape->names.count; v++) {
        variables[v] = rows->variables[v];
        variables[v].states = shape->variables[v].states;
        variables[v].cuts = shape->variables[v].cuts;
    }
    rows->names = shape->names;
    rows->variables = variables;
    return STATUS_OK;
}

Status refit_begin(Task *task, Refit *refit, const Ensemble *ensemble, const Network *shape,
                   View *rows) {
    Task keep = task_using(task, &refit->arena);
    Listing listing = {ensemble, shape};
    for (uint32_t candidate = 1; candidate < ensemble->set->count; candidate++)
        if (ensemble->posterior[candidate] > ensemble->posterior[listing.leader])
            listing.leader = candidate;
    ALLOC(&keep, refit->tables, shape->names.count);
    for (Node v = 0; v < shape->names.count; v++)
        TRY(list_tables(&keep, &listing, v, &refit->tables[v]));
    return read_rows(task, ensemble->tallies, shape, rows);
}

static Status leader_dag(Task *task, const Refit *refit, Names names, Graph *dag) {
    Network leader = {names};
    ALLOC_RAW(task, leader.tables, names.count);
    for (Node v = 0; v < names.count; v++)
        leader.tables[v] = refit->tables[v].items[0];
    return network_dag(task, &leader, dag);
}

Status refit_run(Task *task, Refit *refit, const View *rows, double ess) {
    Graph dag;
    Network leader;
    LIST(FamilyTable) others = {0};
    TRY(leader_dag(task, refit, rows->names, &dag));
    TRY(network_fit(task, rows, &dag, (FitSpec){ess, true, FIT_USUAL_ITERATIONS}, &leader,
                    &refit->report));
    for (Node v = 0; v < rows->names.count; v++) {
        memcpy(refit->tables[v].items[0]->probabilities, leader.tables[v]->probabilities,
               network_table_size(&leader, v) * sizeof(double));
        for (size_t i = 1; i < refit->tables[v].count; i++)
            PUSH(task, &others, (FamilyTable){v, refit->tables[v].items[i]});
    }
    if (!others.count)
        return STATUS_OK;
    return fit_blame(task,
                     network_expect_tables(task, &leader, rows, ess, others.items, others.count));
}

void refit_apply(const Refit *refit, const EnsembleModel *model) {
    for (size_t i = 0; i < model->tables.count; i++) {
        FamilyTable family = model->tables.items[i];
        const Conditional *fitted =
            find_table(&refit->tables[family.child], &family.table->parents);
        uint32_t states = network_states(&model->mixture.items->network, family.child);
        if (fitted)
            memcpy(family.table->probabilities, fitted->probabilities,
                   fitted->rows * states * sizeof(double));
    }
}
