#include <math.h>

#include "core/graph/separation.h"
#include "core/network/exact.h"
#include "tests/support/harness.h"
#include "tests/support/networks.h"
#include "tests/support/tables.h"

static const QueryOptions EXACT = {METHOD_EXACT};

static Query random_query(const Network *network, double forced_share, Random *random) {
    Query query = {random_evidence(network, 0.3, forced_share, random)};
    NodeSet targets = random_nodes(network->names.count, 5, NODE_NONE, random);
    MUST(targets_init(task, &query.targets, network, targets));
    return query;
}

static double largest_gap(const double *found, const double *sums, double total, size_t cells) {
    double largest = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        double gap = fabs(found[cell] - sums[cell] / total);
        largest = gap > largest || isnan(gap) ? gap : largest;
    }
    return largest;
}

static void check_explanation(const Network *network, Evidence evidence, const Answer *answer) {
    uint8_t *states = first_states(network, evidence);
    double best = 0;
    do
        best = fmax(best, joint_probability(network, evidence, states));
    while (next_states(network, evidence, states));
    double found = joint_probability(network, evidence, answer->explanation.states);
    ck_assert_double_eq_tol(found / best, 1, 1e-12);
    ck_assert_double_eq_tol(answer->explanation.log_probability, log(best), 1e-11);
}

START_TEST(answers_equal_enumeration) {
    Random random = random_new(1, 0);
    int impossible = 0;
    for (uint32_t round = 0; round < 3000; round++) {
        Network network = random_network(1 + round % 11, round % 29, round % 5 * 0.15, &random);
        if (round % 4 == 1)
            network.ranks = NULL;
        if (round % 2 == 0)
            network.tree_cells = 1e15; /* so that impossible states are dropped first */
        Query query = random_query(&network, 0.3, &random);
        double *sums = TEST_ARRAY(double, targets_cells(&query.targets));
        double total = enumerate(&network, &query, 1, sums);
        Answer answer;
        Status status =
            ask_network(task, &network, &query, (QueryOptions){.most_probable = true}, &answer);
        if (total == 0) {
            MUST_FAIL(status, INVALID, "probability of zero");
            impossible++;
            continue;
        }
        MUST(status);
        ck_assert_double_eq_tol(answer.estimate.log_evidence, log(total), 1e-11);
        ck_assert_double_lt(
            largest_gap(answer.estimate.probabilities, sums, total, answer.estimate.cells), 1e-12);
        check_explanation(&network, query.evidence, &answer);
    }
    ck_assert_int_gt(impossible, 20);
}

/* A root with many observed children, of which the first half favour state 0 by 999 to 1 and the
 * rest state 1. Any product in plain doubles loses one state or both on the way. */
START_TEST(no_product_is_too_small) {
    const uint32_t half = 700, count = 2 * half + 2;
    Graph dag;
    MUST(graph_init(task, &dag, fixture_names(count)));
    for (Node v = 1; v < count; v++)
        MUST(graph_set_link(task, &dag, 0, v, LINK_FORWARD));
    Network network = uniform_network(&dag, 2);
    uint8_t *states = TEST_ARRAY(uint8_t, count);
    for (Node v = 1; v < count; v++) {
        memcpy(network.tables[v]->probabilities, (double[]){0.999, 0.001, 0.001, 0.999},
               4 * sizeof(double));
        states[v] = v > half;
    }
    memcpy(network.tables[0]->probabilities, (double[]){0.3, 0.7}, 2 * sizeof(double));
    states[0] = states[count - 1] = VIEW_MISSING;
    Query query = query_of_all(&network, (Evidence){states});
    Answer answer;
    MUST(ask_network(task, &network, &query, (QueryOptions){.most_probable = true}, &answer));
    ck_assert_double_eq_tol(answer.estimate.probabilities[0], 0.3, 1e-9);
    ck_assert_double_eq_tol(answer.estimate.probabilities[2 * (size_t)count - 2], 0.3004, 1e-9);
    ck_assert_double_eq_tol(answer.estimate.log_evidence, half * log(0.999e-3), 1e-7);
    ck_assert_int_eq(answer.explanation.states[0], 1);
    MUST(ask_network(task, &network, &query, (QueryOptions){METHOD_LIKELIHOOD_WEIGHTING, 4096},
                     &answer));
    ck_assert_double_eq_tol(answer.estimate.probabilities[0], 0.3, 0.04);
}

/* Scaling an observed variable's table scales the evidence's probability and nothing else. */
START_TEST(logarithms_give_the_same_answers) {
    Random random = random_new(2, 0);
    for (int round = 0; round < 200; round++) {
        Network network = random_network(8, 16, 0.1, &random), scaled;
        Query query = query_of_all(&network, random_evidence(&network, 0.4, 0, &random));
        double *sums = TEST_ARRAY(double, targets_cells(&query.targets));
        double total = enumerate(&network, &query, 1, sums), shift = 0;
        MUST(network_copy(task, &network, &scaled));
        for (Node v = 0; v < 8; v++) {
            if (query.evidence.states[v] == VIEW_MISSING || network_states(&network, v) == 1)
                continue;
            shift += log(1e-280);
            for (size_t cell = 0; cell < network_table_size(&network, v); cell++)
                scaled.tables[v]->probabilities[cell] *= 1e-280;
        }
        Answer answer;
        if (total == 0)
            continue;
        MUST(ask_network(task, &scaled, &query, EXACT, &answer));
        ck_assert_double_eq_tol(answer.estimate.log_evidence, log(total) + shift, 1e-9);
        ck_assert_double_lt(
            largest_gap(answer.estimate.probabilities, sums, total, answer.estimate.cells), 1e-10);
    }
}

/* Each pair of the roots has a child, so that together they need a clique of all the roots. */
static Network pairs_network(uint32_t roots) {
    Graph dag;
    MUST(graph_init(task, &dag, fixture_names(roots + roots * (roots - 1) / 2)));
    Node child = roots;
    for (Node a = 0; a < roots; a++)
        for (Node b = 0; b < a; b++, child++) {
            MUST(graph_set_link(task, &dag, a, child, LINK_FORWARD));
            MUST(graph_set_link(task, &dag, b, child, LINK_FORWARD));
        }
    Network network = uniform_network(&dag, 2);
    for (Node v = roots; v < child; v++)
        memcpy(network.tables[v]->probabilities, (double[]){0.6, 0.4, 0.5, 0.5, 0.5, 0.5, 0.6, 0.4},
               8 * sizeof(double));
    return network;
}

START_TEST(a_tree_too_large_is_split_or_refused) {
    const uint32_t roots = _i ? 60 : 24;
    Network network = pairs_network(roots);
    Task limited = *task;
    limited.memory_limit = (size_t)(_i ? 256 : 16) << 20;
    uint8_t *states;
    MUST(states_unknown(task, &network, &states));
    Query query = query_of_all(&network, (Evidence){states});
    Answer answer;
    MUST(ask_network(&limited, &network, &query, EXACT, &answer));
    for (Node v = 0; v < network.names.count; v++)
        ck_assert_double_eq_tol(answer.estimate.probabilities[2 * (size_t)v],
                                v < roots ? 0.5 : 0.55, 1e-12);

    memset(states + roots, 0, network.names.count - roots);
    size_t before = task->arena->bytes;
    MUST_FAIL(ask_network(&limited, &network, &query, EXACT, &answer), LIMIT,
              "likelihood_weighting");
    ck_assert_uint_lt(task->arena->bytes - before, 4 << 20);
    MUST(ask_network(&limited, &network, &query, (QueryOptions){METHOD_LIKELIHOOD_WEIGHTING, 512},
                     &answer));
}

START_TEST(targets_get_marginals_and_never_a_joint_table) {
    Graph dag = fixture_graph(20, "");
    Network network = uniform_network(&dag, 5);
    Query query = query_of_all(&network, evidence_of("????????????????????"));
    Plan plan;
    MUST(plan_build(task, &network, query.evidence, &query.targets, &plan));
    ck_assert_uint_eq(plan.count, 1);
    ck_assert_double_eq(plan.items[0].cells, 20 * (5 + 1));
}

START_TEST(what_a_query_does_not_need_is_dropped) {
    Graph dag = fixture_graph(6, "A>B B>C C>D C>E E>F");
    Network network = uniform_network(&dag, 2);
    Part part;
    MUST(part_find(task, &network, evidence_of("?a?0??"), &(NodeSet){(Node[]){2}, 1}, &part));
    ck_assert_uint_eq(part.tables.count, 2);
    ck_assert_uint_eq(part.unknown.count, 1);
}

START_TEST(findings_without_bearing_are_those_that_are_separated) {
    Random random = random_new(3, 0);
    int idle = 0;
    for (int round = 0; round < 300; round++) {
        Graph dag = fixture_random_dag(9, 11, &random);
        Network network = uniform_network(&dag, 2);
        Query query = random_query(&network, 0, &random);
        Answer answer;
        MUST(ask_network(task, &network, &query, (QueryOptions){.bearing_by_target = true},
                         &answer));
        for (Node finding = 0; query.targets.nodes.count && finding < 9; finding++) {
            NodeSet others = {0};
            for (Node v = 0; v < 9; v++)
                if (v != finding && query.evidence.states[v] != VIEW_MISSING)
                    MUST(node_set_add(task, &others, v));
            bool given = query.evidence.states[finding] != VIEW_MISSING, from_all = given;
            for (size_t i = 0; i < query.targets.nodes.count; i++) {
                Node target = query.targets.nodes.items[i];
                Separation apart = {given && target != finding};
                if (apart.separated && !node_set_has(&others, target))
                    MUST(graph_separation(task, &dag, &(NodeSet){&target, 1},
                                          &(NodeSet){&finding, 1}, &others, &apart));
                ck_assert_int_eq(node_set_has(&answer.no_bearing_on[i], finding), apart.separated);
                from_all &= apart.separated;
            }
            ck_assert_int_eq(node_set_has(&answer.no_bearing, finding), from_all);
            idle += from_all;
        }
    }
    ck_assert_int_gt(idle, 50);
}

START_TEST(weighting_errs_as_much_as_it_says) {
    Random random = random_new(4, 0);
    double squares = 0, cells = 0;
    for (uint64_t round = 0; round < 150; round++) {
        Network network = random_network(8, 14, 0, &random);
        Query query = query_of_all(&network, random_evidence(&network, 0.4, 0.2, &random));
        double *sums = TEST_ARRAY(double, targets_cells(&query.targets));
        double total = enumerate(&network, &query, 1, sums);
        Answer answer;
        QueryOptions options = {METHOD_LIKELIHOOD_WEIGHTING, 20000, .seed = round};
        MUST(ask_network(task, &network, &query, options, &answer));
        ck_assert_double_eq_tol(answer.estimate.log_evidence, log(total), 0.05);
        for (size_t cell = 0; cell < answer.estimate.cells; cell++) {
            double gap = answer.estimate.probabilities[cell] - sums[cell] / total;
            squares += pow(gap / estimate_error(&answer.estimate, cell), 2);
            cells += sums[cell] > 0 && sums[cell] < total;
        }
    }
    ck_assert_double_eq_tol(squares / cells, 1, 0.15);
}

START_TEST(a_batch_answers_as_single_cases_do_on_any_threads) {
    Random random = random_new(5, 0);
    Network network = random_network(30, 45, 0, &random);
    Mixture alone = {&(Member){network, 1}, 1};
    QueryOptions options = {_i ? METHOD_LIKELIHOOD_WEIGHTING : METHOD_EXACT, 3000,
                            .most_probable = !_i, .bearing_by_target = true};
    Query queries[40];
    Answer answers[COUNT_OF(queries)], single;
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        queries[i] = random_query(&network, 0.2, &random);
    Task threaded = task_with_threads(4);
    MUST(query_answer_all(&threaded, &alone, queries, COUNT_OF(queries), &options, answers));
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        MUST(ask_network(&threaded, &network, &queries[i], options, &single));
        ck_assert_mem_eq(answers[i].estimate.probabilities, single.estimate.probabilities,
                         single.estimate.cells * sizeof(double));
        ck_assert_uint_eq(answers[i].no_bearing.count, single.no_bearing.count);
        if (options.most_probable)
            ck_assert_mem_eq(answers[i].explanation.states, single.explanation.states, 30);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, answers_equal_enumeration);
    tcase_add_test(tests, no_product_is_too_small);
    tcase_add_test(tests, logarithms_give_the_same_answers);
    tcase_add_loop_test(tests, a_tree_too_large_is_split_or_refused, 0, 2);
    tcase_add_test(tests, targets_get_marginals_and_never_a_joint_table);
    tcase_add_test(tests, what_a_query_does_not_need_is_dropped);
    tcase_add_test(tests, findings_without_bearing_are_those_that_are_separated);
    tcase_add_test(tests, weighting_errs_as_much_as_it_says);
    tcase_add_loop_test(tests, a_batch_answers_as_single_cases_do_on_any_threads, 0, 2);
}
