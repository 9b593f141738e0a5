/* A Bayesian network: a table of conditional probabilities for each variable. Nothing changes a
 * finished network, so threads may share it, and networks may share tables. */
#pragma once

#include "core/graph/graph.h"
#include "core/table/view.h"

enum {
    NETWORK_MAX_VARIABLES = 1 << 14,
    NETWORK_MAX_PARENTS = 255,   /* only those of one state can be so many */
    NETWORK_MAX_CELLS = 1 << 22, /* in all its tables together */
};

/* One row for each combination of the parents' states, in which the last parent runs fastest. */
typedef struct {
    NodeSet parents;
    size_t rows;
    double *probabilities; /* row after row; each sums to 1 */

    /* By row: the total of the Dirichlet distribution whose mean the row is. NULL where the
     * table's uncertainty is unknown. */
    double *experience;
} Conditional;

typedef struct {
    Names names;
    const Variable *variables; /* states and cuts; no cells */
    Conditional **tables;      /* by variable */
    const uint32_t *ranks;     /* by variable: its clique in the compiled tree; NULL: none kept */
    double tree_cells;         /* of the compiled tree, which no query's own exceeds by much */
} Network;

/* What is known of one case. */
typedef struct {
    const uint8_t *states; /* by variable; VIEW_MISSING where unknown */
    const bool *forced;    /* by variable: set by intervention, not observed; NULL: none is */
} Evidence;

static inline bool evidence_forces(Evidence evidence, Node v) {
    return evidence.forced && evidence.forced[v];
}

static inline uint32_t network_states(const Network *network, Node v) {
    return network->variables[v].state_count;
}

static inline size_t network_table_size(const Network *network, Node v) {
    return network->tables[v]->rows * network_states(network, v);
}

/* A family is a variable's parents and then itself, which is the order of its table. */
static inline size_t family_size(const Network *network, Node v) {
    return network->tables[v]->parents.count + 1;
}

static inline Node family_member(const Network *network, Node v, size_t i) {
    const NodeSet *parents = &network->tables[v]->parents;
    return i < parents->count ? parents->items[i] : v;
}

/* The cell of v's table at these states, with the first state standing in for an unknown one. */
static inline size_t network_cell(const Network *network, Node v, const uint8_t *states) {
    size_t cell = 0;
    for (size_t i = 0; i < family_size(network, v); i++) {
        Node member = family_member(network, v, i);
        cell *= network_states(network, member);
        cell += states[member] == VIEW_MISSING ? 0 : states[member];
    }
    return cell;
}

/* The state of each of v's parents, in their order, in a row of its table. */
void network_row_states(const Network *network, Node v, size_t row, uint8_t *states);

/* The view without its variables that have no states, which no network can hold. */
Status view_with_states(Task *task, const View *view, View *stated);

/* INVALID: a variable that is needed has no states. */
Status refuse_stateless(Task *task, const char *name);

/* INVALID, showing the known states, which have probability zero together. */
Status refuse_impossible_rows(Task *task, const Network *network, const uint8_t *states);

/* A network without tables, with its own copies of the names, states and cuts. INVALID if there is
 * no variable or one has no states. */
Status network_begin(Task *task, Names names, const Variable *variables, Network *network);

/* Adds a table's size to `*cells`, the size of those before it, or refuses it as past a limit. */
Status cells_claim(Task *task, const char *name, size_t parents, double size, size_t *cells);

/* A table for v whose probabilities are all 0. Its cells are claimed before any allocation. */
Status conditional_new(Task *task, const Network *network, Node v, const NodeSet *parents,
                       size_t *cells, Conditional **table);

/* As network_begin, with such a table for each node. INVALID unless the graph is a DAG. */
Status network_of_dag(Task *task, const Graph *dag, const Variable *variables, Network *network);

/* A deep copy. O(cells). */
Status network_copy(Task *task, const Network *network, Network *copy);

/* The network's DAG, which borrows its names. */
Status network_dag(Task *task, const Network *network, Graph *dag);

size_t network_cells(const Network *network);

/* Whether every table has its experience, which credible intervals need. */
bool network_has_experience(const Network *network);

/* States for a case of which nothing is known. */
Status states_unknown(Task *task, const Network *network, uint8_t **states);

/* 0, 1, ..., up to the last variable. */
Status network_all_variables(Task *task, const Network *network, NodeSet *all);
