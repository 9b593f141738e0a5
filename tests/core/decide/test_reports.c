#include <math.h>

#include "core/decide/judge.h"
#include "core/decide/settled.h"
#include "core/graph/edges.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"
#include "tests/support/rows.h"

static Hearing hear(const Ledger *log, const CandidateSet *set, uint32_t sources) {
    Hearing hearing;
    MUST(hearing_of(task, &log->log, set, sources, &hearing));
    return hearing;
}

static double *posterior_of(const Ledger *log, const CandidateSet *set, const Score *ratios) {
    double *posterior = TEST_ARRAY(double, set->count);
    posterior_combine(set->count, hear(log, set, 1).log_weights, ratios, posterior);
    return posterior;
}

START_TEST(each_finding_has_its_likelihood) {
    static const double table[][3] = {
        {0.8, 0.2, 0.2}, {0.1, 0.64, 0.16}, {0.1, 0.16, 0.64}, {0.2, 0.8, 0.8}, {1, 1, 1}};
    CandidateSet set = FIXTURE_SET(2, "", "B>A", "A>B");
    Ledger log = {0};
    ledger_add(&log, (Report){{"B", "A"}, (Finding)_i, 0.8});
    const double *posterior = posterior_of(&log, &set, NULL), *row = table[_i];
    for (int i = 0; i < 3; i++)
        ck_assert_double_eq_tol(posterior[i], row[i] / (row[0] + row[1] + row[2]), 1e-15);
    ck_assert_uint_eq(hear(&log, &set, 3).open[0], 2);
}
END_TEST

START_TEST(a_source_replaces_its_report_until_that_is_withdrawn) {
    CandidateSet set = FIXTURE_SET(2, "A>B", "B>A");
    Ledger log = {0};
    ledger_add(&log, (Report){{"A", "B"}, FINDING_FORWARD, 0.9, "ward"});
    ck_assert_uint_eq(ledger_add(&log, (Report){{"B", "A"}, FINDING_BACKWARD, 0.9, "ward"}), 0);
    ck_assert_uint_eq(ledger_add(&log, (Report){{"B", "A"}, FINDING_FORWARD, 0.8, "ward"}), 1);
    ck_assert_int_eq(log.log.items[0].status, REPORT_REPLACED);
    ck_assert_double_eq_tol(posterior_of(&log, &set, NULL)[0], 0.2, 1e-15);
    ck_assert_uint_eq(hear(&log, &set, 2).open[0], 1);
    ledger_withdraw(&log, 1);
    ck_assert_double_eq_tol(posterior_of(&log, &set, NULL)[0], 0.9, 1e-15);
    ledger_add(&log, (Report){{"A", "B"}, FINDING_FORWARD, 0.9, "lab"});
    ck_assert_double_eq_tol(posterior_of(&log, &set, NULL)[0], 81.0 / 82, 1e-15);
    ck_assert_uint_eq(hear(&log, &set, 1).open[0], 0);
}
END_TEST

START_TEST(unnamed_reports_never_replace_each_other) {
    Ledger log = {0};
    size_t place;
    ledger_add(&log, (Report){{"A", "B"}, FINDING_FORWARD, 0.9});
    ledger_add(&log, (Report){{"B", "A"}, FINDING_BACKWARD, 0.9});
    MUST_FAIL(amendment_add(task, &(Amendment){&log}, &(Report){{"B", "A"}, FINDING_FORWARD, 0.9},
                            &place),
              CONFLICT, "Report 1");
    MUST_FAIL(amendment_add(task, &(Amendment){&log}, &(Report){{"A", "B"}, FINDING_FORWARD, 0.7},
                            &place),
              CONFLICT, "reliability 0.9");
    MUST_FAIL(amendment_add(task, &(Amendment){&log}, &(Report){{"A", "A"}, FINDING_FORWARD, 0.7},
                            &place),
              INVALID, "twice");
    ck_assert_uint_eq(log.log.count, 1);
    ledger_withdraw(&log, 0);
    ck_assert_uint_eq(ledger_add(&log, (Report){{"B", "A"}, FINDING_FORWARD, 0.9}), 1);
}
END_TEST

START_TEST(the_order_of_reports_changes_no_bit) {
    Random random = random_new(10, (uint64_t)_i);
    CandidateSet set = random_classes(4, 6, &random);
    Names sources = fixture_names(40);
    Ledger forth = {0}, back = {0};
    for (uint32_t i = 0; i < sources.count; i++) {
        uint64_t u = random_below(&random, 4), v = (u + 1 + random_below(&random, 3)) % 4;
        ledger_add(&forth, (Report){{set.nodes.items[u], set.nodes.items[v]},
                                    (Finding)random_below(&random, FINDING_COUNT),
                                    0.5 + random_unit(&random) / 2,
                                    sources.items[i]});
    }
    for (size_t i = forth.log.count; i-- > 0;)
        ledger_add(&back, forth.log.items[i]);
    const double *a = posterior_of(&forth, &set, NULL), *b = posterior_of(&back, &set, NULL);
    for (uint32_t i = 0; i < set.count; i++)
        ck_assert(a[i] == b[i]);
}
END_TEST

START_TEST(reports_that_fit_no_candidate_are_found) {
    CandidateSet set = FIXTURE_SET(4, "A>B C>D", "B>A C>D");
    Ledger log = {0};
    ledger_add(&log, (Report){{"A", "B"}, FINDING_PRESENT, 1, "a"});
    ledger_add(&log, (Report){{"A", "B"}, FINDING_ABSENT, 0.9, "b"});
    ledger_add(&log, (Report){{"A", "C"}, FINDING_UNKNOWN, 1});
    ledger_add(&log, (Report){{"D", "C"}, FINDING_FORWARD, 0.9});
    ledger_add(&log, (Report){{"A", "Gone"}, FINDING_FORWARD, 1});
    Hearing hearing = hear(&log, &set, 1);
    ck_assert(hearing.possible);
    ck_assert_uint_eq(hearing.unmatched.count, 2);
    ck_assert(hearing.unmatched.items[0] == 1 && hearing.unmatched.items[1] == 3);
    ledger_add(&log, (Report){{"A", "D"}, FINDING_PRESENT, 1});
    ck_assert(!hear(&log, &set, 1).possible);
}
END_TEST

static void expect_pog(const CandidateSet *set, const Ledger *log, const Score *ratios,
                       const char *edges) {
    Hearing hearing = hear(log, set, 1);
    const double *posterior = posterior_of(log, set, ratios);
    PairBelief *pairs;
    Graph pog, expected = fixture_graph(set->nodes.count, edges);
    EdgeList list;
    bool *settled;
    MUST(posterior_pairs(task, set, posterior, &pairs));
    MUST(candidate_graph(task, set, posterior_mode(set->count, posterior), &pog));
    MUST(graph_directed_edges(task, &pog, &list));
    MUST(settled_edges(task, &(Beliefs){set, posterior, pairs, &hearing.testimony}, &list,
                       &settled));
    for (size_t i = 0; i < list.count; i++)
        if (!settled[i])
            MUST(graph_set_link(task, &pog, list.items[i].from, list.items[i].to, LINK_UNDIRECTED));
    ck_assert_msg(graph_equal(&pog, &expected), "not %s", edges);
}

/* Five of the chain's six DAGs hold E→F, which is above 0.8 and settles nothing. */
START_TEST(a_majority_within_a_class_directs_nothing) {
    Graph chain = fixture_graph(6, "A-B B-C C-D D-E E-F");
    CandidateBuilder *builder;
    CandidateSet set;
    Ledger log = {0};
    MUST(candidates_begin(task, chain.names, &builder));
    MUST(candidates_add_pog(task, builder, &chain, 1));
    MUST(candidates_finish(task, builder, task->arena, &set));
    expect_pog(&set, &log, NULL, "A-B B-C C-D D-E E-F");
    ledger_add(&log, (Report){{"C", "D"}, FINDING_FORWARD, 0.9});
    expect_pog(&set, &log, NULL, "A-B B-C C>D D>E E>F");
}
END_TEST

START_TEST(a_rival_class_keeps_an_arrow_open) {
    CandidateSet set = FIXTURE_SET(3, "A>B C>B", "B>A B>C");
    expect_pog(&set, &(Ledger){0}, (Score[]){SCORE_ONE, 0}, "A-B B-C");
    expect_pog(&set, &(Ledger){0}, (Score[]){2 * SCORE_ONE, 0}, "A>B C>B");
}
END_TEST

START_TEST(a_sample_directs_only_what_reports_do) {
    Random random = random_new(11, (uint64_t)_i);
    Graph pog = fixture_graph(7, "A-B B-C C-D D>F E>F F>G");
    CandidateBuilder *builder;
    CandidateSet set;
    Ledger log = {0};
    MUST(candidates_begin(task, pog.names, &builder));
    MUST(candidates_add_sample(task, builder, &pog, 1, 1, &random));
    MUST(candidates_finish(task, builder, task->arena, &set));
    expect_pog(&set, &log, NULL, "A-B B-C C-D D>F E>F F>G");
    bool forward = candidate_link(&set, 0, 1, 2) == LINK_FORWARD;
    ledger_add(&log, (Report){{"B", "C"}, forward ? FINDING_FORWARD : FINDING_BACKWARD, 0.9});
    expect_pog(&set, &log, NULL, forward ? "A-B B>C C>D D>F E>F F>G" : "B>A C>B C-D D>F E>F F>G");
    ledger_add(&log,
               (Report){{"B", "C"}, forward ? FINDING_BACKWARD : FINDING_FORWARD, 0.999, "lab"});
    /* B-C is now against the sample, and the edge beyond it shows only if the sample agrees. */
    if (forward && candidate_link(&set, 0, 1, 0) == LINK_FORWARD)
        expect_pog(&set, &log, NULL, "B>A B-C C-D D>F E>F F>G");
    else if (!forward && candidate_link(&set, 0, 2, 3) == LINK_FORWARD)
        expect_pog(&set, &log, NULL, "A-B B-C C>D D>F E>F F>G");
    else
        expect_pog(&set, &log, NULL, "A-B B-C C-D D>F E>F F>G");
}
END_TEST

/* Each candidate's weight, from the definition. */
static double weight_by_hand(const ReportLog *log, const CandidateSet *set, uint32_t candidate) {
    double weight = set->priors[candidate];
    for (const Report *report = log->items; report < log->items + log->count; report++) {
        Link held = candidate_link(set, candidate, names_find(set->nodes, report->between[0]),
                                   names_find(set->nodes, report->between[1]));
        if (report->status == REPORT_STANDING)
            weight *= finding_likelihood(report->finding, held, report->reliability);
    }
    return weight;
}

static void amend_at_random(Amendment *amendment, Names nodes, Random *random) {
    size_t stored = amendment->ledger->log.count, place;
    if (stored && random_below(random, 3) == 0) {
        MUST(amendment_withdraw(task, amendment, random_below(random, stored)));
        return;
    }
    for (uint64_t left = 1 + random_below(random, 4); left; left--) {
        uint64_t u = random_below(random, 3), v = (u + 1 + random_below(random, 2)) % 3;
        Report report = {{nodes.items[u], nodes.items[v]},
                         (Finding)random_below(random, FINDING_COUNT),
                         random_below(random, 8) ? 0.5 + random_unit(random) / 2 : 1,
                         random_below(random, 2) ? "ward" : "lab"};
        MUST(amendment_add(task, amendment, &report, &place));
    }
}

START_TEST(a_hearing_that_follows_amendments_is_that_of_the_whole_log) {
    Random random = random_new(12, (uint64_t)_i);
    CandidateSet set = FIXTURE_SET(3, "A>B", "B>A", "A>B B>C", "C>B");
    Ledger ledger = {0};
    Hearing following = hear(&ledger, &set, 2);
    for (int turn = 0; turn < 150; turn++) {
        Amendment amendment = {&ledger};
        const Report *fatal;
        bool was_possible = following.possible, possible = false;
        amend_at_random(&amendment, set.nodes, &random);
        MUST(hearing_foresee(task, &following, &amendment, &fatal));
        MUST(ledger_prepare(task, &ledger, &amendment));
        for (int times = 1, left = 1 + turn % 2 * 2; left--; times = -times)
            MUST(hearing_amend(task, &following, &amendment, times));
        ledger_amend(&ledger, &amendment);
        Hearing whole = hear(&ledger, &set, 2);
        double scale = 0;
        for (uint32_t i = 0; i < set.count; i++) {
            double weight = weight_by_hand(&ledger.log, &set, i);
            scale = scale == 0 && weight > 0 ? exp(following.log_weights[i]) / weight : scale;
            ck_assert_double_le(fabs(exp(following.log_weights[i]) - weight * scale), 1e-14);
            ck_assert(following.log_weights[i] == whole.log_weights[i]);
            possible |= weight > 0;
        }
        ck_assert(following.possible == possible && (!was_possible || possible == !fatal));
        ck_assert_mem_eq(following.open, whole.open, set.pair_count);
        ck_assert_uint_eq(following.unmatched.count, whole.unmatched.count);
        for (size_t i = 0; i < whole.unmatched.count; i++)
            ck_assert_uint_eq(following.unmatched.items[i], whole.unmatched.items[i]);
        ck_assert_uint_le(ledger.topics.keys.count, 6);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_hearing_that_follows_amendments_is_that_of_the_whole_log, 0, 4);
    tcase_add_loop_test(tests, each_finding_has_its_likelihood, 0, FINDING_COUNT);
    tcase_add_test(tests, a_source_replaces_its_report_until_that_is_withdrawn);
    tcase_add_test(tests, unnamed_reports_never_replace_each_other);
    tcase_add_loop_test(tests, the_order_of_reports_changes_no_bit, 0, 8);
    tcase_add_test(tests, reports_that_fit_no_candidate_are_found);
    tcase_add_test(tests, a_majority_within_a_class_directs_nothing);
    tcase_add_test(tests, a_rival_class_keeps_an_arrow_open);
    tcase_add_loop_test(tests, a_sample_directs_only_what_reports_do, 0, 6);
}
