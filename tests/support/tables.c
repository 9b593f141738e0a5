#include "tests/support/tables.h"

#include <math.h>

#include "tests/support/harness.h"

View awkward_view(uint32_t variables, size_t rows, Random *random) {
    Variable *made = TEST_ARRAY(Variable, variables);
    for (Node node = 0; node < variables; node++) {
        uint32_t states = random_below(random, 12) ? 1 + (uint32_t)random_below(random, 5) : 40;
        const uint8_t *source = node ? made[random_below(random, node)].cells : NULL;
        double skew = 1 + 6 * random_unit(random);
        uint32_t seen = states > 1 && !random_below(random, 5) ? states - 1 : states;
        uint8_t *cells = TEST_ARRAY(uint8_t, rows);
        for (size_t row = 0; row < rows; row++) {
            uint32_t noise = (uint32_t)(pow(random_unit(random), skew) * seen);
            cells[row] = (uint8_t)((noise + (source ? source[row] : 0)) % seen);
        }
        made[node] = (Variable){.state_count = states, .cells = cells};
    }
    return (View){fixture_names(variables), made, rows, NULL, rows};
}

View view_with_weights(const View *view, uint64_t bound, Random *random) {
    uint64_t *weights = TEST_ARRAY(uint64_t, view->rows);
    View copy = {view->names, view->variables, view->rows, weights};
    for (size_t row = 0; row < view->rows; row++)
        copy.total += weights[row] = random_below(random, 8) ? random_below(random, bound) : 0;
    return copy;
}

View view_with_interventions(const View *view, Random *random) {
    Variable *variables = TEST_ARRAY(Variable, view->names.count);
    for (Node node = 0; node < view->names.count; node++) {
        uint64_t *bits = TEST_ARRAY(uint64_t, (view->rows + 63) / 64);
        for (size_t row = 0; row < view->rows; row++)
            bits[row / 64] |= (uint64_t)!random_below(random, 4) << (row % 64);
        variables[node] = view->variables[node];
        variables[node].intervened = random_below(random, 2) ? bits : NULL;
    }
    return (View){view->names, variables, view->rows, view->weights, view->total};
}

/* `order` names every row equally often. */
static View view_in_order(const View *view, const uint32_t *order, size_t rows) {
    Variable *variables = TEST_ARRAY(Variable, view->names.count);
    for (Node node = 0; node < view->names.count; node++) {
        const Variable *from = &view->variables[node];
        uint8_t *cells = TEST_ARRAY(uint8_t, rows);
        uint64_t *bits = TEST_ARRAY(uint64_t, (rows + 63) / 64);
        for (size_t row = 0; row < rows; row++) {
            cells[row] = from->cells[order[row]];
            bits[row / 64] |= (uint64_t)variable_intervened(from, order[row]) << (row % 64);
        }
        variables[node] = *from;
        variables[node].cells = cells;
        variables[node].missing = from->missing ? from->missing * (rows / view->rows) : 0;
        variables[node].intervened = from->intervened ? bits : NULL;
    }
    uint64_t *weights = TEST_ARRAY(uint64_t, rows);
    uint64_t total = 0;
    for (size_t row = 0; row < rows; row++)
        total += weights[row] = view_weight(view, order[row]);
    return (View){view->names, variables, rows, view->weights ? weights : NULL, total};
}

View view_shuffled(const View *view, Random *random) {
    uint32_t *order = TEST_ARRAY(uint32_t, view->rows);
    for (uint32_t row = 0; row < view->rows; row++)
        order[row] = row;
    random_shuffle(random, order, (uint32_t)view->rows);
    return view_in_order(view, order, view->rows);
}

View view_repeated(const View *view, size_t times) {
    uint32_t *order = TEST_ARRAY(uint32_t, view->rows * times);
    for (size_t i = 0; i < view->rows * times; i++)
        order[i] = (uint32_t)(i / times);
    return view_in_order(view, order, view->rows * times);
}

NodeSet random_nodes(uint32_t variables, uint32_t most, Node except, Random *random) {
    NodeSet set = {0};
    for (uint64_t left = random_below(random, most + 1); left > 0; left--) {
        Node node = (Node)random_below(random, variables);
        if (node != except)
            MUST(node_set_add(task, &set, node));
    }
    return set;
}

static bool row_passes(const View *view, size_t row, const RowFilter *filter) {
    for (size_t i = 0; filter && i < filter->complete.count; i++)
        if (view->variables[filter->complete.items[i]].cells[row] == VIEW_MISSING)
            return false;
    for (size_t i = 0; filter && i < filter->observed.count; i++)
        if (variable_intervened(&view->variables[filter->observed.items[i]], row))
            return false;
    return true;
}

uint64_t *naive_table(const View *view, const Node *nodes, size_t count, const RowFilter *filter) {
    uint64_t *table = TEST_ARRAY(uint64_t, (size_t)table_size(view, nodes, count));
    for (size_t row = 0; row < view->rows; row++) {
        bool counts = row_passes(view, row, filter);
        size_t place = 0;
        for (size_t i = 0; i < count; i++) {
            const Variable *variable = &view->variables[nodes[i]];
            counts &= variable->cells[row] != VIEW_MISSING;
            place = place * variable->state_count + variable->cells[row];
        }
        if (counts)
            table[place] += view_weight(view, row);
    }
    return table;
}

static double log_likelihood(const uint64_t *counts, size_t states, double total) {
    double sum = 0;
    for (size_t k = 0; k < states; k++)
        if (counts[k])
            sum += (double)counts[k] * log((double)counts[k] / total);
    return sum;
}

static double log_dirichlet(const uint64_t *counts, size_t states, double total, double prior) {
    double sum = lgamma(prior * (double)states) - lgamma(prior * (double)states + total);
    for (size_t k = 0; k < states; k++)
        sum += lgamma(prior + (double)counts[k]) - lgamma(prior);
    return sum;
}

double naive_family_score(const View *view, ScoreSpec spec, Node child, const NodeSet *parents) {
    Node *nodes = TEST_ARRAY(Node, parents->count + 1);
    for (size_t i = 0; i < parents->count; i++)
        nodes[i] = parents->items[i];
    nodes[parents->count] = child;
    const uint64_t *counts =
        naive_table(view, nodes, parents->count + 1, &(RowFilter){.observed = {&child, 1}});
    size_t states = view->variables[child].state_count;
    double settings = table_size(view, nodes, parents->count);
    double prior = spec.rule == &score_k2 ? 1 : spec.ess / settings / (double)states;
    bool bayesian = spec.rule == &score_k2 || spec.rule == &score_bdeu;
    double score = 0;
    double rows = 0;
    for (size_t j = 0; j < (size_t)settings; j++, counts += states) {
        double total = 0;
        for (size_t k = 0; k < states; k++)
            total += (double)counts[k];
        if (total > 0)
            score += bayesian ? log_dirichlet(counts, states, total, prior)
                              : log_likelihood(counts, states, total);
        rows += total;
    }
    ck_assert(spec.rule != &score_qnml);
    double price = spec.rule == &score_aic ? 1 : log(fmax(rows, 1)) / 2;
    return bayesian ? score : score - price * settings * (double)(states - 1);
}
