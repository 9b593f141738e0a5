#include <math.h>

#include "tests/support/harness.h"
#include "tests/support/rows.h"
#include "tests/support/tables.h"

enum {
    VARIABLES = 7,
    KEYS = 12
};

static TallyKey random_key(Random *random) {
    TallyKey key = {random_nodes(VARIABLES, 4, NODE_NONE, random),
                    random_nodes(VARIABLES, 2, NODE_NONE, random), NODE_NONE};
    if (random_below(random, 2))
        key.observed = (Node)random_below(random, VARIABLES);
    return key;
}

static Score term_afresh(ScoreSpec spec, const uint64_t *table, double size, uint32_t members) {
    TermShape shape = {.cells = size, .members = members, .ess = spec.ess};
    TermForm form;
    for (size_t cell = 0; cell < (size_t)size; cell++)
        shape.rows += table[cell];
    if (!shape.rows)
        return 0;
    MUST(score_form(task, spec.rule, &shape, &form));
    Score term = -score_from_double(form.penalty);
    for (size_t cell = 0; cell < (size_t)size; cell++)
        term += cell_score(form.prior, table[cell]);
    return term;
}

static void expect_tally(const View *whole, const Tallies *tallies, Tally *tally, ScoreSpec spec) {
    const NodeSet *nodes = &tally->key.nodes;
    RowFilter filter = {tally->key.complete};
    View prefix;
    if (tally->key.observed != NODE_NONE)
        MUST(node_set_add(task, &filter.observed, tally->key.observed));
    MUST(view_slice(task, whole, NULL, 0, tallies->rows, &prefix));
    const uint64_t *expected = naive_table(&prefix, nodes->items, nodes->count, &filter);
    uint64_t *table = tally->counts.items;
    if (nodes->count)
        MUST(tally_table(task, tallies, tally, nodes->items[nodes->count - 1], &table));
    ck_assert(memcmp(table, expected, (size_t)tally->size * sizeof *table) == 0);
    Score term;
    MUST(tally_term(task, tally, spec, &term));
    ck_assert(term == term_afresh(spec, expected, tally->size, (uint32_t)nodes->count));
}

/* Tallies are wanted now and then, so their cursors part, and take steps of all sizes. */
START_TEST(tallies_follow_rows_in_any_steps) {
    Random random = random_new(1, (uint64_t)_i);
    View view = awkward_view(VARIABLES, 700, &random);
    view = _i & 1 ? fixture_blank(&view, 0.1, &random) : view;
    view = _i & 2 ? view_with_weights(&view, 1000, &random) : view;
    view = _i & 4 ? view_with_interventions(&view, &random) : view;
    ScoreSpec specs[] = {{&score_bdeu, 1}, {&score_bic, 1}, {&score_bdeu, 10}};
    Task threaded = task_with_threads(_i & 8 ? 3 : 1);
    ViewReader reader = {&view};
    Tallies tallies;
    Tally *all[KEYS], *wanted[KEYS];
    MUST(tallies_init(task, &tallies, view_reader_source(&reader)));
    for (int i = 0; i < KEYS; i++) {
        TallyKey key = random_key(&random);
        MUST(tallies_find(task, &tallies, &key, &all[i]));
    }
    for (size_t rows = 0; rows <= view.rows;
         rows += random_below(&random, 4) ? 1 : random_below(&random, 200)) {
        for (int i = 0; i < KEYS / 2; i++)
            wanted[i] = all[random_below(&random, KEYS)];
        MUST(tallies_advance(task, &tallies, rows));
        MUST(tallies_update(&threaded, &tallies, wanted, KEYS / 2));
        for (int i = 0; i < KEYS / 2; i++)
            if (wanted[i]->size < 1e5)
                expect_tally(&view, &tallies, wanted[i], specs[random_below(&random, 3)]);
    }
    tallies_free(&tallies);
}
END_TEST

START_TEST(families_have_the_child_fastest) {
    Random random = random_new(2, (uint64_t)_i);
    Graph dag = fixture_random_dag(VARIABLES, 8, &random);
    View view = fixture_sample(&dag, 9, 300, &random);
    view = fixture_blank(&view, 0.05, &random);
    view = view_with_interventions(&view, &random);
    ViewReader reader = {&view};
    Tallies tallies;
    FamilyCounts families[VARIABLES];
    for (Node child = 0; child < VARIABLES; child++)
        families[child] = (FamilyCounts){child, random_nodes(VARIABLES, 5, child, &random)};
    MUST(tallies_init(task, &tallies, view_reader_source(&reader)));
    MUST(tallies_advance(task, &tallies, view.rows));
    MUST(tallies_families(task, &tallies, families, VARIABLES));
    for (Node child = 0; child < VARIABLES; child++) {
        Node nodes[VARIABLES];
        size_t count = 0;
        for (; count < families[child].parents.count; count++)
            nodes[count] = families[child].parents.items[count];
        nodes[count++] = child;
        RowFilter filter = {.observed = {&child, 1, 1}};
        ck_assert(memcmp(families[child].counts, naive_table(&view, nodes, count, &filter),
                         (size_t)table_size(&view, nodes, count) * sizeof(uint64_t)) == 0);
    }
    tallies_free(&tallies);
}
END_TEST

START_TEST(seventy_parents_are_scored_but_not_tabled) {
    Random random = random_new(3, 0);
    Graph dag = fixture_random_dag(71, 0, &random);
    View view = fixture_sample(&dag, 2, 100, &random);
    TallyKey key = {.observed = NODE_NONE};
    for (Node node = 0; node < 71; node++)
        MUST(node_set_add(task, &key.nodes, node));
    ViewReader reader = {&view};
    Tallies tallies;
    Tally *tally;
    Score term;
    uint64_t *table;
    MUST(tallies_init(task, &tallies, view_reader_source(&reader)));
    MUST(tallies_advance(task, &tallies, view.rows));
    MUST(tallies_find(task, &tallies, &key, &tally));
    MUST(tallies_update(task, &tallies, &tally, 1));
    MUST(tally_term(task, tally, (ScoreSpec){&score_bdeu, 1}, &term));
    /* Each row is alone in its cell, and adds the log of that cell's prior count. */
    ck_assert_uint_eq(tally->counts.count, 100);
    ck_assert_double_eq_tol(score_to_double(term), -100 * 71 * log(2), 1e-8);
    MUST_FAIL(tally_table(task, &tallies, tally, 0, &table), LIMIT, "2.36e+21 cells");
    tallies_free(&tallies);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, tallies_follow_rows_in_any_steps, 0, 32);
    tcase_add_loop_test(tests, families_have_the_child_fastest, 0, 6);
    tcase_add_test(tests, seventy_parents_are_scored_but_not_tabled);
}
