#include <math.h>

#include "core/decide/candidates.h"
#include "core/graph/edges.h"
#include "tests/support/brute_graphs.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

static CandidateBuilder *begin(Names nodes) {
    CandidateBuilder *builder;
    MUST(candidates_begin(task, nodes, &builder));
    return builder;
}

static CandidateSet finish(const CandidateBuilder *builder) {
    CandidateSet set;
    MUST(candidates_finish(task, builder, task->arena, &set));
    return set;
}

static Status add(CandidateBuilder *builder, const char *edges, const char *name, double weight) {
    Graph dag = fixture_graph(4, edges);
    return candidates_add(task, builder, &dag, name, weight);
}

static CandidateSet set_of(BitsList dags, uint32_t node_count) {
    CandidateBuilder *builder = begin(fixture_names(node_count));
    for (size_t i = 0; i < dags.count; i++) {
        Graph dag = graph_of_bits(dags.items[i], node_count);
        MUST(candidates_add(task, builder, &dag, NULL, 1 + (double)i));
    }
    return finish(builder);
}

static Link link_of(Bits dag, Node u, Node v) {
    return dag & bits_edge(u, v) ? LINK_FORWARD : dag & bits_edge(v, u) ? LINK_BACKWARD : 0;
}

static void check_pairs(const CandidateSet *set, BitsList dags) {
    uint32_t next = 0;
    for (Node u = 0; u < set->nodes.count; u++)
        for (Node v = u + 1; v < set->nodes.count; v++) {
            uint32_t pair = candidates_find_pair(set, v, u);
            bool disputed = false;
            for (uint32_t c = 0; c < set->count; c++) {
                Link link = link_of(dags.items[c], u, v);
                disputed |= link != link_of(dags.items[0], u, v);
                HOLDS(candidate_link(set, c, u, v) == link, dags.items[c]);
                HOLDS(pair == UINT32_MAX || set->links[pair * set->count + c] == link, pair);
            }
            HOLDS(pair == (disputed ? next++ : UINT32_MAX), bits_edge(u, v));
        }
    ck_assert_uint_eq(set->pair_count, next);
}

static void check_set(const CandidateSet *set, BitsList dags) {
    ck_assert_uint_eq(set->count, dags.count);
    check_pairs(set, dags);
    for (uint32_t c = 0; c < set->count; c++) {
        Graph dag, expected = graph_of_bits(dags.items[c], set->nodes.count);
        MUST(candidate_graph(task, set, c, &dag));
        HOLDS(graph_equal(&dag, &expected), dags.items[c]);
        HOLDS(fabs(set->priors[c] - 2.0 * (c + 1) / set->count / (set->count + 1)) < 1e-15, c);
        const CandidateClass *class = &set->classes[set->class_of[c]];
        HOLDS(class->first <= c && brute_equivalent(dags.items[c], dags.items[class->first]), c);
    }
}

static CandidateSet reloaded(const CandidateSet *set) {
    Text packed = {0};
    CandidateSet copy;
    MUST(candidates_pack(task, set, &packed));
    MUST(candidates_unpack(task, text_bytes(&packed), &copy));
    ck_assert_mem_eq(copy.priors, set->priors, set->count * sizeof *set->priors);
    ck_assert_str_eq(copy.names[set->count - 1], set->names[set->count - 1]);
    return copy;
}

START_TEST(every_dag_on_four_nodes) {
    BitsList dags = brute_dags(4);
    CandidateSet set = set_of(dags, 4), copy = reloaded(&set);
    ck_assert_uint_eq(set.class_count, 185);
    ck_assert_uint_eq(set.families[2].count, 8);
    check_set(&set, dags);
    check_set(&copy, dags);
    ck_assert_uint_eq(copy.classes[184].members, set.classes[184].members);
}

START_TEST(a_few_near_rivals) {
    BitsList all = brute_dags(4);
    for (size_t first = 0; first + 4 <= all.count; first += 7) {
        BitsList dags = {all.items + first, 1 + first % 4};
        CandidateSet set = set_of(dags, 4);
        check_set(&set, dags);
    }
}

START_TEST(a_name_comes_from_the_edges_alone) {
    const char *more[] = {"0", "A", "AB", "B", "C", "D"};
    Graph dag = fixture_graph(4, "A>B C>B"), moved;
    MUST(graph_rename(task, &dag, (Names){more, 6}, &moved));
    CandidateBuilder *small = begin(dag.names), *large = begin(moved.names);
    MUST(add(small, "B>A", NULL, 1));
    MUST(candidates_add(task, small, &dag, NULL, 1));
    MUST(candidates_add(task, large, &moved, NULL, 5));
    ck_assert_str_eq(finish(small).names[1], finish(large).names[0]);
}

START_TEST(faults) {
    CandidateSet set;
    CandidateBuilder *builder = begin(fixture_names(4));
    MUST_FAIL(candidates_finish(task, builder, task->arena, &set), INVALID, "no candidates");
    MUST(add(builder, "A>B", "mine", 0));
    MUST_FAIL(candidates_finish(task, builder, task->arena, &set), INVALID, "Every prior is 0");
    MUST_FAIL(add(builder, "A>B", NULL, 1), INVALID, "same DAG as candidates[0], \"mine\"");
    MUST_FAIL(add(builder, "A>B B>C C>A", NULL, 1), INVALID, "cycle");
    MUST_FAIL(add(builder, "A-B", NULL, 1), INVALID, "undirected");
    MUST_FAIL(add(builder, "B>A", NULL, -1), INVALID, "prior");
    MUST_FAIL(add(builder, "B>A", "mine", 1), INVALID, "also that of candidates[0]");
    MUST_FAIL(candidates_begin(task, fixture_names(2001), &builder), LIMIT, "2000");
}

START_TEST(huge_weights_do_not_overflow) {
    CandidateBuilder *builder = begin(fixture_names(4));
    MUST(add(builder, "A>B", NULL, 1.5e308));
    MUST(add(builder, "B>A", NULL, 1.5e308));
    ck_assert_double_eq(finish(builder).priors[1], 0.5);
}

START_TEST(a_class_is_whole_or_a_marked_sample) {
    Graph small = fixture_graph(8, "A-B B-C"), large = graph_of_bits(~0x8040201008040201U, 8);
    Random random = random_new(1, 0);
    CandidateBuilder *builder = begin(small.names);
    MUST_FAIL(candidates_add_pog(task, builder, &large, 1), LIMIT, "40320 DAGs");
    MUST(candidates_add_sample(task, builder, &small, 1, 3, &random));
    MUST(candidates_add_sample(task, builder, &large, 1, 500, &random));
    CandidateSet built = finish(builder), set = reloaded(&built);
    ck_assert_uint_eq(set.count, 503);
    ck_assert_uint_eq(set.class_count, 2);
    ck_assert(set.sampled && !set.classes[0].sampled && set.classes[1].sampled);
    ck_assert_uint_eq(set.classes[1].first, 3);
    ck_assert_uint_eq(set.classes[1].open.count, 28);
    ck_assert_str_eq(set.classes[1].size, "40320");
}

START_TEST(damaged_bytes_are_refused_or_stay_in_bounds) {
    BitsList dags = brute_dags(3);
    CandidateSet set = set_of(dags, 3), copy;
    Text packed = {0};
    MUST(candidates_pack(task, &set, &packed));
    for (size_t at = 0; at < packed.count; at++) {
        ArenaMark mark = arena_mark(task->arena);
        MUST_FAIL(candidates_unpack(task, (Bytes){packed.items, at}, &copy), STORAGE, "damaged");
        packed.items[at] ^= 0x42;
        Status status = candidates_unpack(task, text_bytes(&packed), &copy);
        HOLDS(status == STATUS_STORAGE || (status == STATUS_OK && copy.count == 25), at);
        packed.items[at] ^= 0x42;
        arena_rewind(task->arena, mark);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_dag_on_four_nodes);
    tcase_add_test(tests, a_few_near_rivals);
    tcase_add_test(tests, a_name_comes_from_the_edges_alone);
    tcase_add_test(tests, faults);
    tcase_add_test(tests, huge_weights_do_not_overflow);
    tcase_add_test(tests, a_class_is_whole_or_a_marked_sample);
    tcase_add_test(tests, damaged_bytes_are_refused_or_stay_in_bounds);
}
