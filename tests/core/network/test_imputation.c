#include <math.h>

#include "core/network/filler.h"
#include "core/network/gaps.h"
#include "core/network/imputation.h"
#include "tests/support/harness.h"
#include "tests/support/networks.h"

/* `rows` copies of one case, each with this weight. */
static View view_of_case(const Network *network, Evidence evidence, size_t rows, uint64_t weight) {
    Variable *variables = TEST_ARRAY(Variable, network->names.count);
    uint64_t *weights = TEST_ARRAY(uint64_t, rows), *all = TEST_ARRAY(uint64_t, bit_words(rows));
    for (size_t row = 0; row < rows; row++) {
        weights[row] = weight;
        bit_set(all, row);
    }
    for (Node v = 0; v < network->names.count; v++) {
        variables[v] = network->variables[v];
        variables[v].cells = memset(TEST_ARRAY(uint8_t, rows), evidence.states[v], rows);
        variables[v].missing = evidence.states[v] == VIEW_MISSING ? rows : 0;
        variables[v].intervened = evidence_forces(evidence, v) ? all : NULL;
    }
    return (View){network->names, variables, rows, weights, rows * weight};
}

/* Over all states of all variables: how far their share of the filled rows is from the truth. */
static double largest_error(const Network *network, Evidence evidence, const View *view) {
    View filled;
    MUST(network_impute(task, network, view, 1, &filled));
    ck_assert(filled.total == view->total && !view_has_missing(&filled));
    Query query = query_of_all(network, evidence);
    double *sums = TEST_ARRAY(double, targets_cells(&query.targets)), largest = 0;
    double scale = enumerate(network, &query, 1, sums);
    for (Node v = 0; v < network->names.count; v++)
        for (size_t row = 0; row < filled.rows; row++)
            sums[query.targets.starts[v] + filled.variables[v].cells[row]] -=
                scale * (double)view_weight(&filled, row) / (double)filled.total;
    for (size_t cell = 0; cell < targets_cells(&query.targets); cell++)
        largest = fmax(largest, fabs(sums[cell]) / scale);
    return largest;
}

START_TEST(light_rows_are_drawn_and_heavy_ones_shared_out_by_their_posterior) {
    Random random = random_new(1, 0);
    for (int round = 0; round < 40; round++) {
        Network network = random_network(8, 12, 0, &random);
        Evidence evidence = random_evidence(&network, 0.45, 0.3, &random);
        View light = view_of_case(&network, evidence, 2000, 5);
        View heavy = view_of_case(&network, evidence, 1, 1000000000);
        ck_assert_double_lt(largest_error(&network, evidence, &light), 4.5 * sqrt(0.25 / 10000));
        ck_assert_double_lt(largest_error(&network, evidence, &heavy), 1e-6);
    }
}

/* Every pair of the seven missing variables has a known child, so their tree has 4^7 cells. */
START_TEST(a_tangle_is_drawn_by_gibbs_sampling) {
    Random random = random_new(2, 0);
    Graph dag = fixture_random_dag(28, 0, &random);
    for (Node u = 0, child = 7; u < 7; u++)
        for (Node v = 0; v < u; v++, child++) {
            MUST(graph_set_link(task, &dag, u, child, LINK_FORWARD));
            MUST(graph_set_link(task, &dag, v, child, LINK_FORWARD));
        }
    Network network = uniform_network(&dag, 4);
    for (Node v = 7; v < 28; v++)
        for (size_t row = 0; row < 16; row++) {
            double *cells = network.tables[v]->probabilities + 4 * row;
            cells[0] = 0.05 + 0.4 * random_unit(&random);
            cells[1] = 0.5 - cells[0];
        }
    Evidence evidence = evidence_of("???????000000000000000000000");
    View view = view_of_case(&network, evidence, 1000, 5);
    GapFinder *finder;
    Excerpt excerpt;
    Filler filler;
    MUST(gap_finder_new(task, &network, &view, &finder));
    MUST(gaps_of_row(task, finder, 0, &excerpt));
    MUST(filler_init(task, &filler, &excerpt, 1));
    ck_assert_uint_gt(filler.steps.count, 1);
    ck_assert_double_lt(largest_error(&network, evidence, &view), 4.5 * sqrt(0.25 / 5000));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, light_rows_are_drawn_and_heavy_ones_shared_out_by_their_posterior);
    tcase_add_test(tests, a_tangle_is_drawn_by_gibbs_sampling);
}
