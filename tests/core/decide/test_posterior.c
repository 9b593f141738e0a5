#include <math.h>

#include "core/decide/challenge.h"
#include "core/decide/history.h"
#include "tests/support/harness.h"
#include "tests/support/rows.h"
#include "tests/support/tables.h"

enum {
    NODES = 5,
    SUBSETS = 1 << NODES
};

static const Settings bdeu = {{&score_bdeu, 1}}, bic = {{&score_bic, 1}};

/* A judge on a table, some of whose rows it has seen. */
typedef struct {
    ViewReader reader;
    Tallies tallies;
    Judge judge;
    Hearing hearing;
} Bench;

static void bench_open(Bench *bench, const View *view, const CandidateSet *set,
                       const Settings *settings) {
    *bench = (Bench){{view}, .judge = {set, settings}};
    MUST(tallies_init(task, &bench->tallies, view_reader_source(&bench->reader)));
    MUST(judge_attach(task, &bench->judge, &bench->tallies));
    MUST(hearing_of(task, &(ReportLog){0}, set, 1, &bench->hearing));
}

static Verdict bench_weigh(Bench *bench, size_t rows) {
    Verdict verdict;
    MUST(tallies_advance(task, &bench->tallies, rows));
    MUST(judge_weigh(task, &bench->judge, &bench->hearing, &verdict));
    return verdict;
}

static void bench_close(Bench *bench) {
    judge_clear(&bench->judge);
    tallies_free(&bench->tallies);
}

static Verdict weigh_whole(const View *view, const CandidateSet *set, const Settings *settings) {
    Bench bench;
    bench_open(&bench, view, set, settings);
    Verdict verdict = bench_weigh(&bench, view->rows);
    bench_close(&bench);
    return verdict;
}

static double naive_score(const View *view, const CandidateSet *set, uint32_t candidate,
                          ScoreSpec spec) {
    double score = 0;
    for (Node node = 0; node < set->nodes.count; node++)
        score += naive_family_score(view, spec, node, candidate_parents(set, candidate, node));
    return score;
}

static void expect_softmax(const double *posterior, const double *logs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        double total = 0;
        for (uint32_t j = 0; j < count; j++)
            total += exp(logs[j] - logs[i]);
        ck_assert_double_eq_tol(posterior[i], 1 / total, 1e-9);
    }
}

static View random_rows(size_t rows, Random *random) {
    Graph truth = fixture_random_dag(NODES, 3, random);
    return fixture_sample(&truth, 3, rows, random);
}

START_TEST(whole_rows_give_the_exact_posterior) {
    Random random = random_new(4, (uint64_t)_i);
    const Settings *settings = _i & 1 ? &bic : &bdeu;
    CandidateSet set = random_classes(NODES, 5, &random);
    View view = random_rows(10 + 2 * (size_t)_i, &random);
    view = _i & 2 ? view_with_weights(&view, 4, &random) : view;
    view = _i & 4 ? view_with_interventions(&view, &random) : view;
    Bench bench;
    Score *scores;
    bench_open(&bench, &view, &set, settings);
    Verdict verdict = bench_weigh(&bench, view.rows);
    MUST(likelihood_scores(task, &bench.judge.likelihood, &scores));
    double *logs = TEST_ARRAY(double, set.count);
    for (uint32_t i = 0; i < set.count; i++) {
        logs[i] = naive_score(&view, &set, i, settings->score);
        ck_assert_double_eq_tol(score_to_double(scores[i]), logs[i], 1e-9);
    }
    expect_softmax(verdict.posterior, logs, set.count);
    ck_assert_uint_eq(verdict.evidence.rows_used, view.total);
    bench_close(&bench);
}
END_TEST

static void add_terms(const CandidateSet *set, uint32_t candidate, int sign, int *times) {
    for (Node node = 0; node < NODES; node++) {
        const NodeSet *parents = candidate_parents(set, candidate, node);
        unsigned subset = 0;
        for (size_t i = 0; i < parents->count; i++)
            subset |= 1U << parents->items[i];
        times[subset | 1U << node] += sign;
        times[subset] -= sign;
    }
}

/* The rows that hold every variable of the terms in which two candidates differ, with any other
 * gap filled, since what cancels may be scored on anything. */
static View rows_for_duel(const View *view, const CandidateSet *set, uint32_t a, uint32_t b) {
    int times[SUBSETS] = {0};
    unsigned needed = 0;
    add_terms(set, a, 1, times);
    add_terms(set, b, -1, times);
    for (unsigned subset = 0; subset < SUBSETS; subset++)
        needed |= times[subset] ? subset : 0;
    View duel;
    uint64_t *weights = TEST_ARRAY(uint64_t, view->rows);
    MUST(view_slice(task, view, NULL, 0, view->rows, &duel));
    duel.total = 0;
    for (size_t row = 0; row < view->rows; row++) {
        weights[row] = view_weight(view, row);
        for (Node node = 0; node < NODES; node++)
            if (view->variables[node].cells[row] == VIEW_MISSING) {
                weights[row] *= !(needed >> node & 1);
                ((uint8_t *)duel.variables[node].cells)[row] = 0;
            }
        duel.total += weights[row];
    }
    duel.weights = weights;
    return duel;
}

static uint32_t first_by_links(const CandidateSet *set) {
    uint32_t first = 0;
    for (uint32_t i = 1; i < set->count; i++) {
        uint32_t pair = 0;
        while (set->pairs[pair].holds[i] == set->pairs[pair].holds[first])
            pair++;
        first = set->pairs[pair].holds[i] < set->pairs[pair].holds[first] ? i : first;
    }
    return first;
}

static uint64_t naive_leader_method(const View *view, const CandidateSet *set, ScoreSpec spec,
                                    double *logs) {
    bool *led = TEST_ARRAY(bool, set->class_count);
    for (uint32_t leader = first_by_links(set);;) {
        uint64_t fewest = UINT64_MAX;
        uint32_t best = leader;
        logs[leader] = 0;
        for (uint32_t i = 0; i < set->count; i++) {
            View duel = rows_for_duel(view, set, i, leader);
            logs[i] = naive_score(&duel, set, i, spec) - naive_score(&duel, set, leader, spec);
            best = logs[i] > logs[best] + 1e-9 ? i : best;
            fewest = duel.total < fewest ? duel.total : fewest;
        }
        if (best == leader || led[set->class_of[leader]])
            return fewest;
        led[set->class_of[leader]] = true;
        leader = best;
    }
}

START_TEST(missing_cells_are_weighed_against_a_leader) {
    Random random = random_new(5, (uint64_t)_i);
    const Settings *settings = _i & 1 ? &bic : &bdeu;
    CandidateSet set = random_classes(NODES, 5, &random);
    View view = random_rows(80, &random);
    view = fixture_blank(&view, 0.2, &random);
    view = _i & 2 ? view_with_weights(&view, 4, &random) : view;
    Verdict verdict = weigh_whole(&view, &set, settings);
    double *logs = TEST_ARRAY(double, set.count);
    uint64_t fewest = naive_leader_method(&view, &set, settings->score, logs);
    expect_softmax(verdict.posterior, logs, set.count);
    ck_assert_uint_eq(verdict.evidence.rows_used, fewest);
    for (uint32_t i = 0; i < set.count; i++)
        ck_assert(verdict.posterior[i] == verdict.posterior[set.classes[set.class_of[i]].first]);
}
END_TEST

static CandidateSet set_reversed(const CandidateSet *set) {
    CandidateBuilder *builder;
    CandidateSet reversed;
    MUST(candidates_begin(task, set->nodes, &builder));
    for (uint32_t i = set->count; i-- > 0;) {
        Graph dag;
        MUST(candidate_graph(task, set, i, &dag));
        MUST(candidates_add(task, builder, &dag, NULL, 1));
    }
    MUST(candidates_finish(task, builder, task->arena, &reversed));
    return reversed;
}

START_TEST(order_and_batches_change_no_bit) {
    Random random = random_new(6, (uint64_t)_i);
    const Settings *settings = _i & 1 ? &bic : &bdeu;
    CandidateSet set = random_classes(NODES, 8, &random), reversed = set_reversed(&set);
    View view = random_rows(150, &random);
    view = fixture_blank(&view, _i & 2 ? 0.4 : 0.01, &random);
    view = _i & 4 ? view_with_interventions(&view, &random) : view;
    View shuffled = view_shuffled(&view, &random);
    Verdict whole = weigh_whole(&view, &set, settings);
    Bench bench;
    bench_open(&bench, &shuffled, &reversed, settings);
    for (size_t rows = 0; rows < view.rows; rows += random_below(&random, 9) ? 1 : 40)
        bench_weigh(&bench, rows);
    Verdict stepped = bench_weigh(&bench, view.rows);
    for (uint32_t i = 0; i < set.count; i++)
        ck_assert(whole.evidence.ratios[i] == stepped.evidence.ratios[set.count - 1 - i]);
    bench_close(&bench);
}
END_TEST

START_TEST(a_new_row_reads_no_old_one) {
    Random random = random_new(7, 0);
    CandidateSet set = random_classes(NODES, 8, &random);
    View view = random_rows(5100, &random);
    view = fixture_blank(&view, 0.1, &random);
    Bench bench;
    bench_open(&bench, &view, &set, &bdeu);
    bench_weigh(&bench, 5000);
    bench.reader.cells_read = 0;
    for (size_t rows = 5001; rows <= view.rows; rows++)
        bench_weigh(&bench, rows);
    ck_assert_uint_lt(bench.reader.cells_read, view.rows);
    bench_close(&bench);
}
END_TEST

START_TEST(scores_equal_those_of_bnlearn) {
    View view = FIXTURE_VIEW("010111011011", "101000100001");
    CandidateSet set = FIXTURE_SET(2, "A>B");
    Bench bench;
    Score *scores;
    bench_open(&bench, &view, &set, _i ? &bic : &bdeu);
    ck_assert(bench_weigh(&bench, view.rows).posterior[0] == 1);
    MUST(likelihood_scores(task, &bench.judge.likelihood, &scores));
    ck_assert_double_eq_tol(score_to_double(scores[0]), _i ? -16.6290318627 : -17.3478608855, 1e-9);
    bench_close(&bench);
}
END_TEST

/* The rows leave the second candidate far below the smallest double, and then the first falls. */
START_TEST(a_certain_report_revives_what_the_rows_buried) {
    View view = FIXTURE_VIEW("01", "01");
    view.weights = (uint64_t[]){1000000000, 1000000000};
    CandidateSet set = FIXTURE_SET(2, "A>B", "");
    Ledger log = {0};
    Bench bench;
    bench_open(&bench, &view, &set, &bdeu);
    ck_assert(bench_weigh(&bench, 2).posterior[1] == 0);
    ledger_add(&log, (Report){{"A", "B"}, FINDING_ABSENT, 1});
    MUST(hearing_of(task, &log.log, &set, 1, &bench.hearing));
    ck_assert(bench_weigh(&bench, 2).posterior[1] == 1);
    bench_close(&bench);
}
END_TEST

START_TEST(a_challenger_is_weighed_as_a_candidate) {
    Random random = random_new(8, 0);
    View view = random_rows(200, &random);
    view = fixture_blank(&view, 0.1, &random);
    CandidateSet set = FIXTURE_SET(NODES, "A>B", "A>B C>D");
    CandidateSet both = FIXTURE_SET(NODES, "A>B C>D", "A>B E>B C>D");
    Graph rival = fixture_graph(NODES, "A>B E>B C>D");
    Ledger reports = {0};
    Bench bench;
    Challenge challenge = {0};
    double log_odds;
    uint64_t rows;
    ledger_add(&reports, (Report){{"B", "E"}, FINDING_BACKWARD, 0.9});
    bench_open(&bench, &view, &set, &bdeu);
    bench_weigh(&bench, view.rows);
    MUST(challenge_set_up(task, &challenge, &bench.judge, 1, &rival, &reports.log));
    MUST(challenge_weigh(task, &challenge, &log_odds, &rows));
    View duel = rows_for_duel(&view, &both, 0, 1);
    double by_rows =
        naive_score(&duel, &both, 1, bdeu.score) - naive_score(&duel, &both, 0, bdeu.score);
    ck_assert_double_eq_tol(log_odds, by_rows + log(0.81 / 0.05), 1e-9);
    ck_assert_uint_eq(rows, duel.total);
    ck_assert(candidates_include(&both, &rival) && !candidates_include(&set, &rival));
    challenge_clear(&challenge);
    bench_close(&bench);
}
END_TEST

START_TEST(a_challenger_differs_only_where_it_must) {
    View view = FIXTURE_VIEW("0", "0", "0", "0");
    Graph found = fixture_graph(4, "D>C C>B B>A"), leader = fixture_graph(4, "A>B B>C"), aligned;
    Knowledge knowledge;
    double bonuses[16] = {[2 * 4 + 3] = 1};
    MUST(knowledge_init(task, &knowledge, view.names, NULL));
    MUST(challenge_align(task, &view, &knowledge, NULL, &found, &leader, &aligned));
    Graph expected = fixture_graph(4, "A>B B>C C>D");
    ck_assert(graph_equal(&aligned, &expected));
    MUST(challenge_align(task, &view, &knowledge, bonuses, &found, &leader, &aligned));
    ck_assert(graph_equal(&aligned, &found));
}
END_TEST

START_TEST(prefixes_grow_by_a_quarter) {
    size_t changes = 0;
    for (size_t rows = 1; rows <= 100000; rows++) {
        size_t prefix = challenge_prefix(rows);
        bool changed = prefix != challenge_prefix(rows - 1);
        if (prefix > rows || 5 * prefix < 4 * rows - 4 || (changed && prefix != rows))
            ck_abort_msg("%zu rows have the prefix %zu", rows, prefix);
        changes += changed;
    }
    ck_assert_uint_lt(changes, 55);
}
END_TEST

/* A row's weight is its number, by which the test tells where it came from. */
START_TEST(a_long_prefix_is_sampled_evenly) {
    Random random = random_new(12, 0);
    size_t prefix = (size_t)2 * CHALLENGE_ROWS, size = _i ? CHALLENGE_GAPPED_ROWS : CHALLENGE_ROWS;
    View view = random_rows(prefix + 10, &random), sample;
    view = _i ? fixture_blank(&view, 0.1, &random) : view;
    view = view_with_interventions(&view, &random);
    uint64_t *weights = TEST_ARRAY(uint64_t, view.rows), total = 0;
    for (size_t row = 0; row < view.rows; row++)
        weights[row] = row;
    view.weights = weights;
    ViewReader reader = {&view};
    MUST(challenge_rows(task, view_reader_source(&reader), view.names, prefix, &sample));
    for (Node node = 0; node < NODES; node++) {
        const Variable *from = &view.variables[node], *to = &sample.variables[node];
        size_t missing = 0, wrong = 0;
        for (size_t i = 0; i < sample.rows; i++) {
            size_t row = sample.weights[i];
            missing += from->cells[row] == VIEW_MISSING;
            total += node ? 0 : row;
            wrong += row / (prefix / size) != i || to->cells[i] != from->cells[row] ||
                     variable_intervened(to, i) != variable_intervened(from, row);
        }
        ck_assert(wrong == 0 && missing == to->missing);
    }
    ck_assert(sample.rows == size && sample.total == total);
}
END_TEST

START_TEST(history_has_the_posterior_of_each_moment) {
    Random random = random_new(9, 0);
    CandidateSet set = FIXTURE_SET(NODES, "A>B", "B>A", "A>B C>B");
    View view = random_rows(100, &random);
    ViewReader reader = {&view};
    RowSource source = view_reader_source(&reader);
    Ledger log = {0};
    History history;
    ledger_add(&log, (Report){{"B", "C"}, FINDING_ABSENT, 1, .rows = 5});
    ledger_add(&log, (Report){{"A", "B"}, FINDING_FORWARD, 0.9, .rows = 50});
    ledger_withdraw(&log, 0);
    Replay replay = {&set, &bdeu, &log.log, &source, 100, (uint32_t[]){0, 1, 2}, 3, 2};
    MUST(history_replay(task, &replay, &history));
    size_t rows[] = {0, 10, 50, 100};
    ck_assert_uint_eq(history.count, 4);
    for (size_t i = 0; i < history.count; i++) {
        View prefix;
        double logs[3];
        MUST(view_slice(task, &view, NULL, 0, rows[i], &prefix));
        for (uint32_t j = 0; j < 3; j++)
            logs[j] = naive_score(&prefix, &set, j, bdeu.score) - (i >= 2 && j == 1) * log1p(8);
        ck_assert_uint_eq(history.items[i].rows, rows[i]);
        ck_assert_uint_eq(history.items[i].report, i == 2 ? 2 : 0);
        expect_softmax(history.items[i].probabilities, logs, 3);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, whole_rows_give_the_exact_posterior, 0, 32);
    tcase_add_loop_test(tests, missing_cells_are_weighed_against_a_leader, 0, 24);
    tcase_add_loop_test(tests, order_and_batches_change_no_bit, 0, 32);
    tcase_add_test(tests, a_new_row_reads_no_old_one);
    tcase_add_loop_test(tests, scores_equal_those_of_bnlearn, 0, 2);
    tcase_add_test(tests, a_certain_report_revives_what_the_rows_buried);
    tcase_add_test(tests, a_challenger_is_weighed_as_a_candidate);
    tcase_add_test(tests, a_challenger_differs_only_where_it_must);
    tcase_add_test(tests, prefixes_grow_by_a_quarter);
    tcase_add_loop_test(tests, a_long_prefix_is_sampled_evenly, 0, 2);
    tcase_add_test(tests, history_has_the_posterior_of_each_moment);
}
