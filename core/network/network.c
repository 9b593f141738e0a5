#include "core/network/network.h"

#include "core/base/text.h"
#include "core/graph/order.h"

void network_row_states(const Network *network, Node v, size_t row, uint8_t *states) {
    const NodeSet *parents = &network->tables[v]->parents;
    for (size_t i = parents->count; i-- > 0;) {
        uint32_t count = network_states(network, parents->items[i]);
        states[i] = (uint8_t)(row % count);
        row /= count;
    }
}

static Status doubles_copy(Task *task, const double *values, size_t count, double **copy) {
    *copy = NULL;
    if (values)
        ALLOC_COPY(task, *copy, values, count);
    return STATUS_OK;
}

static Status variable_copy(Task *task, const Variable *variable, Variable *copy) {
    const char **states;
    double *cuts;
    ALLOC(task, states, variable->state_count);
    for (uint32_t s = 0; s < variable->state_count; s++)
        TRY(string_copy(task, bytes_of(variable->states[s]), &states[s]));
    TRY(doubles_copy(task, variable->cuts, variable->state_count - 1, &cuts));
    *copy = (Variable){variable->state_count, states, cuts};
    return STATUS_OK;
}

Status refuse_stateless(Task *task, const char *name) {
    return FAIL(task, INVALID,
                "\"%s\" has no states. Declare them, or add rows that hold a value for it.", name);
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

Status view_with_states(Task *task, const View *view, View *stated) {
    const char **names;
    Variable *variables;
    uint32_t count = 0;
    ALLOC(task, names, view->names.count);
    ALLOC(task, variables, view->names.count);
    for (Node v = 0; v < view->names.count; v++)
        if (view->variables[v].state_count) {
            names[count] = view->names.items[v];
            variables[count++] = view->variables[v];
        }
    if (!count && view->names.count)
        return refuse_stateless(task, view->names.items[0]);
    *stated = (View){{names, count}, variables, view->rows, view->weights, view->total};
    return STATUS_OK;
}

Status network_begin(Task *task, Names names, const Variable *variables, Network *network) {
    if (!names.count)
        return FAIL(task, INVALID, "A network needs at least one variable.");
    if (names.count > NETWORK_MAX_VARIABLES)
        return FAIL(task, LIMIT, "The network has %u variables, and the limit is %d.", names.count,
                    NETWORK_MAX_VARIABLES);
    Variable *copies;
    ALLOC(task, copies, names.count);
    for (Node v = 0; v < names.count; v++) {
        if (!variables[v].state_count)
            return refuse_stateless(task, names.items[v]);
        TRY(variable_copy(task, &variables[v], &copies[v]));
    }
    *network = (Network){.variables = copies};
    ALLOC(task, network->tables, names.count);
    return names_copy(task, names, &network->names);
}

Status cells_claim(Task *task, const char *name, size_t parents, double size, size_t *cells) {
    if (parents > NETWORK_MAX_PARENTS)
        return FAIL(task, LIMIT, "\"%s\" has %zu parents, and the limit is %d.", name, parents,
                    NETWORK_MAX_PARENTS);
    if (size + (double)*cells > NETWORK_MAX_CELLS)
        return FAIL(task, LIMIT,
                    "The table of \"%s\", with %zu parents, would have %.15g cells, and the limit "
                    "is %d for all tables together. Give it fewer parents or states.",
                    name, parents, size, NETWORK_MAX_CELLS);
    *cells += (size_t)size;
    return STATUS_OK;
}

Status conditional_new(Task *task, const Network *network, Node v, const NodeSet *parents,
                       size_t *cells, Conditional **table) {
    double size = network_states(network, v);
    for (size_t i = 0; i < parents->count; i++)
        size *= network_states(network, parents->items[i]);
    TRY(cells_claim(task, network->names.items[v], parents->count, size, cells));
    ALLOC(task, *table, 1);
    (*table)->rows = (size_t)size / network_states(network, v);
    ALLOC(task, (*table)->probabilities, (size_t)size);
    return node_set_copy(task, parents, &(*table)->parents);
}

Status network_of_dag(Task *task, const Graph *dag, const Variable *variables, Network *network) {
    TRY(graph_require_dag(task, dag));
    TRY(network_begin(task, dag->names, variables, network));
    size_t cells = 0;
    for (Node v = 0; v < dag->names.count; v++)
        TRY(conditional_new(task, network, v, &dag->parents[v], &cells, &network->tables[v]));
    return STATUS_OK;
}

Status network_copy(Task *task, const Network *network, Network *copy) {
    TRY(network_begin(task, network->names, network->variables, copy));
    size_t cells = 0;
    for (Node v = 0; v < network->names.count; v++) {
        const Conditional *table = network->tables[v];
        TRY(conditional_new(task, copy, v, &table->parents, &cells, &copy->tables[v]));
        memcpy(copy->tables[v]->probabilities, table->probabilities,
               network_table_size(network, v) * sizeof(double));
        TRY(doubles_copy(task, table->experience, table->rows, &copy->tables[v]->experience));
    }
    if (!network->ranks)
        return STATUS_OK;
    uint32_t *ranks;
    copy->tree_cells = network->tree_cells;
    ALLOC_RAW(task, ranks, network->names.count);
    copy->ranks = memcpy(ranks, network->ranks, network->names.count * sizeof *ranks);
    return STATUS_OK;
}

Status network_dag(Task *task, const Network *network, Graph *dag) {
    TRY(graph_init(task, dag, network->names));
    for (Node v = 0; v < network->names.count; v++) {
        const NodeSet *parents = &network->tables[v]->parents;
        for (size_t i = 0; i < parents->count; i++)
            TRY(graph_set_link(task, dag, parents->items[i], v, LINK_FORWARD));
    }
    return STATUS_OK;
}

size_t network_cells(const Network *network) {
    size_t cells = 0;
    for (Node v = 0; v < network->names.count; v++)
        cells += network_table_size(network, v);
    return cells;
}

bool network_has_experience(const Network *network) {
    for (Node v = 0; v < network->names.count; v++)
        if (network->tables[v] && !network->tables[v]->experience)
            return false;
    return true;
}

Status states_unknown(Task *task, const Network *network, uint8_t **states) {
    ALLOC_RAW(task, *states, network->names.count);
    memset(*states, VIEW_MISSING, network->names.count);
    return STATUS_OK;
}

Status network_all_variables(Task *task, const Network *network, NodeSet *all) {
    *all = (NodeSet){0};
    RESERVE(task, all, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        all->items[all->count++] = v;
    return STATUS_OK;
}
