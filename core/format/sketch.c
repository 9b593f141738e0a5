#include "core/format/sketch.h"

#include <math.h>

#include "core/format/label.h"
#include "core/network/elimination.h"
#include "core/table/number.h"
#include "core/table/spelling.h"
#include "core/table/state.h"

const char SKETCH_STAND_IN[] = LABEL_STAND_IN;

Status sketch_add_variable(Task *task, Sketch *sketch, const char *name, StringList states,
                           SketchVariable **variable) {
    bool padded = states.count == 2 && states.items[1] == SKETCH_STAND_IN;
    if (!*name)
        return FAIL(task, INVALID, "A variable has an empty name.");
    if (!states.count)
        return FAIL(task, INVALID, "\"%s\" has no states.", name);
    if (states.count > VIEW_MAX_STATES)
        return FAIL(task, LIMIT, "\"%s\" has %zu states, and the limit is %d.", name, states.count,
                    VIEW_MAX_STATES);
    if (sketch->variables.count == NETWORK_MAX_VARIABLES)
        return FAIL(task, LIMIT, "The network passes the limit of %d variables.",
                    NETWORK_MAX_VARIABLES);
    for (size_t i = 0; i < states.count; i++)
        for (size_t j = 0; j < i; j++)
            if (!padded && strcmp(states.items[i], states.items[j]) == 0)
                return FAIL(task, INVALID, "\"%s\" has the state \"%s\" twice.", name,
                            states.items[i]);
    uint32_t number;
    TRY(interner_add(task, &sketch->names, bytes_of(name), &number));
    if (number < sketch->variables.count)
        return FAIL(task, INVALID, "The variable \"%s\" is declared twice.", name);
    ALLOC(task, *variable, 1);
    **variable = (SketchVariable){name, states, .padded = padded};
    PUSH(task, &sketch->variables, *variable);
    return STATUS_OK;
}

/* A number in a query or a held-out row goes through the cuts, whatever the states are called. */
static Status check_labels(Task *task, const SketchVariable *variable, NumberList cuts) {
    for (size_t state = 0; state <= cuts.count; state++) {
        const char *label = variable->states.items[state];
        Number number;
        if (number_parse(spelling_trim(bytes_of(label)), &number) &&
            cuts_find_bin(cuts.items, cuts.count, number.value) != state)
            return FAIL(task, INVALID,
                        "The state \"%s\" of \"%s\" is a number that its cuts put in another "
                        "state. Rename it, or leave out the cuts.",
                        label, variable->name);
    }
    return STATUS_OK;
}

Status sketch_set_cuts(Task *task, SketchVariable *variable, NumberList cuts) {
    bool rising = cuts.count + 1 + variable->padded == variable->states.count;
    for (size_t i = 1; i < cuts.count; i++)
        rising &= cuts.items[i - 1] < cuts.items[i];
    if (!rising)
        return FAIL(task, INVALID, "\"%s\" needs one cut between each two states, in rising order.",
                    variable->name);
    variable->cuts = cuts.items;
    return check_labels(task, variable, cuts);
}

static Status list_names(Task *task, const Sketch *sketch, Names *names) {
    const char **items;
    ALLOC(task, items, sketch->variables.count);
    for (size_t i = 0; i < sketch->variables.count; i++)
        items[i] = sketch->variables.items[i]->name;
    *names = names_of(items, sketch->variables.count);
    return STATUS_OK;
}

static Status find_variable(Task *task, const Sketch *sketch, const char *name, uint32_t *number) {
    *number = interner_find(&sketch->names, bytes_of(name));
    if (*number != INTERNER_ABSENT)
        return STATUS_OK;
    Names names;
    TRY(list_names(task, sketch, &names));
    return names_require(task, names, name, number);
}

static Status add_parent(Task *task, Sketch *sketch, SketchVariable *child, const char *name) {
    uint32_t parent;
    TRY(find_variable(task, sketch, name, &parent));
    if (sketch->variables.items[parent] == child)
        return FAIL(task, INVALID, "\"%s\" is its own parent.", name);
    for (size_t i = 0; i < child->parents.count; i++)
        if (child->parents.items[i] == parent)
            return FAIL(task, INVALID, "\"%s\" has the parent \"%s\" twice.", child->name, name);
    PUSH(task, &child->parents, parent);
    return STATUS_OK;
}

static const SketchVariable *parent_of(const Sketch *sketch, const SketchVariable *child,
                                       size_t i) {
    return sketch->variables.items[child->parents.items[i]];
}

Status sketch_add_table(Task *task, Sketch *sketch, const char *name, StringList parents,
                        SketchVariable **variable) {
    uint32_t number;
    TRY(find_variable(task, sketch, name, &number));
    SketchVariable *child = *variable = sketch->variables.items[number];
    if (child->has_table)
        return FAIL(task, INVALID, "\"%s\" has two tables.", name);
    double size = (double)child->states.count;
    for (size_t i = 0; i < parents.count; i++) {
        TRY(add_parent(task, sketch, child, parents.items[i]));
        size *= (double)parent_of(sketch, child, i)->states.count;
    }
    TRY(cells_claim(task, name, parents.count, size, &sketch->cells));
    child->has_table = true;
    child->rows = (size_t)size / child->states.count;
    ALLOC_RAW(task, child->probabilities, (size_t)size);
    ALLOC(task, child->filled, child->rows);
    return STATUS_OK;
}

static Status find_state(Task *task, const SketchVariable *variable, const char *state,
                         size_t *number) {
    Text known = {0};
    for (*number = variable->padded && state == SKETCH_STAND_IN; *number < variable->states.count;
         ++*number)
        if (strcmp(variable->states.items[*number], state) == 0)
            return STATUS_OK;
    for (size_t i = 0; i < variable->states.count; i++)
        TRY(text_printf(task, &known, "%s\"%s\"", i ? ", " : "", variable->states.items[i]));
    return FAIL(task, INVALID, "\"%s\" has no state \"%s\". Its states are %s.", variable->name,
                state, known.items);
}

Status sketch_find_row(Task *task, const Sketch *sketch, const SketchVariable *variable,
                       StringList states, size_t *row) {
    if (states.count != variable->parents.count)
        return FAIL(task, INVALID, "A row of \"%s\" names %zu states for its %zu parents.",
                    variable->name, states.count, variable->parents.count);
    *row = 0;
    for (size_t i = 0; i < states.count; i++) {
        size_t state;
        TRY(find_state(task, parent_of(sketch, variable, i), states.items[i], &state));
        *row = *row * parent_of(sketch, variable, i)->states.count + state;
    }
    return STATUS_OK;
}

/* Puts the row's name in front of the error's message. */
static Status blame_row(Task *task, const Sketch *sketch, const SketchVariable *variable,
                        size_t row) {
    Text given = {0};
    for (size_t i = 0, span = variable->rows; i < variable->parents.count; i++) {
        const SketchVariable *parent = parent_of(sketch, variable, i);
        span /= parent->states.count;
        TRY(text_printf(task, &given, "%s\"%s\" = \"%s\"", i ? ", " : " given ", parent->name,
                        parent->states.items[row / span % parent->states.count]));
    }
    error_prefix(task->error, "The probabilities of \"%s\"%s ", variable->name,
                 text_bytes(&given).data);
    return STATUS_INVALID;
}

/* Half a unit in the last decimal place, taking 0.5 for 0.50. */
static double rounding_of(double probability) {
    double scale = 100;
    while (scale < 1e6 && fabs(probability * scale - round(probability * scale)) > 1e-9)
        scale *= 10;
    return probability > 0 ? 0.5 / scale : 0;
}

static Status check_row(Task *task, const SketchVariable *variable, size_t row, NumberList numbers,
                        double *sum) {
    const double always_allowed = 1e-3, never_allowed = 0.025, noise = 1e-9;
    if (numbers.count != variable->states.count)
        return FAIL(task, INVALID, "number %zu, but it has %zu states.", numbers.count,
                    variable->states.count);
    if (variable->filled[row])
        return FAIL(task, INVALID, "are given twice.");
    double rounding = 0;
    *sum = 0;
    for (size_t i = 0; i < numbers.count; i++) {
        if (numbers.items[i] < 0)
            return FAIL(task, INVALID, "include %g, which is below 0.", numbers.items[i]);
        *sum += numbers.items[i];
    }
    if (variable->padded && numbers.items[1] != 0)
        return FAIL(task, INVALID, "must give 0 to its stand-in second state.");
    if (fabs(*sum - 1) <= always_allowed + noise)
        return STATUS_OK;
    for (size_t i = 0; i < numbers.count; i++)
        rounding += rounding_of(numbers.items[i]);
    if (fabs(*sum - 1) < fmin(rounding, never_allowed) - noise)
        return STATUS_OK;
    return FAIL(task, INVALID, "sum to %.10g, not to 1.", *sum);
}

Status sketch_set_row(Task *task, const Sketch *sketch, SketchVariable *variable, size_t row,
                      NumberList probabilities) {
    double sum;
    if (check_row(task, variable, row, probabilities, &sum) != STATUS_OK)
        return blame_row(task, sketch, variable, row);
    /* What was scaled once is left alone, so that a round trip changes no bit. */
    if (fabs(sum - 1) < 1e-13)
        sum = 1;
    for (size_t i = 0; i < probabilities.count; i++)
        variable->probabilities[row * probabilities.count + i] = fabs(probabilities.items[i]) / sum;
    variable->filled[row] = true;
    return STATUS_OK;
}

Status sketch_set_experience(Task *task, SketchVariable *variable, NumberList experience) {
    bool valid = experience.count == variable->rows;
    for (size_t i = 0; i < experience.count; i++)
        valid &= experience.items[i] >= 1e-30 && experience.items[i] <= 1e30;
    if (!valid)
        return FAIL(task, INVALID,
                    "The experience of \"%s\" must be %zu numbers from 1e-30 to 1e30, one for each "
                    "row of its table.",
                    variable->name, variable->rows);
    variable->experience = experience.items;
    return STATUS_OK;
}

Status sketch_require_rows(Task *task, const Sketch *sketch, const SketchVariable *variable) {
    if (!variable->has_table)
        return FAIL(task, INVALID, "\"%s\" has no table. Is the file cut off?", variable->name);
    for (size_t row = 0; row < variable->rows; row++)
        if (!variable->filled[row]) {
            error_set(task->error, "are missing.");
            return blame_row(task, sketch, variable, row);
        }
    return STATUS_OK;
}

static const SketchVariable *sketched(const Sketch *sketch, const char *name) {
    return sketch->variables.items[interner_find(&sketch->names, bytes_of(name))];
}

/* Moves the rows from the file's order of parents to the network's. */
static Status fill_table(Task *task, const Sketch *sketch, const Network *network, Node v) {
    const SketchVariable *variable = sketched(sketch, network->names.items[v]);
    Conditional *table = network->tables[v];
    size_t steps[NETWORK_MAX_PARENTS] = {0}, step = 1;
    for (size_t i = variable->parents.count; i-- > 0;) {
        const SketchVariable *parent = parent_of(sketch, variable, i);
        size_t position = 0;
        for (Node node = names_find(network->names, parent->name);
             table->parents.items[position] != node;)
            position++;
        steps[position] = step;
        step *= parent->states.count;
    }
    if (variable->experience)
        ALLOC_RAW(task, table->experience, table->rows);
    for (size_t row = 0; row < table->rows; row++) {
        uint8_t states[NETWORK_MAX_PARENTS];
        size_t source = 0, width = network_states(network, v);
        network_row_states(network, v, row, states);
        for (size_t i = 0; i < table->parents.count; i++)
            source += states[i] * steps[i];
        memcpy(table->probabilities + row * width,
               variable->probabilities + source * variable->states.count, width * sizeof(double));
        if (variable->experience)
            table->experience[row] = variable->experience[source];
    }
    return STATUS_OK;
}

Status sketch_finish(Task *task, const Sketch *sketch, Network *network) {
    Names names;
    Graph dag;
    Variable *variables;
    TRY(list_names(task, sketch, &names));
    TRY(graph_init(task, &dag, names));
    ALLOC(task, variables, names.count);
    for (Node v = 0; v < names.count; v++) {
        const SketchVariable *variable = sketched(sketch, names.items[v]);
        TRY(sketch_require_rows(task, sketch, variable));
        variables[v] = (Variable){(uint32_t)variable->states.count - variable->padded,
                                  variable->states.items, variable->cuts};
        for (size_t i = 0; i < variable->parents.count; i++) {
            Node parent = names_find(names, parent_of(sketch, variable, i)->name);
            if (graph_adjacent(&dag, parent, v))
                return FAIL(task, INVALID,
                            "\"%s\" and \"%s\" are each other's parents, which is a cycle.",
                            names.items[parent], names.items[v]);
            TRY(graph_set_link(task, &dag, parent, v, LINK_FORWARD));
        }
    }
    TRY(network_of_dag(task, &dag, variables, network));
    for (Node v = 0; v < names.count; v++)
        TRY(fill_table(task, sketch, network, v));
    return network_compile(task, network);
}
