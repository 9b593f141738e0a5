#include <math.h>

#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/graph/pog.h"
#include "core/graph/separation.h"
#include "core/learn/pc.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/tables.h"

/* Answers by d-separation in a DAG, but gets a share of the questions wrong, the same each time. */
typedef struct {
    const Graph *dag;
    double lies;
} Oracle;

static Status oracle_judge(Task *worker, void *context, Edge pair, const NodeSet *given,
                           Verdict *verdict) {
    const Oracle *oracle = context;
    NodeSet sorted = {0};
    Random random = random_new(pair.from, pair.to);
    for (size_t i = 0; i < given->count; i++) {
        TRY(node_set_add(worker, &sorted, given->items[i]));
        random.state += random_mix(given->items[i] + 1);
    }
    Separation separation;
    TRY(graph_separation(worker, oracle->dag, &(NodeSet){&pair.from, 1}, &(NodeSet){&pair.to, 1},
                         &sorted, &separation));
    bool independent = separation.separated != (random_unit(&random) < oracle->lies);
    *verdict = (Verdict){.log_p = independent ? 0 : -10 - random_unit(&random)};
    return STATUS_OK;
}

static Status oracle_judge_pairs(Task *worker, void *context, Node x, const Node *ys, size_t count,
                                 Verdict *verdicts) {
    for (size_t i = 0; i < count; i++)
        TRY(oracle_judge(worker, context, (Edge){x, ys[i]}, &(NodeSet){0}, &verdicts[i]));
    return STATUS_OK;
}

static LearnResult ask(Oracle oracle, const Knowledge *knowledge, uint64_t most_sets) {
    PcProblem problem = {{oracle_judge_pairs, oracle_judge, NULL, &oracle}, knowledge, log(0.01),
                         TEST_ARRAY(uint32_t, oracle.dag->names.count),     INFINITY,  most_sets};
    LearnResult result = {0};
    MUST(pc_search(task, &problem, &result));
    return result;
}

enum {
    UNBOUNDED = 1 << 30
};

START_TEST(an_oracle_gives_every_class_on_five_nodes) {
    BitsList dags = brute_dags(5);
    ck_assert_uint_eq(dags.count, 29281);
    const Knowledge *none = knowledge_from(fixture_names(5), "", "");
    for (size_t i = 0; i < dags.count; i++) {
        ArenaMark mark = arena_mark(task->arena);
        Graph dag = graph_of_bits(dags.items[i], 5);
        LearnResult result = ask((Oracle){&dag}, none, 128);
        Bits found = bits_of_graph(&result.dag);
        HOLDS(brute_acyclic(found) && brute_equivalent(found, dags.items[i]), dags.items[i]);
        HOLDS(result.pc->conflicts.count == 0 && result.pc->cut_short == 0, dags.items[i]);
        arena_rewind(task->arena, mark);
    }
}

static void expect_true_separations(const Graph *dag, const PcDetails *details) {
    for (size_t i = 0; i < details->separations.count; i++) {
        const SeparatingSet *set = &details->separations.items[i];
        Verdict verdict = {-1};
        if (oracle_judge(task, &(Oracle){dag}, set->pair, &set->given, &verdict) ||
            verdict.log_p != 0 || (i > 0 && edge_compare(&set[-1].pair, &set->pair) >= 0))
            ck_abort_msg("set %zu is false or out of order", i);
    }
}

START_TEST(an_oracle_and_true_knowledge_give_larger_classes) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        Random random = random_new(seed, 0);
        Graph dag = fixture_random_dag(18, 26, &random), expected, pog;
        const Knowledge *knowledge =
            seed % 2 ? knowledge_true_of(&dag, &random) : knowledge_from(dag.names, "", "");
        LearnResult result = ask((Oracle){&dag}, knowledge, UNBOUNDED);
        MUST(knowledge_pog(task, knowledge, &dag, &expected));
        MUST(knowledge_pog(task, knowledge, &result.dag, &pog));
        ck_assert(graph_equal(&pog, &expected));
        ck_assert_uint_eq(result.pc->conflicts.count, 0);
        expect_true_separations(&dag, result.pc);
    }
}

START_TEST(a_pair_that_is_cut_short_keeps_its_edge_and_is_counted) {
    Graph dag = fixture_graph(7, "A>C A>D A>E A>F C>B D>B E>B F>B A>G G>B");
    const Knowledge *none = knowledge_from(dag.names, "", "");
    LearnResult hasty = ask((Oracle){&dag}, none, 1), thorough = ask((Oracle){&dag}, none, 128);
    ck_assert_uint_gt(hasty.pc->cut_short, 0);
    ck_assert_uint_eq(thorough.pc->cut_short, 0);
    ck_assert(brute_equivalent(bits_of_graph(&thorough.dag), bits_of_graph(&dag)));
    Bits kept = bits_of_graph(&hasty.dag);
    ck_assert_uint_eq(bits_of_graph(&dag) & ~(kept | bits_reversed(kept)), 0);
}

static bool has_conflict(const PcDetails *details, ConflictKind kind, Edge pair, Node middle) {
    for (size_t i = 0; i < details->conflicts.count; i++) {
        const Conflict *conflict = &details->conflicts.items[i];
        if (conflict->kind == kind && conflict->middle == middle &&
            edge_compare(&conflict->pair, &pair) == 0)
            return true;
    }
    return false;
}

/* Wherever the DAG and a separating set disagree on a collider, a conflict says so. */
static size_t count_reported_disagreements(const LearnResult *result) {
    const Graph *dag = &result->dag;
    size_t count = 0;
    for (size_t i = 0; i < result->pc->separations.count; i++) {
        const SeparatingSet *set = &result->pc->separations.items[i];
        for (Node middle = 0; middle < dag->names.count; middle++) {
            Link a = graph_link(dag, set->pair.from, middle);
            Link b = graph_link(dag, set->pair.to, middle);
            bool held = a == LINK_FORWARD && b == LINK_FORWARD;
            if (a == LINK_ABSENT || b == LINK_ABSENT || held != node_set_has(&set->given, middle))
                continue;
            ck_assert(has_conflict(result->pc,
                                   held ? CONFLICT_COLLIDER_ADDED : CONFLICT_COLLIDER_DROPPED,
                                   set->pair, middle));
            count++;
        }
    }
    return count;
}

START_TEST(contradictory_verdicts_and_false_knowledge_still_give_a_dag) {
    size_t disagreements = 0;
    for (uint32_t seed = 0; seed < 300; seed++) {
        Random random = random_new(seed, 1);
        Graph dag = fixture_random_dag(10, 16, &random), other = fixture_random_dag(10, 6, &random);
        const Knowledge *knowledge =
            seed % 2 ? knowledge_true_of(&other, &random) : knowledge_from(dag.names, "", "");
        LearnResult result = ask((Oracle){&dag, 0.05}, knowledge, 128);
        MUST(graph_require_dag(task, &result.dag));
        ck_assert(knowledge_admits(knowledge, &result.dag));
        disagreements += count_reported_disagreements(&result);
    }
    ck_assert_uint_gt(disagreements, 100);
}

START_TEST(a_cycle_that_knowledge_forces_loses_an_edge) {
    Graph dag = fixture_graph(3, "A>B B>C A>C");
    LearnResult result = ask((Oracle){&dag}, knowledge_from(dag.names, "A>B B>C", "A>C"), 128);
    Graph expected = fixture_graph(3, "A>B B>C");
    ck_assert(graph_equal(&result.dag, &expected));
    ck_assert(has_conflict(result.pc, CONFLICT_EDGE_DROPPED, (Edge){0, 2}, NODE_NONE));
}

START_TEST(few_rows_never_give_a_cycle) {
    Random random = random_new(3, 0);
    Graph truth = fixture_random_dag(37, 46, &random), dag;
    for (int sample = 0; sample < 200; sample++) {
        ArenaMark mark = arena_mark(task->arena);
        View view = fixture_sample(&truth, 4, 100, &random);
        LearnResult result = learned(algorithm_named("pc"), &view, NULL);
        MUST(graph_require_dag(task, &result.dag));
        MUST(pog_extend(task, &result.pog, &dag));
        arena_rewind(task->arena, mark);
    }
}

static TestOutcome naive_test(const View *view, IndependenceTest test, const SeparatingSet *set) {
    Node nodes[16];
    size_t count = set->given.count;
    for (size_t i = 0; i < count; i++)
        nodes[i] = set->given.items[i];
    nodes[count] = set->pair.from;
    nodes[count + 1] = set->pair.to;
    CellTable cells;
    MUST(cell_table_init(task, &cells, 0, 1));
    Contingency table = {
        (size_t)table_size(view, nodes, count), view->variables[set->pair.from].state_count,
        view->variables[set->pair.to].state_count, naive_table(view, nodes, count + 2, NULL)};
    return independence_test(test, &cells, &table);
}

START_TEST(each_set_is_tested_on_the_rows_that_hold_its_variables) {
    for (uint32_t seed = 0; seed < 8; seed++) {
        Random random = random_new(seed, 2);
        Graph truth = fixture_random_dag(10, 18, &random);
        View view = fixture_sample(&truth, 4, seed < 6 ? 3000 : 40000, &random);
        view = seed % 3 ? view : view_with_weights(&view, 4, &random);
        view = seed % 2 ? view : fixture_blank(&view, 0.1, &random);
        const Algorithm *pc = algorithm_named("pc");
        LearnProblem problem = learn_problem(pc, &view, knowledge_from(view.names, "", ""));
        problem.test = seed % 4 < 2 ? TEST_G2 : TEST_CHI2;
        LearnResult result;
        MUST(learn_structure(task, pc, &problem, &result));
        ck_assert_str_eq(result.used.method, seed % 2 ? "complete" : "test_wise_deletion");
        ck_assert_uint_gt(result.pc->separations.count, 5);
        for (size_t i = 0; i < result.pc->separations.count; i++) {
            const SeparatingSet *set = &result.pc->separations.items[i];
            TestOutcome outcome = naive_test(&view, problem.test, set);
            ck_assert(outcome.log_p == set->log_p && set->log_p > log(0.01));
            ck_assert_uint_ge(outcome.rows, result.used.rows);
        }
    }
}

START_TEST(copies_of_a_variable_are_not_cut_off) {
    const char *a = "0000000000000000000000000000001111111111111111111111111111111";
    const char *d = "0000000000000000000000000001110001111111111111111111111111111";
    View view = FIXTURE_VIEW(a, a, a, d);
    LearnResult result = learned(algorithm_named("pc"), &view, NULL);
    EdgeList edges;
    MUST(graph_directed_edges(task, &result.dag, &edges));
    ck_assert_uint_eq(edges.count, 3);
    for (Node node = 0; node < 4; node++)
        ck_assert_uint_gt(result.dag.parents[node].count + result.dag.children[node].count, 0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_oracle_gives_every_class_on_five_nodes);
    tcase_add_test(tests, an_oracle_and_true_knowledge_give_larger_classes);
    tcase_add_test(tests, a_pair_that_is_cut_short_keeps_its_edge_and_is_counted);
    tcase_add_test(tests, contradictory_verdicts_and_false_knowledge_still_give_a_dag);
    tcase_add_test(tests, a_cycle_that_knowledge_forces_loses_an_edge);
    tcase_add_test(tests, few_rows_never_give_a_cycle);
    tcase_add_test(tests, each_set_is_tested_on_the_rows_that_hold_its_variables);
    tcase_add_test(tests, copies_of_a_variable_are_not_cut_off);
}
