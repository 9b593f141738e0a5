#include "tests/support/fixtures.h"

#include <math.h>

#include "core/base/text.h"
#include "tests/support/harness.h"

static const char **numbered(const char *prefix, int width, uint32_t count) {
    const char **items = TEST_ARRAY(const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        Text text = {0};
        MUST(text_printf(task, &text, "%s%0*u", prefix, width, i));
        items[i] = text.items;
    }
    return items;
}

Names fixture_names(uint32_t count) {
    static const char *const letters[] = {"A", "B", "C", "D", "E", "F", "G", "H", "I",
                                          "J", "K", "L", "M", "N", "O", "P", "Q", "R",
                                          "S", "T", "U", "V", "W", "X", "Y", "Z"};
    return (Names){count <= COUNT_OF(letters) ? letters : numbered("V", 4, count), count};
}

Graph fixture_graph(uint32_t node_count, const char *edges) {
    Graph graph;
    MUST(graph_init(task, &graph, fixture_names(node_count)));
    for (size_t at = 0; at + 2 < strlen(edges); at += 4)
        MUST(graph_set_link(task, &graph, (Node)(edges[at] - 'A'), (Node)(edges[at + 2] - 'A'),
                            edges[at + 1] == '>' ? LINK_FORWARD : LINK_UNDIRECTED));
    return graph;
}

Graph fixture_random_dag(uint32_t node_count, uint32_t edges, Random *random) {
    Graph dag;
    MUST(graph_init(task, &dag, fixture_names(node_count)));
    Node *order = TEST_ARRAY(Node, node_count);
    for (Node v = 0; v < node_count; v++)
        order[v] = v;
    random_shuffle(random, order, node_count);
    for (uint32_t i = 0; i < edges && node_count > 1; i++) {
        uint64_t later = 1 + random_below(random, node_count - 1);
        Node parent = order[random_below(random, later)];
        if (dag.parents[order[later]].count < 3)
            MUST(graph_set_link(task, &dag, parent, order[later], LINK_FORWARD));
    }
    return dag;
}

static Variable variable_of(const uint8_t *cells, size_t rows, uint32_t state_count) {
    Variable variable = {state_count, numbered("", 1, state_count), .cells = cells};
    for (size_t row = 0; row < rows; row++)
        variable.missing += cells[row] == VIEW_MISSING;
    return variable;
}

View fixture_view(const char *const *columns) {
    uint32_t count = 0;
    while (columns[count])
        count++;
    size_t rows = count ? strlen(columns[0]) : 0;
    Variable *variables = TEST_ARRAY(Variable, count);
    for (Node v = 0; v < count; v++) {
        uint8_t *cells = TEST_ARRAY(uint8_t, rows);
        uint32_t state_count = 0;
        for (size_t row = 0; row < rows; row++) {
            cells[row] = columns[v][row] == '?' ? VIEW_MISSING : (uint8_t)(columns[v][row] - '0');
            if (cells[row] != VIEW_MISSING && cells[row] >= state_count)
                state_count = cells[row] + 1U;
        }
        variables[v] = variable_of(cells, rows, state_count);
    }
    return (View){fixture_names(count), variables, rows, .total = rows};
}

/* The distribution for one configuration of the parents follows from its number alone. */
static uint8_t draw_state(Random table_row, uint32_t state_count, Random *random) {
    double total = 0;
    uint8_t state = 0;
    for (uint32_t s = 0; s < state_count; s++) {
        double weight = 0.05 + pow(random_unit(&table_row), 3);
        total += weight;
        if (random_unit(random) * total < weight)
            state = (uint8_t)s;
    }
    return state;
}

static void sample_variable(const Graph *dag, Node v, uint32_t max_states, size_t rows,
                            Variable *variables, Random *random) {
    if (variables[v].cells)
        return;
    const NodeSet *parents = &dag->parents[v];
    for (size_t i = 0; i < parents->count; i++)
        sample_variable(dag, parents->items[i], max_states, rows, variables, random);
    uint32_t state_count = 2 + (uint32_t)random_below(random, max_states - 1);
    uint64_t table = random_next(random);
    uint8_t *cells = TEST_ARRAY(uint8_t, rows);
    for (size_t row = 0; row < rows; row++) {
        uint64_t configuration = 0;
        for (size_t i = 0; i < parents->count; i++)
            configuration = configuration * 257 + variables[parents->items[i]].cells[row];
        cells[row] = draw_state(random_new(table, configuration), state_count, random);
    }
    variables[v] = variable_of(cells, rows, state_count);
}

View fixture_sample(const Graph *dag, uint32_t max_states, size_t rows, Random *random) {
    Variable *variables = TEST_ARRAY(Variable, dag->names.count);
    for (Node v = 0; v < dag->names.count; v++)
        sample_variable(dag, v, max_states, rows, variables, random);
    return (View){dag->names, variables, rows, .total = rows};
}

View fixture_blank(const View *view, double share, Random *random) {
    Variable *variables = TEST_ARRAY(Variable, view->names.count);
    for (Node v = 0; v < view->names.count; v++) {
        uint8_t *cells = TEST_ARRAY(uint8_t, view->rows);
        for (size_t row = 0; row < view->rows; row++)
            cells[row] = random_unit(random) < share ? VIEW_MISSING : view->variables[v].cells[row];
        variables[v] = variable_of(cells, view->rows, view->variables[v].state_count);
    }
    View blanked = *view;
    blanked.variables = variables;
    return blanked;
}

bool knowledge_admits(const Knowledge *knowledge, const Graph *dag) {
    for (Node v = 0; v < dag->names.count; v++)
        if (!knowledge_admits_family(knowledge, v, &dag->parents[v]))
            return false;
    return true;
}
