#include <math.h>

#include "core/learn/class_search.h"
#include "core/learn/framework.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/tables.h"

enum {
    NODES = 6
};

/* BIC of DAGs on six nodes, from the textbook formula. */
typedef struct {
    const View *view;
    double families[NODES][1 << NODES]; /* 0 until it is asked for */
} Bic;

static double bic_of(Bic *bic, Bits dag) {
    double sum = 0;
    for (Node child = 0; child < NODES; child++) {
        Node parents[NODES];
        NodeSet set = {parents};
        unsigned mask = 0;
        for (Node parent = 0; parent < NODES; parent++)
            if (dag & bits_edge(parent, child)) {
                parents[set.count++] = parent;
                mask |= 1U << parent;
            }
        double *family = &bic->families[child][mask];
        if (*family == 0)
            *family = naive_family_score(bic->view, (ScoreSpec){&score_bic}, child, &set);
        sum += *family;
    }
    return sum;
}

static double bic_of_pog(Bic *bic, Bits pog) {
    BitsList dags = brute_extensions(pog);
    return dags.count ? bic_of(bic, dags.items[0]) : -INFINITY;
}

static bool joined(Bits graph, Node u, Node v) {
    return graph & (bits_edge(u, v) | bits_edge(v, u));
}

/* Step 2 as it is printed: each undirected edge, and each collider with an existing edge. */
static double best_printed_step(Bic *bic, Bits pog) {
    double best = -INFINITY;
    for (Node p = 0; p < NODES; p++)
        for (Node q = 0; q < NODES; q++) {
            if (p == q || joined(pog, p, q))
                continue;
            if (p < q)
                best = fmax(best, bic_of_pog(bic, pog | bits_edge(p, q) | bits_edge(q, p)));
            for (Node s = 0; s < NODES; s++)
                if (pog & bits_edge(s, p) && !joined(pog, s, q))
                    best = fmax(best, bic_of_pog(bic, (pog | bits_edge(q, p)) & ~bits_edge(p, s)));
        }
    return best;
}

static Bits replay(Bits pog, const FrameworkStep *step) {
    for (size_t i = 0; i < step->directed.count; i++) {
        Edge edge = step->directed.items[i];
        pog = (pog | bits_edge(edge.from, edge.to)) & ~bits_edge(edge.to, edge.from);
    }
    for (size_t i = 0; i < step->undirected.count; i++) {
        Edge edge = step->undirected.items[i];
        pog |= bits_edge(edge.from, edge.to) | bits_edge(edge.to, edge.from);
    }
    return pog;
}

START_TEST(each_step_is_the_best_that_the_paper_allows) {
    for (uint32_t seed = 0; seed < 150; seed++) {
        Random random = random_new(seed, 0);
        Graph truth = fixture_random_dag(NODES, 7 + seed % 4, &random);
        View view = fixture_sample(&truth, 3, 500, &random);
        LearnResult result = learned(algorithm_named("framework"), &view, NULL);
        Bic bic = {&view};
        Bits pog = 0;
        for (size_t i = 0; i < result.steps->list.count; i++) {
            const FrameworkStep *step = &result.steps->list.items[i];
            double score = score_to_double(step->score);
            HOLDS(fabs(best_printed_step(&bic, pog) - score) < 1e-6, pog);
            HOLDS(fabs(bic_of_pog(&bic, pog) + score_to_double(step->gain) - score) < 1e-6, pog);
            pog = replay(pog, step);
            HOLDS(fabs(bic_of_pog(&bic, pog) - score) < 1e-6, pog);
        }
        HOLDS(pog == bits_of_graph(&result.pog), pog);
        HOLDS(best_printed_step(&bic, pog) < score_to_double(result.score) + 1e-6, pog);
    }
}

/* Every state of six binary variables, weighted by its probability. A variable is more often 1 for
 * each parent that is, by that edge's strength. */
static View exact_table(const double strengths[NODES][NODES]) {
    enum {
        ROWS = 1 << NODES
    };
    char columns[NODES][ROWS + 1] = {{0}};
    uint64_t *weights = TEST_ARRAY(uint64_t, ROWS), total = 0;
    for (unsigned row = 0; row < ROWS; row++) {
        double weight = 20000;
        for (unsigned child = 0; child < NODES; child++) {
            double one = 0.5;
            for (unsigned parent = 0; parent < NODES; parent++)
                one += strengths[parent][child] * (row >> parent & 1 ? 1 : -1);
            weight *= row >> child & 1 ? one : 1 - one;
            columns[child][row] = row >> child & 1 ? '1' : '0';
        }
        total += weights[row] = (uint64_t)round(weight);
    }
    View view =
        FIXTURE_VIEW(columns[0], columns[1], columns[2], columns[3], columns[4], columns[5]);
    view.weights = weights;
    view.total = total;
    return view;
}

/* As in the paper's figures, with A to F for X1 to X6: undirected edges first, then colliders that
 * direct them, and in the end X1 - X6 - X5 is still undirected. */
START_TEST(six_variables_end_with_two_undirected_edges_and_three_dags) {
    enum {
        A,
        B,
        C,
        D,
        E,
        F
    };
    const double strengths[NODES][NODES] = {
        [F][A] = 0.35, [F][E] = 0.33, [A][B] = 0.25, [C][B] = 0.17, [D][C] = 0.15, [E][C] = 0.12};
    View view = exact_table(strengths);
    LearnResult result = learned(algorithm_named("framework"), &view, NULL);
    Graph expected = fixture_graph(NODES, "A-F E-F A>B C>B D>C E>C");
    ck_assert(graph_equal(&result.pog, &expected));
    ck_assert_uint_eq(brute_extensions(bits_of_graph(&result.pog)).count, 3);
    const Node colliders[] = {NODE_NONE, NODE_NONE, NODE_NONE, A, NODE_NONE, D};
    ck_assert_uint_eq(result.steps->list.count, COUNT_OF(colliders));
    for (size_t i = 0; i < COUNT_OF(colliders); i++) {
        const NodeSet *with = &result.steps->list.items[i].collides_with;
        ck_assert_uint_eq(with->count ? with->items[0] : NODE_NONE, colliders[i]);
    }
}

static bool admitted(const Knowledge *knowledge, Bits bits) {
    Graph dag = graph_of_bits(bits, NODES);
    return knowledge_admits(knowledge, &dag);
}

/* The best score that is one addition or removal away from a DAG of the pog. */
static double best_neighbour(Bic *bic, const Knowledge *knowledge, Bits pog) {
    double best = -INFINITY;
    BitsList dags = brute_extensions(pog);
    for (size_t i = 0; i < dags.count; i++)
        for (Node u = 0; u < NODES; u++)
            for (Node v = 0; v < NODES; v++) {
                Bits next = dags.items[i] ^ bits_edge(u, v);
                if (u != v && !(next & bits_edge(v, u)) && brute_acyclic(next) &&
                    admitted(knowledge, next))
                    best = fmax(best, bic_of(bic, next));
            }
    return best;
}

START_TEST(ges_ends_where_no_dag_of_its_class_can_gain_or_lose_an_edge) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        Random random = random_new(seed, 1);
        Graph truth = fixture_random_dag(NODES, 6 + seed % 5, &random);
        Graph start = fixture_random_dag(NODES, 8, &random);
        View view = fixture_sample(&truth, 3, 500, &random);
        const Algorithm *ges = algorithm_named("ges");
        LearnProblem problem = learn_problem(ges, &view, knowledge_from(view.names, "", ""));
        if (seed % 4 == 0)
            problem.knowledge = knowledge_true_of(&start, &random);
        problem.start = seed % 3 ? NULL : &start;
        LearnResult result;
        MUST(learn_run(task, ges, &problem, &result));
        Bic bic = {&view};
        Bits pog = bits_of_graph(&result.pog);
        double score = score_to_double(result.score);
        HOLDS(fabs(bic_of_pog(&bic, pog) - score) < 1e-6, pog);
        HOLDS(best_neighbour(&bic, problem.knowledge, pog) < score + 1e-6, pog);
    }
}

/* A search that has just begun has no stale list and no blocked move. Without effort nothing is
 * challenged, which could make up for a move that was lost. */
START_TEST(a_fresh_search_finds_no_move_that_a_long_one_has_lost) {
    for (uint32_t seed = 0; seed < 1500; seed++) {
        ArenaMark mark = arena_mark(task->arena);
        Random random = random_new(seed, 3);
        uint32_t nodes = 5 + seed % 12;
        Graph truth = fixture_random_dag(nodes, nodes + seed % nodes, &random);
        Graph start = fixture_random_dag(nodes, nodes - 2 + seed % 7, &random);
        View view = fixture_sample(&truth, 3, 300, &random);
        const Algorithm *ges = algorithm_named("ges");
        LearnProblem problem = learn_problem(ges, &view, knowledge_from(view.names, "", ""));
        LearnResult first, again;
        problem.effort = 0;
        problem.start = &start;
        MUST(learn_run(task, ges, &problem, &first));
        problem.start = &first.dag;
        MUST(learn_run(task, ges, &problem, &again));
        ck_assert_msg(again.score == first.score, "seed %u", seed);
        arena_rewind(task->arena, mark);
    }
}

static Status offer_e_to_a(Task *worker, const Stance *stance) {
    (void)worker;
    return stance->node == 0 ? stance_offer(stance, MOVE_ADD, 4, 1) : STATUS_OK;
}

START_TEST(a_blocked_move_returns_when_its_path_breaks_far_away) {
    const double strengths[NODES][NODES] = {[0][4] = 0.3};
    View view = exact_table(strengths);
    Graph whole = fixture_graph(NODES, "A>B F>B B>C C>D D>E");
    Graph broken = fixture_graph(NODES, "A>B F>B B>C D>E");
    LearnProblem problem =
        learn_problem(algorithm_named("ges"), &view, knowledge_from(view.names, "", ""));
    problem.start = &whole;
    ClassSearch search;
    MoveMade made;
    MUST(class_search_init(task, &search, &problem, offer_e_to_a));
    MUST(class_search_step(task, &search, &made));
    ck_assert(made.gain == 0);
    MUST(class_search_go(task, &search, &broken));
    MUST(class_search_step(task, &search, &made));
    ck_assert(graph_adjacent(&search.now.pog, 0, 4));
    class_search_free(&search);
}

/* A is tied to D more strongly than any parent of D is, but only through those parents. */
START_TEST(ges_undoes_an_early_mistake_of_the_framework_algorithm) {
    enum {
        A,
        B,
        C,
        D,
        E,
        F
    };
    const double strengths[NODES][NODES] = {
        [A][B] = 0.3, [A][C] = 0.3, [A][E] = 0.3, [B][D] = 0.15, [C][D] = 0.15, [E][D] = 0.15};
    View view = exact_table(strengths);
    LearnResult kept = learned(algorithm_named("framework"), &view, NULL);
    LearnResult removed = learned(algorithm_named("ges"), &view, NULL);
    Graph expected = fixture_graph(NODES, "A-B A-C A-E B>D C>D E>D");
    ck_assert(graph_equal(&removed.pog, &expected));
    ck_assert(kept.score < removed.score);
}

START_TEST(more_effort_never_lowers_the_score_of_ges_and_sometimes_raises_it) {
    int raised = 0;
    for (uint32_t seed = 0; seed < 10; seed++) {
        Random random = random_new(seed, 2);
        Graph truth = fixture_random_dag(16, 34, &random);
        View view = fixture_sample(&truth, 3, 2000, &random);
        const Algorithm *ges = algorithm_named("ges");
        LearnProblem problem = learn_problem(ges, &view, knowledge_from(view.names, "", ""));
        LearnResult little, much;
        problem.effort = 0.01;
        MUST(learn_run(task, ges, &problem, &little));
        problem.effort = 5;
        MUST(learn_run(task, ges, &problem, &much));
        ck_assert(much.score >= little.score);
        raised += much.score > little.score;
    }
    ck_assert_int_gt(raised, 0);
}

START_TEST(a_class_with_too_many_cliques_is_refused) {
    Random random = random_new(0, 0);
    Graph complete = fixture_graph(20, "");
    View view = fixture_sample(&complete, 2, 50, &random);
    for (Node child = 0; child < 20; child++)
        for (Node parent = 0; parent < child; parent++)
            MUST(graph_set_link(task, &complete, parent, child, LINK_FORWARD));
    const Algorithm *ges = algorithm_named("ges");
    LearnProblem problem = learn_problem(ges, &view, knowledge_from(view.names, "", ""));
    problem.start = &complete;
    MUST_FAIL(learn_run(task, ges, &problem, &(LearnResult){0}), LIMIT, "4096 cliques");
}

START_TEST(moves_past_the_memory_limit_are_refused) {
    Random random = random_new(0, 0);
    Graph apart = fixture_random_dag(300, 0, &random);
    View view = fixture_sample(&apart, 2, 200, &random);
    const Algorithm *ges = algorithm_named("ges");
    LearnProblem problem = learn_problem(ges, &view, knowledge_from(view.names, "", ""));
    Task small = *task;
    small.memory_limit = 2 << 20;
    MUST(learn_run(&small, ges, &problem, &(LearnResult){0}));
    Variable *copies = TEST_ARRAY(Variable, 300);
    for (Node node = 0; node < 300; node++)
        copies[node] = view.variables[0];
    view.variables = copies;
    MUST_FAIL(learn_run(&small, ges, &problem, &(LearnResult){0}), LIMIT, "The moves");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, moves_past_the_memory_limit_are_refused);
    tcase_add_test(tests, a_class_with_too_many_cliques_is_refused);
    tcase_add_test(tests, each_step_is_the_best_that_the_paper_allows);
    tcase_add_test(tests, six_variables_end_with_two_undirected_edges_and_three_dags);
    tcase_add_test(tests, ges_ends_where_no_dag_of_its_class_can_gain_or_lose_an_edge);
    tcase_add_test(tests, a_fresh_search_finds_no_move_that_a_long_one_has_lost);
    tcase_add_test(tests, a_blocked_move_returns_when_its_path_breaks_far_away);
    tcase_add_test(tests, ges_undoes_an_early_mistake_of_the_framework_algorithm);
    tcase_add_test(tests, more_effort_never_lowers_the_score_of_ges_and_sometimes_raises_it);
}
