/* Each family gets a witness: a new child of all its members, which every row shows in its first
 * state and whose table is all ones. It changes no probability, and its counts are the family's. */
#include "core/network/witness.h"

#include <string.h>

#include "core/network/expectation.h"
#include "core/network/observations.h"

enum {
    WITNESS_STATES = 2 /* inference skips a variable of one */
};

static Status witness_table(Task *task, const Network *joint, FamilyTable family, size_t *cells,
                            Conditional **table) {
    NodeSet members;
    TRY(node_set_copy(task, &family.table->parents, &members));
    PUSH(task, &members, family.child);
    TRY(conditional_new(task, joint, joint->names.count - 1, &members, cells, table));
    for (size_t cell = 0; cell < (*table)->rows * WITNESS_STATES; cell++)
        (*table)->probabilities[cell] = 1;
    return STATUS_OK;
}

/* `joint` and `rows` are copies of the network and its view, and get the witnesses at their ends.
 */
static Status add_witnesses(Task *task, const FamilyTable *families, size_t count, Network *joint,
                            View *rows) {
    size_t n = joint->names.count, cells = network_cells(joint);
    const char **names;
    Variable *variables;
    Conditional **tables;
    uint8_t *zeros;
    TRY(task_afford(task, (double)(n + count) * (double)rows->rows, "The rows of these families"));
    ALLOC_RAW(task, names, n + count);
    ALLOC_RAW(task, variables, n + count);
    ALLOC_RAW(task, tables, n + count);
    ALLOC(task, zeros, rows->rows);
    joint->names.items = memcpy(names, joint->names.items, n * sizeof *names);
    joint->variables = rows->variables = memcpy(variables, rows->variables, n * sizeof *variables);
    joint->tables = memcpy(tables, joint->tables, n * sizeof *tables);
    for (size_t i = 0; i < count; i++) {
        names[joint->names.count++] = names[families[i].child];
        variables[n + i] = (Variable){WITNESS_STATES, .cells = zeros,
                                      .intervened = variables[families[i].child].intervened};
        TRY(witness_table(task, joint, families[i], &cells, &tables[n + i]));
    }
    rows->names = joint->names;
    return STATUS_OK;
}

static void fill_table(const Conditional *table, uint32_t states, const uint64_t *known,
                       const double *expected, double ess) {
    double prior = ess / (double)(table->rows * states);
    for (size_t first = 0; first < table->rows * states; first += states) {
        double total = 0;
        for (size_t cell = first; cell < first + states; cell++)
            total += table->probabilities[cell] =
                (double)known[cell * WITNESS_STATES] + expected[cell * WITNESS_STATES] + prior;
        for (size_t cell = first; cell < first + states; cell++)
            table->probabilities[cell] /= total;
    }
}

Status network_expect_tables(Task *task, const Network *network, const View *view, double ess,
                             const FamilyTable *families, size_t count) {
    ArenaMark mark = arena_mark(task->arena);
    Network joint = {network->names, network->variables, network->tables};
    View rows = *view;
    const Counter *counter;
    Expectation expectation;
    uint64_t **known;
    double **expected;
    TRY(add_witnesses(task, families, count, &joint, &rows));
    TRY(counter_new(task, &rows, &counter));
    TRY(network_count(task, &joint, counter, &known));
    TRY(counts_new(task, &joint, &expected));
    TRY(expectation_init(task, &expectation, &joint, &rows));
    TRY(expectation_infer(task, &expectation, &joint, expected, &(double){0}));
    for (size_t i = 0, witness = network->names.count; i < count; i++, witness++)
        fill_table(families[i].table, network_states(network, families[i].child), known[witness],
                   expected[witness], ess);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
