#include <math.h>

#include "core/score/independence.h"
#include "core/score/set_terms.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

static TestOutcome outcome_of(IndependenceTest test, Contingency table) {
    CellTable cells;
    MUST(cell_table_init(task, &cells, 0, 1000));
    return independence_test(test, &cells, &table);
}

/* From R: pchisq(statistic, freedom, lower.tail = FALSE, log.p = TRUE). */
START_TEST(the_tail_matches_r) {
    static const struct {
        double statistic;
        uint64_t freedom;
        double log_p;
    } cases[] = {
        {0.001, 1, -0.0255507793559506},
        {0.5, 1, -0.735011129837084},
        {6.634897, 1, -4.60517040995987},
        {79, 1, -41.9227959118475},
        {81, 1, -42.9350019327722},
        {10000, 1, -5004.83106151365},
        {1, 2, -0.5},
        {3000, 2, -1500},
        {2, 3, -0.557905518456349},
        {3, 3, -0.937450079608155},
        {79.9, 3, -37.9731146973373},
        {80.1, 5, -34.7622758394548},
        {0.01, 10, -2.59333918983958e-14},
        {23.2, 10, -4.60198143721329},
        {81, 79, -0.875766776820282},
        {100, 101, -0.674473613997562},
        {101, 101, -0.731295574485074},
        {500, 101, -122.987508981023},
        {900, 1000, -0.0107750813385705},
        {1100, 1000, -4.22574737892662},
        {1000000, 7, -499968.395060159},
        {1003000, 1000000, -4.07355577820503},
        {997000, 1000001, -0.0169919490738412},
        {1e+12, 36, -499999999575.561},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double tolerance = cases[i].freedom < 1000000 ? 1e-11 : 1e-8;
        ck_assert_double_eq_tol(chi_square_log_tail(cases[i].statistic, cases[i].freedom) /
                                    cases[i].log_p,
                                1, tolerance);
    }
}

START_TEST(the_tail_falls_without_a_jump) {
    for (uint64_t freedom = 1; freedom < 100; freedom++) {
        double last = 0;
        for (int step = 1; step < 800; step++) {
            double log_p = chi_square_log_tail(step / 4.0, freedom);
            if (!(log_p <= last && log_p > last - 0.5))
                ck_abort_msg("%g after %g, at %g on %ju", log_p, last, step / 4.0, freedom);
            last = log_p;
        }
    }
}

START_TEST(an_empty_stratum_has_no_freedom) {
    uint64_t counts[] = {30, 10, 10, 30, 0, 0, 0, 0};
    TestOutcome outcome = outcome_of(TEST_G2, (Contingency){2, 2, 2, counts});
    ck_assert_double_eq_tol(outcome.statistic, 20.92993, 1e-5);
    ck_assert_uint_eq(outcome.freedom, 1);
    ck_assert_uint_eq(outcome.rows, 80);
    ck_assert_double_eq_tol(exp(outcome.log_p), 4.763938e-06, 1e-12);
}

/* From bnlearn: ci.test with mi-adf and x2-adf. */
START_TEST(states_that_a_stratum_lacks_have_no_freedom) {
    uint64_t counts[] = {12, 3, 0, 5, 9, 4, 0, 0, 0, 7, 2, 8, 20, 0, 11, 6, 0, 14};
    TestOutcome g2 = outcome_of(TEST_G2, (Contingency){3, 2, 3, counts});
    TestOutcome chi2 = outcome_of(TEST_CHI2, (Contingency){3, 2, 3, counts});
    ck_assert_uint_eq(g2.freedom, 3);
    ck_assert_uint_eq(chi2.freedom, 3);
    ck_assert_double_eq_tol(g2.statistic, 17.304062790753, 1e-9);
    ck_assert_double_eq_tol(chi2.statistic, 15.485229455554, 1e-9);
    ck_assert_double_eq_tol(exp(g2.log_p), 6.1192613119073e-04, 1e-12);
    ck_assert_double_eq_tol(exp(chi2.log_p), 0.0014456133473827, 1e-12);
}

START_TEST(without_freedom_p_is_one) {
    uint64_t fixed[] = {7, 3, 0, 0, 0, 5, 0, 9}, empty[4] = {0};
    Contingency tables[] = {{2, 2, 2, fixed}, {1, 2, 2, empty}, {0, 2, 2, empty}, {1, 0, 2, empty}};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (IndependenceTest test = TEST_G2; test <= TEST_CHI2; test++) {
            TestOutcome outcome = outcome_of(test, tables[i]);
            ck_assert(outcome.freedom == 0 && outcome.statistic == 0 && outcome.log_p == 0);
        }
}

START_TEST(counts_of_billions_keep_their_precision) {
    const uint64_t billion = 1000000000;
    uint64_t even[] = {2 * billion, 6 * billion, 5 * billion, 15 * billion};
    uint64_t uneven[] = {30 * billion, 10 * billion, 10 * billion, 30 * billion};
    for (IndependenceTest test = TEST_G2; test <= TEST_CHI2; test++)
        ck_assert_double_lt(outcome_of(test, (Contingency){1, 2, 2, even}).statistic, 1e-6);
    ck_assert_double_eq_tol(outcome_of(TEST_G2, (Contingency){1, 2, 2, uneven}).statistic,
                            20.92993e9, 1e4);
}

static TestOutcome g2_of(const View *view, Edge pair, const NodeSet *given) {
    Node nodes[8];
    for (size_t i = 0; i < given->count; i++)
        nodes[i] = given->items[i];
    nodes[given->count] = pair.from;
    nodes[given->count + 1] = pair.to;
    return outcome_of(TEST_G2, (Contingency){(size_t)table_size(view, nodes, given->count),
                                             view->variables[pair.from].state_count,
                                             view->variables[pair.to].state_count,
                                             naive_table(view, nodes, given->count + 2, NULL)});
}

static void note_all_pairs(const View *view, SetTerms *terms) {
    const Counter *counter;
    CellTable cells;
    MUST(counter_new(task, view, &counter));
    MUST(cell_table_init(task, &cells, 0, view->total));
    MUST(set_terms_init(task, terms, counter, &cells));
    for (Node x = 0; x < view->names.count; x++)
        for (Node y = x + 1; y < view->names.count; y++) {
            TestOutcome outcome = g2_of(view, (Edge){x, y}, &(NodeSet){0});
            set_terms_note_pair(terms, (Edge){x, y}, &outcome.terms);
        }
}

START_TEST(earlier_tests_bound_a_statistic_from_below) {
    Random random = random_new(1, 0);
    Graph dag = fixture_random_dag(7, 10, &random);
    View view = fixture_sample(&dag, 3, 500, &random);
    SetTerms terms;
    note_all_pairs(&view, &terms);
    int useful = 0;
    for (int round = 0; round < 300; round++) {
        Node nodes[] = {0, 1, 2, 3, 4, 5, 6};
        random_shuffle(&random, nodes, 7);
        Edge pair = {nodes[0], nodes[1]};
        NodeSet given = {nodes + 2, 1 + random_below(&random, 4)};
        TestOutcome outcome = g2_of(&view, pair, &given);
        double before, after;
        MUST(set_terms_bound(task, &terms, pair, &given, &before));
        MUST(set_terms_note(task, &terms, pair, &given, &outcome.terms));
        MUST(set_terms_bound(task, &terms, pair, &given, &after));
        ck_assert_double_le(before, outcome.statistic);
        ck_assert_double_eq_tol(after, outcome.statistic, 1e-5);
        useful += before > outcome.statistic / 2;
    }
    set_terms_free(&terms);
    ck_assert_int_gt(useful, 100);
}

START_TEST(tests_go_by_name) {
    IndependenceTest test;
    MUST(independence_test_find(task, "chi2", &test));
    ck_assert_str_eq(independence_test_name(test), "chi2");
    MUST_FAIL(independence_test_find(task, "mi", &test), INVALID, "g2 or chi2");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_tail_matches_r);
    tcase_add_test(tests, the_tail_falls_without_a_jump);
    tcase_add_test(tests, an_empty_stratum_has_no_freedom);
    tcase_add_test(tests, states_that_a_stratum_lacks_have_no_freedom);
    tcase_add_test(tests, without_freedom_p_is_one);
    tcase_add_test(tests, counts_of_billions_keep_their_precision);
    tcase_add_test(tests, earlier_tests_bound_a_statistic_from_below);
    tcase_add_test(tests, tests_go_by_name);
}
