#include <math.h>

#include "core/score/scorer.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

/* The formula of docs/auto.md, over the family's full table. */
static double by_definition(const View *view, Node child, const NodeSet *parents) {
    RowFilter filter = {.observed = {&child, 1}};
    Node *nodes = TEST_ARRAY(Node, parents->count + 1);
    for (size_t i = 0; i <= parents->count; i++)
        nodes[i] = i < parents->count ? parents->items[i] : child;
    const uint64_t *table = naive_table(view, nodes, parents->count + 1, &filter);
    const uint64_t *own = naive_table(view, &child, 1, &filter);
    size_t r = view->variables[child].state_count;
    size_t q = (size_t)table_size(view, nodes, parents->count);
    double rows = 0, best = -INFINITY;
    for (size_t k = 0; k < r; k++)
        rows += (double)own[k];
    const double strengths[] = {0.25, 1, 8, 64};
    for (size_t s = 0; s < COUNT_OF(strengths); s++) {
        double sum = 0;
        for (size_t j = 0; j < q; j++) {
            double priors = 0, total = 0;
            for (size_t k = 0; k < r; k++) {
                double frequency = rows > 0 ? round(64 * (double)own[k] / rows) / 64 : 0;
                double prior = strengths[s] * frequency + 1 / (3.0 * (double)r);
                sum += lgamma(prior + (double)table[j * r + k]) - lgamma(prior);
                priors += prior;
                total += (double)table[j * r + k];
            }
            sum += lgamma(priors) - lgamma(priors + total);
        }
        best = fmax(best, sum);
    }
    return best - (double)parents->count * (log(view->names.count) + 0.5) -
           (parents->count ? 2 : 0);
}

static Score family(Scorer *scorer, Node child, const NodeSet *parents) {
    Score score;
    MUST(scorer_family(task, scorer, child, parents, &score));
    return score;
}

/* A search relies on every route giving the same bits. */
static void expect_routes_to_agree(Scorer *scorer, Node child, const NodeSet *parents) {
    uint32_t n = counter_view(scorer_counter(scorer))->names.count;
    Score *added = TEST_ARRAY(Score, n), *removed = TEST_ARRAY(Score, n);
    MUST(scorer_additions(task, scorer, child, parents, added));
    MUST(scorer_removals(task, scorer, child, parents, removed));
    for (Node x = 0, member = 0; x < n; x++) {
        NodeSet other = {0};
        MUST(node_set_copy(task, parents, &other));
        if (x != child)
            MUST(node_set_add(task, &other, x));
        ck_assert(added[x] == family(scorer, child, &other));
        node_set_remove(&other, x);
        if (node_set_has(parents, x))
            ck_assert(removed[member++] == family(scorer, child, &other));
    }
}

static void check_view(const View *view, uint32_t most_parents, unsigned trials, Random *random) {
    Scorer *scorer;
    MUST(scorer_new(task, view, (ScoreSpec){&score_adaptive}, &scorer));
    for (unsigned trial = 0; trial < trials; trial++) {
        Node child = (Node)random_below(random, view->names.count);
        NodeSet parents = random_nodes(view->names.count, most_parents, child, random);
        if (table_size(view, parents.items, parents.count) < 5000)
            ck_assert_double_eq_tol(score_to_double(family(scorer, child, &parents)),
                                    by_definition(view, child, &parents),
                                    1e-6 + 1e-12 * (double)view->total);
        expect_routes_to_agree(scorer, child, &parents);
    }
    scorer_free(scorer);
}

START_TEST(families_score_by_the_formula) {
    const uint64_t weight_bounds[] = {0, 5, 3000, 1000000000};
    for (uint64_t seed = 0; seed < 32; seed++) {
        Random random = random_new(seed, 0);
        View view = awkward_view(7, 1 + random_below(&random, 3000), &random);
        if (seed % 4)
            view = view_with_weights(&view, weight_bounds[seed % 4], &random);
        if (seed % 3 == 0)
            view = view_with_interventions(&view, &random);
        check_view(&view, 3, 6, &random);
    }
}

START_TEST(long_tables_are_counted_in_stretches) {
    Random random = random_new(1, 0);
    View view = awkward_view(6, 700, &random);
    view = view_repeated(&view, 200);
    check_view(&view, 3, 8, &random);
}

START_TEST(large_families_are_counted_in_slices) {
    Random random = random_new(1, 0);
    Graph no_edges = fixture_random_dag(100, 0, &random);
    View view = fixture_sample(&no_edges, 6, 3000, &random);
    check_view(&view, 16, 4, &random);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, families_score_by_the_formula);
    tcase_add_test(tests, long_tables_are_counted_in_stretches);
    tcase_add_test(tests, large_families_are_counted_in_slices);
}
