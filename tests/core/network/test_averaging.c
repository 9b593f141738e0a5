#include <math.h>

#include "core/decide/ensemble.h"
#include "core/network/fit.h"
#include "tests/support/harness.h"
#include "tests/support/networks.h"
#include "tests/support/rows.h"
#include "tests/support/tables.h"

static Network fit(const View *view, const Graph *dag, double ess) {
    Network network;
    FitReport report;
    MUST(network_fit(task, view, dag, (FitSpec){ess, false, 1}, &network, &report));
    return network;
}

static CandidateSet set_of(const Graph *pogs, size_t count) {
    CandidateBuilder *builder;
    CandidateSet set;
    MUST(candidates_begin(task, pogs[0].names, &builder));
    for (size_t i = 0; i < count; i++)
        MUST(candidates_add_pog(task, builder, &pogs[i], 1));
    MUST(candidates_finish(task, builder, task->arena, &set));
    return set;
}

static Answer ask_ensemble(const CandidateSet *set, const double *posterior, View *view,
                           const Query *query, QueryOptions options) {
    Tallies tallies;
    Network shape;
    EnsembleModel model;
    Answer answer;
    ViewReader reader = {view};
    MUST(tallies_init(task, &tallies, view_reader_source(&reader)));
    MUST(tallies_advance(task, &tallies, view->rows));
    Ensemble ensemble = {set, posterior, &tallies, 2};
    MUST(ensemble_shape(task, &ensemble, &shape));
    MUST(ensemble_model(task, &ensemble, &shape, query, 1, options.most_probable, &model));
    tallies_free(&tallies);
    MUST(query_answer(task, &model.mixture, query, &options, &answer));
    return answer;
}

static Network *fit_each(const CandidateSet *set, const View *view) {
    Network *networks = TEST_ARRAY(Network, set->count);
    for (uint32_t i = 0; i < set->count; i++) {
        Graph dag;
        MUST(candidate_graph(task, set, i, &dag));
        networks[i] = fit(view, &dag, 2);
    }
    return networks;
}

static double *random_posterior(uint32_t count, Random *random) {
    double *posterior = TEST_ARRAY(double, count), sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += posterior[i] = i && random_below(random, 4) == 0 ? 0 : pow(random_unit(random), 8);
    for (uint32_t i = 0; i < count; i++)
        posterior[i] /= sum;
    return posterior;
}

static void check_explanation(const Network *networks, const double *posterior, uint32_t count,
                              Evidence evidence, const Explanation *explanation) {
    uint8_t *states = first_states(networks, evidence);
    double best = 0, found = 0;
    do {
        double sum = 0;
        for (uint32_t i = 0; i < count; i++)
            sum += posterior[i] * joint_probability(&networks[i], evidence, states);
        best = fmax(best, sum);
        found = memcmp(states, explanation->states, networks->names.count) ? found : sum;
    } while (next_states(networks, evidence, states));
    ck_assert_double_eq_tol(explanation->log_probability, log(found), 1e-9);
    ck_assert(!explanation->proven || found > best * (1 - 1e-8));
}

START_TEST(an_average_equals_that_of_every_candidate_fitted_alone) {
    Random random = random_new(1, 0);
    Graph pogs[] = {fixture_graph(5, "A-B B-C C-D"), fixture_graph(5, "A>C B>C C>D D>E"),
                    fixture_graph(5, "A-B B-C A-C D-E")};
    CandidateSet set = set_of(pogs, COUNT_OF(pogs));
    for (int round = 0; round < 120; round++) {
        View view = fixture_sample(&pogs[1], 3, 60, &random);
        if (round % 3 == 1)
            view = fixture_blank(&view, 0.2, &random);
        if (round % 3 == 2)
            view = view_with_interventions(&view, &random);
        Network *networks = fit_each(&set, &view);
        double *posterior = random_posterior(set.count, &random), total = 0;
        Query query = {random_evidence(networks, 0.4, 0.3, &random)};
        MUST(targets_init(task, &query.targets, networks, random_nodes(5, 2, NODE_NONE, &random)));
        double *sums = TEST_ARRAY(double, targets_cells(&query.targets));
        for (uint32_t i = 0; i < set.count; i++)
            total += posterior[i] * enumerate(&networks[i], &query, posterior[i], sums);
        Answer answer = ask_ensemble(&set, posterior, &view, &query,
                                     (QueryOptions){.most_probable = round % 2});
        Answer sampled = ask_ensemble(&set, posterior, &view, &query,
                                      (QueryOptions){METHOD_LIKELIHOOD_WEIGHTING, 5000});
        ck_assert_double_eq_tol(answer.estimate.log_evidence, log(total), 1e-11);
        for (size_t cell = 0; cell < answer.estimate.cells; cell++) {
            ck_assert_double_eq_tol(answer.estimate.probabilities[cell], sums[cell] / total, 1e-11);
            ck_assert_double_eq_tol(sampled.estimate.probabilities[cell], sums[cell] / total,
                                    5 * estimate_error(&sampled.estimate, cell));
        }
        if (round % 2)
            check_explanation(networks, posterior, set.count, query.evidence, &answer.explanation);
    }
}

START_TEST(equivalent_dags_share_their_work_until_one_intervenes) {
    Random random = random_new(2, 0);
    Graph pog = fixture_graph(3, "A-B B-C"), chain = fixture_graph(3, "A>B B>C");
    CandidateSet set = set_of(&pog, 1);
    View view = fixture_sample(&chain, 2, 100, &random);
    Network shape = fit(&view, &chain, 1);
    double posterior[] = {0.2, 0.3, 0.5};
    Query observed = query_of_all(&shape, evidence_of("?0?"));
    Query forced = query_of_all(&shape, evidence_of("?a?"));
    ck_assert_uint_eq(ask_ensemble(&set, posterior, &view, &observed, (QueryOptions){0}).members,
                      1);
    ck_assert_uint_eq(ask_ensemble(&set, posterior, &view, &forced, (QueryOptions){0}).members, 3);
}

/* C and D are separated from B in both candidates, yet tell them apart; E does not. */
START_TEST(a_finding_that_favours_a_candidate_has_a_bearing) {
    Graph dags[] = {fixture_graph(5, "A>B C>D"), fixture_graph(5, "")};
    CandidateSet set = set_of(dags, 2);
    View view = FIXTURE_VIEW("000111", "000111", "010101", "010101", "001100");
    Network shape = fit(&view, &dags[1], 1);
    Query query = {evidence_of("0?001")};
    MUST(targets_init(task, &query.targets, &shape, (NodeSet){(Node[]){1}, 1}));
    Answer answer = ask_ensemble(&set, (double[]){0.5, 0.5}, &view, &query, (QueryOptions){0});
    ck_assert_uint_eq(answer.no_bearing.count, 1);
    ck_assert_uint_eq(answer.no_bearing.items[0], 4);
}

/* With a prior of 1 a cell, B given A = 0 is Beta(8, 2). Its quantiles are SciPy's. */
START_TEST(an_interval_has_the_quantiles_of_its_beta_distribution) {
    View view = FIXTURE_VIEW("000000001", "000000011");
    Graph dag = fixture_graph(2, "A>B");
    Network network = fit(&view, &dag, 4);
    Query query = query_of_all(&network, evidence_of("0?"));
    QueryOptions options = {.interval = {0.95, 20000}};
    Answer answer, again;
    MUST(ask_network(task, &network, &query, options, &answer));
    ck_assert_double_eq_tol(answer.lower[2], 0.5175, 0.01);
    ck_assert_double_eq_tol(answer.upper[2], 0.9719, 0.003);
    Task threaded = task_with_threads(4);
    MUST(ask_network(&threaded, &network, &query, options, &again));
    ck_assert_mem_eq(answer.lower, again.lower, 4 * sizeof(double));

    network = fit(&view, &dag, 0);
    MUST_FAIL(ask_network(task, &network, &query, options, &answer), INVALID, "dirichlet");
}

static void draw_binary_tables(const Network *network, Random *random) {
    for (Node v = 0; v < network->names.count; v++)
        for (size_t row = 0; row < network->tables[v]->rows; row++) {
            double *cells = network->tables[v]->probabilities + 2 * row;
            cells[0] = random_unit(random);
            cells[1] = 1 - cells[0];
        }
}

/* The variables' own order is a topological one. */
static void draw_binary_case(const Network *network, Random *random, uint8_t *states) {
    for (Node v = 0; v < network->names.count; v++) {
        states[v] = 0;
        states[v] = random_unit(random) >
                    network->tables[v]->probabilities[network_cell(network, v, states)];
    }
}

/* Where the tables and the case come from the prior, a right interval holds the truth exactly as
 * often as its level says. */
START_TEST(intervals_cover_the_truth_as_often_as_they_claim) {
    const int rounds = 1200;
    Random random = random_new(3, 0);
    Graph dag = fixture_graph(4, "A>B A>C B>D C>D");
    Network truth = uniform_network(&dag, 2), believed = uniform_network(&dag, 2);
    int covered = 0;
    for (int round = 0; round < rounds; round++) {
        uint64_t counts[4][8] = {0};
        uint8_t states[4];
        draw_binary_tables(&truth, &random);
        for (int row = 0; row < 6; row++) {
            draw_binary_case(&truth, &random, states);
            for (Node v = 0; v < 4; v++)
                counts[v][network_cell(&truth, v, states)]++;
        }
        for (Node v = 0; v < 4; v++)
            MUST(conditional_fit(task, believed.tables[v], 2, counts[v],
                                 (double)network_table_size(&truth, v)));
        draw_binary_case(&truth, &random, states);
        states[0] = states[1] = VIEW_MISSING;
        Query query = query_of_all(&truth, (Evidence){states});
        double sums[8] = {0}, total = enumerate(&truth, &query, 1, sums);
        Answer answer;
        QueryOptions options = {.interval = {0.6, 200}, .seed = (uint64_t)round};
        MUST(ask_network(task, &believed, &query, options, &answer));
        covered += answer.lower[0] <= sums[0] / total && sums[0] / total <= answer.upper[0];
    }
    ck_assert_double_eq_tol(covered / (double)rounds, 0.6, 0.045);
}

START_TEST(an_interval_spans_candidates_that_disagree) {
    Graph dags[] = {fixture_graph(2, "A>B"), fixture_graph(2, "")};
    CandidateSet set = set_of(dags, 2);
    View view = FIXTURE_VIEW("0011", "0101");
    view.weights = (uint64_t[]){9000, 1000, 1000, 9000};
    view.total = 20000;
    Network shape = fit(&view, &dags[1], 1);
    Query query = query_of_all(&shape, evidence_of("0?"));
    Answer answer = ask_ensemble(&set, (double[]){0.5, 0.5}, &view, &query,
                                 (QueryOptions){.interval = {0.95, 1000}});
    ck_assert_double_eq_tol(answer.estimate.probabilities[2], 0.7, 1e-3);
    ck_assert_double_eq_tol(answer.lower[2], 0.495, 0.005);
    ck_assert_double_eq_tol(answer.upper[2], 0.905, 0.005);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_average_equals_that_of_every_candidate_fitted_alone);
    tcase_add_test(tests, equivalent_dags_share_their_work_until_one_intervenes);
    tcase_add_test(tests, a_finding_that_favours_a_candidate_has_a_bearing);
    tcase_add_test(tests, an_interval_has_the_quantiles_of_its_beta_distribution);
    tcase_add_test(tests, intervals_cover_the_truth_as_often_as_they_claim);
    tcase_add_test(tests, an_interval_spans_candidates_that_disagree);
}
