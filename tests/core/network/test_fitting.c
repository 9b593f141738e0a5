#include <math.h>

#include "core/count/cpu.h"
#include "core/format/network_sample.h"
#include "core/network/expectation.h"
#include "core/network/fit.h"
#include "core/network/observations.h"
#include "core/network/witness.h"
#include "tests/support/harness.h"
#include "tests/support/networks.h"
#include "tests/support/tables.h"
#include "tests/support/text_sink.h"

static Network fit(Task *fitter, const View *view, const Graph *dag, double ess) {
    Network network;
    FitReport report;
    MUST(network_fit(fitter, view, dag, (FitSpec){ess, true, 5000}, &network, &report));
    ck_assert(report.converged);
    return network;
}

static Evidence row_evidence(const View *view, size_t row) {
    uint8_t *states = TEST_ARRAY(uint8_t, view->names.count);
    bool *forced = TEST_ARRAY(bool, view->names.count);
    for (Node v = 0; v < view->names.count; v++) {
        states[v] = view->variables[v].cells[row];
        forced[v] = variable_intervened(&view->variables[v], row);
    }
    return (Evidence){states, forced};
}

/* EM's first step as textbooks give it: every completion of every row. */
static double naive_expectation(const Network *network, const View *view, double **counts) {
    double log_likelihood = 0;
    for (size_t row = 0; row < view->rows; row++) {
        Query query = {row_evidence(view, row)};
        double total = enumerate(network, &query, 1, NULL), weight = (double)view_weight(view, row);
        uint8_t *states = first_states(network, query.evidence);
        if (weight == 0)
            continue;
        log_likelihood += weight * log(total);
        for (Node v = 0; v < network->names.count; v++)
            if (query.evidence.forced[v] && query.evidence.states[v] == VIEW_MISSING)
                log_likelihood -= weight * log(network_states(network, v));
        do {
            double share = joint_probability(network, query.evidence, states) / total;
            for (Node v = 0; v < network->names.count; v++)
                if (!query.evidence.forced[v])
                    counts[v][network_cell(network, v, states)] += weight * share;
        } while (next_states(network, query.evidence, states));
    }
    return log_likelihood;
}

/* How far the tables are from those that their own expected counts give. */
static double distance_from_fixed_point(const Network *network, const View *view, double ess) {
    double **counts, largest = 0;
    MUST(counts_new(task, network, &counts));
    naive_expectation(network, view, counts);
    for (Node v = 0; v < network->names.count; v++) {
        uint32_t states = network_states(network, v);
        double prior = ess / (double)network_table_size(network, v);
        for (size_t cell = 0; cell < network_table_size(network, v); cell++) {
            double total = prior * states;
            for (uint32_t state = 0; state < states; state++)
                total += counts[v][cell - cell % states + state];
            double expected = total > 0 ? (counts[v][cell] + prior) / total : 1.0 / states;
            double gap = fabs(network->tables[v]->probabilities[cell] - expected);
            ck_assert(!isnan(gap));
            largest = fmax(largest, gap * fmin(total, 1));
        }
    }
    return largest;
}

static View complicate(View view, int round, Random *random) {
    if (round % 2)
        view = view_with_weights(&view, 4, random);
    return round % 3 ? view : view_with_interventions(&view, random);
}

START_TEST(tables_are_smoothed_shares) {
    View view = FIXTURE_VIEW("000011", "001222");
    Graph dag = fixture_graph(2, "A>B");
    Network smoothed = fit(task, &view, &dag, 6), plain = fit(task, &view, &dag, 0);
    const double with_prior[] = {3 / 7.0, 2 / 7.0, 2 / 7.0, 0.2, 0.2, 0.6};
    const double without[] = {0.5, 0.25, 0.25, 0, 0, 1};
    for (size_t cell = 0; cell < 6; cell++) {
        ck_assert_double_eq_tol(smoothed.tables[1]->probabilities[cell], with_prior[cell], 1e-15);
        ck_assert_double_eq(plain.tables[1]->probabilities[cell], without[cell]);
    }
    ck_assert_double_eq(smoothed.tables[1]->experience[1], 5);
    ck_assert(!network_has_experience(&plain));
}

START_TEST(complete_rows_need_no_iteration) {
    Random random = random_new(1, 0);
    for (int round = 0; round < 40; round++) {
        Graph dag = fixture_random_dag(5, 7, &random);
        View view = complicate(fixture_sample(&dag, 4, 150, &random), round, &random);
        Network network = fit(task, &view, &dag, round % 5);
        ck_assert_double_lt(distance_from_fixed_point(&network, &view, round % 5), 1e-13);
    }
}

START_TEST(em_reaches_a_fixed_point_of_the_textbook_step) {
    Random random = random_new(2, 0);
    for (int round = 0; round < 30; round++) {
        Graph dag = fixture_random_dag(5, 7, &random);
        View view = fixture_sample(&dag, 3, 200, &random);
        view = complicate(fixture_blank(&view, 0.25, &random), round, &random);
        Network network = fit(task, &view, &dag, round % 5);
        ck_assert_double_lt(distance_from_fixed_point(&network, &view, round % 5), 1e-3);
    }
}

/* A is mostly blank where its copy B is 1, so the rows that hold A understate its 1s. */
START_TEST(em_is_not_misled_by_cells_that_are_missing_for_a_reason) {
    View view = FIXTURE_VIEW("000001????", "0000011111");
    Graph dag = fixture_graph(2, "A>B");
    Network network = fit(task, &view, &dag, 0);
    ck_assert_double_eq_tol(network.tables[0]->probabilities[1], 0.5, 1e-3);
    FitReport report;
    MUST(network_fit(task, &view, &dag, (FitSpec){0, false, 1}, &network, &report));
    ck_assert_double_eq_tol(network.tables[0]->probabilities[1], 1 / 6.0, 1e-15);
}

START_TEST(heavier_rows_take_em_no_more_steps) {
    Random random = random_new(11, 0);
    Graph dag = fixture_random_dag(6, 8, &random);
    View view = fixture_sample(&dag, 3, 40, &random);
    view = fixture_blank(&view, 0.4, &random);
    uint64_t weights[40];
    FitReport reports[2];
    view.weights = weights;
    for (int i = 0; i < 2; i++) {
        uint64_t weight = 1ULL << (20 + 20 * i);
        for (size_t row = 0; row < view.rows; row++)
            weights[row] = weight;
        view.total = view.rows * weight;
        MUST(network_fit(task, &view, &dag, (FitSpec){0, true, 500}, &(Network){0}, &reports[i]));
    }
    ck_assert(reports[0].converged && reports[1].converged);
    ck_assert_uint_le(reports[1].iterations, reports[0].iterations + 6);
}

/* A family's counts over every completion of every row, each by its probability. */
static double *naive_family_counts(const Network *network, const View *view, const Network *other,
                                   Node child) {
    double *counts = TEST_ARRAY(double, network_table_size(other, child));
    for (size_t row = 0; row < view->rows; row++) {
        Query query = {row_evidence(view, row)};
        double scale = (double)view_weight(view, row) / enumerate(network, &query, 1, NULL);
        uint8_t *states = first_states(network, query.evidence);
        if (query.evidence.forced[child])
            continue;
        do
            counts[network_cell(other, child, states)] +=
                scale * joint_probability(network, query.evidence, states);
        while (next_states(network, query.evidence, states));
    }
    return counts;
}

START_TEST(other_families_get_the_counts_that_the_network_expects) {
    Random random = random_new(9, 0);
    for (int round = 0; round < 12; round++) {
        Graph dag = fixture_random_dag(5, 5, &random), rival = fixture_random_dag(5, 7, &random);
        View view = fixture_sample(&dag, 3, 100, &random);
        view = complicate(fixture_blank(&view, 0.25, &random), round, &random);
        Network network = fit(task, &view, &dag, 1), other;
        MUST(network_of_dag(task, &rival, view.variables, &other));
        FamilyTable families[5];
        for (Node v = 0; v < 5; v++)
            families[v] = (FamilyTable){v, other.tables[v]};
        MUST(network_expect_tables(task, &network, &view, 2, families, 5));
        for (Node v = 0; v < 5; v++) {
            const double *counts = naive_family_counts(&network, &view, &other, v);
            size_t size = network_table_size(&other, v), states = network_states(&other, v);
            for (size_t cell = 0; cell < size; cell++) {
                double prior = 2 / (double)size, total = 0;
                for (size_t state = 0; state < states; state++)
                    total += counts[cell - cell % states + state] + prior;
                ck_assert_double_eq_tol(other.tables[v]->probabilities[cell],
                                        (counts[cell] + prior) / total, 1e-12);
            }
        }
    }
}

START_TEST(the_order_of_rows_and_the_threads_change_no_bit) {
    Random random = random_new(3, 0);
    Graph dag = fixture_random_dag(12, 20, &random);
    View view = fixture_sample(&dag, 3, 1000, &random);
    view = complicate(fixture_blank(&view, 0.15, &random), 3, &random);
    View shuffled = view_shuffled(&view, &random);
    Task threaded = task_with_threads(4);
    Network first = fit(task, &view, &dag, 1), second = fit(&threaded, &shuffled, &dag, 1);
    for (Node v = 0; v < 12; v++)
        ck_assert_mem_eq(first.tables[v]->probabilities, second.tables[v]->probabilities,
                         network_table_size(&first, v) * sizeof(double));
}

static Status weigh(const Network *network, const View *view, double *log_likelihood) {
    uint64_t incomplete_rows;
    return network_log_likelihood(task, network, view, log_likelihood, &incomplete_rows);
}

START_TEST(the_log_likelihood_sums_missing_cells_out) {
    Random random = random_new(4, 0);
    for (int round = 0; round < 60; round++) {
        Network network = random_network(6, 10, 0, &random);
        Variable *variables = TEST_ARRAY(Variable, 6);
        for (Node v = 0; v < 6; v++) {
            uint8_t *cells = TEST_ARRAY(uint8_t, 100);
            for (size_t row = 0; row < 100; row++)
                cells[row] = (uint8_t)random_below(&random, network_states(&network, v));
            variables[v] = network.variables[v];
            variables[v].cells = cells;
        }
        View view = {network.names, variables, 100, .total = 100};
        view = complicate(fixture_blank(&view, round % 4 * 0.15, &random), round, &random);
        double **counts, found;
        MUST(counts_new(task, &network, &counts));
        MUST(weigh(&network, &view, &found));
        ck_assert_double_eq_tol(found, naive_expectation(&network, &view, counts), 1e-9);
    }
}

START_TEST(an_impossible_row_is_shown) {
    View seen = FIXTURE_VIEW("01", "01", "01");
    Graph dag = fixture_graph(3, "A>B B>C");
    Network network = fit(task, &seen, &dag, 0);
    View whole = FIXTURE_VIEW("001", "011", "011"), gapped = FIXTURE_VIEW("01", "?1", "11");
    double found;
    MUST_FAIL(weigh(&network, &whole, &found), INVALID, "\"A\" = \"0\", \"B\" = \"1\"");
    MUST_FAIL(weigh(&network, &gapped, &found), INVALID, "\"A\" = \"0\", \"C\" = \"1\"");
}

START_TEST(a_huge_table_is_refused_with_its_size) {
    Random random = random_new(5, 0);
    Graph dag = fixture_random_dag(71, 0, &random);
    View view = fixture_sample(&dag, 2, 10, &random);
    for (Node v = 1; v < 71; v++)
        MUST(graph_set_link(task, &dag, v, 0, LINK_FORWARD));
    Network network;
    FitReport report;
    MUST_FAIL(network_fit(task, &view, &dag, (FitSpec){1}, &network, &report), LIMIT,
              "2.36118324143482e+21 cells");
}

static Bytes sample_of(Task *sampler, const Network *network, Evidence forced, uint64_t rows,
                       uint64_t seed) {
    Text text = {0};
    MUST(network_write_sample(sampler, network, forced, rows, seed, sink_to_text(&text)));
    return text_bytes(&text);
}

/* Pearson's statistic of whole rows against the joint distribution is near its degrees of freedom.
 */
START_TEST(samples_follow_the_joint_distribution) {
    const size_t rows = 20000, width = 10;
    Random random = random_new(6, 0);
    double statistic = 0, freedom = 0;
    for (uint64_t round = 0; round < 30; round++) {
        Network network = random_network(5, 8, 0.15, &random);
        Evidence forced = random_evidence(&network, 0.15, 1, &random);
        Bytes text = sample_of(task, &network, forced, rows, round);
        ck_assert_uint_eq(text.size, (rows + 1) * width);
        ck_assert_mem_eq(text.data, "A,B,C,D,E\n", width);
        double counts[1 << 10] = {0}, reached = 0;
        for (size_t row = 1; row <= rows; row++) {
            size_t cell = 0;
            for (size_t v = 0; v < 5; v++)
                cell = cell * 4 + (size_t)(text.data[row * width + 2 * v] - '0');
            counts[cell]++;
        }
        uint8_t *states = first_states(&network, forced);
        do {
            size_t cell = 0;
            for (size_t v = 0; v < 5; v++)
                cell = cell * 4 + states[v];
            double expected = (double)rows * joint_probability(&network, forced, states);
            statistic += expected > 0 ? pow(counts[cell] - expected, 2) / expected : 0;
            freedom += expected > 0;
            reached += expected > 0 ? counts[cell] : 0;
        } while (next_states(&network, forced, states));
        freedom--;
        ck_assert_double_eq(reached, (double)rows);
    }
    ck_assert_double_eq_tol(statistic, freedom, 4 * sqrt(2 * freedom));
}

START_TEST(a_row_depends_on_the_seed_and_its_number_alone) {
    Random random = random_new(7, 0);
    Network network = random_network(40, 60, 0, &random);
    Evidence none = random_evidence(&network, 0, 0, &random);
    Task threaded = task_with_threads(4);
    Bytes shorter = sample_of(task, &network, none, 60001, 1);
    Bytes longer = sample_of(&threaded, &network, none, 70000, 1);
    ck_assert(memcmp(shorter.data, longer.data, shorter.size) == 0);
    ck_assert(memcmp(sample_of(task, &network, none, 100, 2).data, longer.data, 1000) != 0);
}

/* One table has more rows than the vector kernel takes. */
START_TEST(every_processor_draws_the_same) {
    Random random = random_new(8, 0);
    Network network = random_network(26, 90, 0.2, &random);
    Graph dag =
        fixture_graph(11, "A>K B>K C>K D>K E>K F>K G>K H>K I>K A>J B>J C>J D>J E>J F>J G>J H>J");
    View view = fixture_sample(&dag, 2, 3000, &random);
    if (_i)
        network = fit(task, &view, &dag, 1);
    Evidence none = random_evidence(&network, 0, 0, &random);
    Task plain = *task;
    plain.cpu_level = CPU_PLAIN;
    Bytes expected = sample_of(&plain, &network, none, 20000, 1);
    ck_assert(strcmp(expected.data, sample_of(task, &network, none, 20000, 1).data) == 0);
}

/* A state this rare is drawn only where the first 8 bits of a number tie. */
START_TEST(rare_states_come_as_often_as_they_should) {
    Network network = network_from_bif("variable A { type discrete [ 4 ] { a, b, c, d }; }"
                                       "probability ( A ) { table 0.0005, 0.9985, 0.001, 0; }");
    Bytes text = sample_of(task, &network, evidence_of("?"), 2000000, 1);
    double counts[128] = {0};
    for (size_t i = 0; i < text.size; i++)
        counts[(int)text.data[i]]++;
    ck_assert_double_eq_tol(counts['a'], 1000, 4 * sqrt(1000));
    ck_assert_double_eq_tol(counts['c'], 2000, 4 * sqrt(2000));
    ck_assert_double_eq(counts['d'], 0);
}

START_TEST(long_and_odd_states_are_written_as_csv) {
    Network network = network_from_bif("variable \"a,b\" { type discrete [ 2 ] { \"one, two, and "
                                       "so on until it no longer fits one copy\", no }; }"
                                       "probability ( \"a,b\" ) { table 1, 0; }");
    ck_assert_str_eq(sample_of(task, &network, evidence_of("?"), 2, 0).data,
                     "\"a,b\"\n\"one, two, and so on until it no longer fits one copy\"\n\"one, "
                     "two, and so on until it no longer fits one copy\"\n");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, tables_are_smoothed_shares);
    tcase_add_test(tests, complete_rows_need_no_iteration);
    tcase_add_test(tests, em_reaches_a_fixed_point_of_the_textbook_step);
    tcase_add_test(tests, em_is_not_misled_by_cells_that_are_missing_for_a_reason);
    tcase_add_test(tests, heavier_rows_take_em_no_more_steps);
    tcase_add_test(tests, other_families_get_the_counts_that_the_network_expects);
    tcase_add_test(tests, the_order_of_rows_and_the_threads_change_no_bit);
    tcase_add_test(tests, the_log_likelihood_sums_missing_cells_out);
    tcase_add_test(tests, an_impossible_row_is_shown);
    tcase_add_test(tests, a_huge_table_is_refused_with_its_size);
    tcase_add_test(tests, samples_follow_the_joint_distribution);
    tcase_add_test(tests, a_row_depends_on_the_seed_and_its_number_alone);
    tcase_add_loop_test(tests, every_processor_draws_the_same, 0, 2);
    tcase_add_test(tests, rare_states_come_as_often_as_they_should);
    tcase_add_test(tests, long_and_odd_states_are_written_as_csv);
}
