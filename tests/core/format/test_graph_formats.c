#include "core/format/dot.h"
#include "core/format/edge_csv.h"
#include "core/format/model_string.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

typedef Status Reader(Task *task, Bytes text, Graph *graph);
typedef Status Writer(Task *task, const Graph *graph, Text *text);

static const char *const pieces[] = {"a", " ", ",", ";",  "\"", "'",  "=",  "-",  "1",  "[",  "]",
                                     "|", ":", "%", "5B", "25", "\\", "\n", "\t", "\r", "痛", "NA"};

static Names odd_names(Random *random) {
    const char **strings = TEST_ARRAY(const char *, 8);
    for (size_t i = 0; i < 8; i++) {
        Text name = {0};
        for (uint64_t left = 1 + random_below(random, 4); left; left--)
            MUST(
                text_append(task, &name, bytes_of(pieces[random_below(random, COUNT_OF(pieces))])));
        strings[i] = name.items;
    }
    return names_of(strings, 8);
}

static void check_round_trip(const Graph *graph, Writer *write, Reader *read) {
    Text text = {0};
    Graph back;
    MUST(write(task, graph, &text));
    MUST(read(task, text_bytes(&text), &back));
    ck_assert_msg(back.names.count == graph->names.count, "%s", text.items);
    for (Node v = 0; v < back.names.count; v++)
        ck_assert_str_eq(back.names.items[v], graph->names.items[v]);
    ck_assert(graph_equal(&back, graph));
}

START_TEST(odd_names_survive_a_round_trip) {
    Random random = random_new(1, 0);
    for (uint32_t trial = 0; trial < 400; trial++) {
        Names names = odd_names(&random);
        Graph graph = fixture_random_dag(names.count, trial % 10, &random);
        graph.names = names;
        check_round_trip(&graph, model_string_write, model_string_read);
        MUST(graph_set_link(task, &graph, 0, 1, LINK_UNDIRECTED));
        check_round_trip(&graph, edge_csv_write, edge_csv_read);
    }
}

START_TEST(faults_name_their_place) {
    static const struct {
        Reader *read;
        const char *text, *words;
    } cases[] = {
        {model_string_read, "[A][B|A", "ends before byte 8, where a ]"},
        {model_string_read, "[A]B]", "byte 4, where a ["},
        {model_string_read, "[A][B|]", "byte 7, where a name"},
        {model_string_read, "[A][B:A]", "byte 6"},
        {model_string_read, "[A][A]", "\"A\" twice"},
        {model_string_read, "[B|A]", "\"A\" as a parent only"},
        {model_string_read, "[A|A]", "self-loop"},
        {model_string_read, "[A|B][B|A]", "cycle"},
        {edge_csv_read, "A,B\nB,C\n", "from and to"},
        {edge_csv_read, "from,to,strength\nA,B,1\n", "strength"},
        {edge_csv_read, "from,to\nA,B\nA,B,C\n", "ine 3"},
        {edge_csv_read, "from,to\n,B\n", "ine 2"},
        {edge_csv_read, "from,to\nA,A\n", "self-loop"},
        {edge_csv_read, "", "from and to"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Graph graph;
        Status status = cases[i].read(task, bytes_of(cases[i].text), &graph);
        ck_assert_msg(status == STATUS_INVALID && strstr(task->error->message, cases[i].words),
                      "%s: %s", cases[i].text, task->error->message);
    }
}

START_TEST(dot_shows_every_node_and_both_kinds_of_edge) {
    Graph square = fixture_graph(6, "A-B B-C C-D A-D E>A");
    Text text = {0};
    MUST(dot_write(task, &square, &text));
    ck_assert_ptr_nonnull(strstr(text.items, "\"F\" [id=\"node-5\"]"));
    ck_assert_ptr_nonnull(strstr(text.items, "\"E\" -> \"A\" [id=\"edge-0-4\", class=directed]"));
    ck_assert_ptr_nonnull(strstr(text.items, "\"edge-0-3\", class=undirected, dir=none"));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, odd_names_survive_a_round_trip);
    tcase_add_test(tests, faults_name_their_place);
    tcase_add_test(tests, dot_shows_every_node_and_both_kinds_of_edge);
}
