#include <math.h>

#include "core/format/label.h"
#include "core/format/network_file.h"
#include "tests/support/harness.h"
#include "tests/support/networks.h"
#include "tests/support/text_sink.h"

#define A_AND_B                                                                                    \
    "network n {\n}\n"                                                                             \
    "variable B {\n  type discrete [ 2 ] { yes, no };\n}\n"                                        \
    "variable A {\n  type discrete [ 2 ] { <5, 5-12 };\n}\n"                                       \
    "probability ( A ) {\n  table 0.25, 0.75;\n}\n"

#define A_B_AND_C                                                                                  \
    A_AND_B "probability ( B ) { table 0.5, 0.5; }\n"                                              \
            "variable C { type discrete [ 2 ] { very high, low }; }\n"

static const struct {
    Status (*read)(Task *, Bytes, Network *);
    Status (*write)(Task *, const Network *, Sink);
} FORMATS[] = {{bif_read, bif_write}, {net_read, net_write}};

static void assert_same(const Network *a, const Network *b) {
    ck_assert_uint_eq(a->names.count, b->names.count);
    for (Node v = 0; v < a->names.count; v++) {
        ck_assert_str_eq(a->names.items[v], b->names.items[v]);
        ck_assert_uint_eq(network_states(a, v), network_states(b, v));
        for (uint32_t state = 0; state < network_states(a, v); state++)
            ck_assert_str_eq(a->variables[v].states[state], b->variables[v].states[state]);
        ck_assert_uint_eq(family_size(a, v), family_size(b, v));
        for (size_t i = 0; i < family_size(a, v); i++)
            ck_assert_uint_eq(family_member(a, v, i), family_member(b, v, i));
        ck_assert_mem_eq(a->tables[v]->probabilities, b->tables[v]->probabilities,
                         network_table_size(a, v) * sizeof(double));
    }
}

static Bytes file_of(int format, const Network *network) {
    Text text = {0};
    MUST(FORMATS[format].write(task, network, sink_to_text(&text)));
    return text_bytes(&text);
}

static Network round_trip(int format, const Network *network) {
    Network read;
    MUST(FORMATS[format].read(task, file_of(format, network), &read));
    assert_same(network, &read);
    return read;
}

START_TEST(every_way_to_write_a_table_gives_the_same_network) {
    static const char *const tables[] = {
        A_B_AND_C "probability ( C | B, A ) { (no, 5-12) 0.4, 0.6; (yes, <5) 0.1, 0.9;"
                  " (yes, 5-12) 0.3, 0.7; (no, <5) 0.2, 0.8; }",
        A_B_AND_C "probability(C|A,B){table .1 .2 .3 .4 .9 .8 .7 6e-1;}",
        A_B_AND_C "/* old */ probability ( \"C\" \"A\" \"B\" ) { // style\r\n"
                  " default 0.4 0.6; property note = \"a;b}\"; (<5 yes) 0.1 0.9; (<5 no) 0.2 0.8;"
                  " (\"5-12\" yes) 0.3 0.7; }",
    };
    Network expected = network_from_bif(tables[0]), read;
    ck_assert_str_eq(expected.variables[2].states[0], "very high");
    ck_assert_mem_eq(expected.tables[2]->probabilities,
                     ((double[]){0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6}), 8 * sizeof(double));
    for (size_t i = 1; i < COUNT_OF(tables); i++) {
        read = network_from_bif(tables[i]);
        assert_same(&expected, &read);
    }
    MUST(net_read(task,
                  bytes_of("\xEF\xBB\xBF% a comment\nclass k { inputs = (); node_size = (80 40);\n"
                           "discrete node C { label = \"a \\\"%;\"; states = (\"very high\" low); }"
                           "node B{states=(\"yes\"\"no\");}node A{states=(\"<5\" \"5-12\");}"
                           "potential (A |) { data = (0.25 0.75); } potential(B){data=(.5 .5);}"
                           "potential (C | B A) { data = (((0.1 0.9) % B=yes\n (0.3 0.7))"
                           " ((0.2 0.8) (0.4 0.6))); experience = ((1 3) (2 4)); } }"),
                  &read));
    assert_same(&expected, &read);
    ck_assert_mem_eq(read.tables[2]->experience, ((double[]){1, 2, 3, 4}), 4 * sizeof(double));
}

START_TEST(bnlearn_may_write_names_of_several_words) {
    Network network = network_from_bif(
        "variable age { type discrete [ 2 ] { a, b }; } probability ( age ) { table 1, 0; }"
        "variable age group { type discrete [ 1 ] { all ages }; }"
        "variable x[1] { type discrete [ 2 ] { [0_5], _5_9] }; }"
        "probability ( age group ) { table 1; } probability ( x[1] | age group, age ) {"
        "(all ages, b) 0.3, 0.7; (all ages, a) 0.1, 0.9; }");
    ck_assert_str_eq(network.names.items[1], "age group");
    ck_assert_str_eq(network.variables[2].states[0], "[0_5]");
    ck_assert_mem_eq(network.tables[2]->probabilities, ((double[]){0.1, 0.9, 0.3, 0.7}),
                     4 * sizeof(double));
}

START_TEST(pyagrum_may_write_bare_intervals) {
    Network network;
    MUST(net_read(task,
                  bytes_of("node D { states = ((0.5;1.5[ [1.5;2[ [2;4) ); }"
                           "potential (D) { data = (1 0 0); }"),
                  &network));
    ck_assert_uint_eq(network_states(&network, 0), 3);
    for (size_t i = 0; i < 3; i++)
        ck_assert_str_eq(network.variables[0].states[i],
                         ((const char *[]){"(0.5;1.5[", "[1.5;2[", "[2;4)"})[i]);
}

START_TEST(a_comment_may_stand_anywhere) {
    Network network = network_from_bif(
        "variable A { type discrete [ 2 ] { a/b c/* one, two */ }; property at http://x/y;\n}"
        "probability ( A ) { table 0.25/* low */, 0.75// high\n; }");
    ck_assert_str_eq(network.variables[0].states[0], "a/b");
    ck_assert_str_eq(network.variables[0].states[1], "c");
    ck_assert_double_eq(network.tables[0]->probabilities[1], 0.75);
}

START_TEST(a_lone_state_may_be_spelt_like_its_stand_in) {
    Network network = network_from_bif(
        "variable A { type discrete [ 1 ] { _unused_ }; } probability ( A ) { table 1; }"
        "variable B { type discrete [ 2 ] { a, b }; } probability ( B | A ) { table 0.3, 0.7; }");
    ck_assert_str_eq(round_trip(_i, &network).variables[0].states[0], "_unused_");
}

START_TEST(hugin_intervals_become_cuts) {
    Network network;
    MUST(net_read(task,
                  bytes_of("node Age { states = (\"\" \"\"); subtype = interval;"
                           " state_values = (0 65 infinity); } potential (Age) { data = (1 0); }"),
                  &network));
    ck_assert_str_eq(network.variables[0].states[1], "65 to infinity");
    ck_assert_double_eq(network.variables[0].cuts[0], 65);
}

START_TEST(rounding_is_scaled_away) {
    Network network = network_from_bif("variable A { type discrete [ 3 ] { a, b, c }; }"
                                       "probability ( A ) { table 0.33, 0.33, 0.33; }");
    ck_assert_double_eq_tol(network.tables[0]->probabilities[0], 1 / 3.0, 1e-15);
}

START_TEST(faults_are_named_with_their_line) {
    static const struct {
        const char *rest, *words;
    } faults[] = {
        {"", "line 11: \"B\" has no table"},
        {"probability ( B | A ) {\n(<5) 0.5, 0.5;\n(5-12) 0.5, 0.49;\n}",
         "line 14: The probabilities of \"B\" given \"A\" = \"5-12\" sum to 0.99,"},
        {"probability ( B | A ) {\n(<5) 0.5, 0.5;\n}", "\"A\" = \"5-12\" are missing"},
        {"probability ( B | A ) {\n(<5) 1, 0;\n(<5) 1, 0;", "line 14: The probabilities"},
        {"probability ( B | A ) {\n(6) 1, 0;", "line 13: \"A\" has no state \"6\". Its states are"},
        {"probability ( B | Z ) {", "line 12: There is no variable \"Z\". The variables are"},
        {"probability ( B | B ) {", "its own parent"},
        {"probability ( B | A, A ) {", "twice"},
        {"probability ( A ) {", "two tables"},
        {"probability ( B ) { table 1.5, -0.5; }", "below 0"},
        {"probability ( B ) { table nan, 1; }", "\"nan\" stands where a number"},
        {"probability ( B ) { table 1; }", "has 1 numbers, and needs 2"},
        {"probability ( B ) {\n table 0.5,", "line 13: The file ends"},
        {"\n/* open", "line 13: A comment is never closed"},
        {"variable A { type discrete [ 1 ] { a }; }", "declared twice"},
        {"variable C { type discrete [ 3 ] { a, b }; }", "3 states, but lists 2"},
        {"variable C { type discrete [ 2 ] { a, a }; }", "\"a\" twice"},
        {"variable C { type continuous; }", "the only type"},
        {"variable \xFF { }", "UTF-8"},
        {"variable C { type discrete [ 2 ] { a, b }; } probability ( B | C ) { default 1, 0; }"
         "probability ( C | B ) { default 1, 0; }",
         "cycle"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Text text = {0};
        Network network;
        MUST(text_printf(task, &text, "%s%s", A_AND_B, faults[i].rest));
        Status status = bif_read(task, text_bytes(&text), &network);
        ck_assert(status == STATUS_INVALID || status == STATUS_MALFORMED);
        ck_assert_msg(strstr(task->error->message, faults[i].words), "%s", task->error->message);
    }
    Network network;
    MUST_FAIL(net_read(task, bytes_of("net {}\ndecision D {}"), &network), INVALID,
              "line 2: This is a decision node");
    MUST_FAIL(bif_read(task, bytes_of("\x1F\x8B\x08"), &network), MALFORMED, "Content-Encoding");
    MUST_FAIL(bif_read(task, bytes_of("<?xml version="), &network), MALFORMED, "XMLBIF");
}

START_TEST(a_small_file_cannot_ask_for_a_huge_table) {
    Text text = {0};
    for (int v = 0; v <= 70; v++)
        MUST(text_printf(task, &text, "variable V%d { type discrete [ 2 ] { a, b }; }", v));
    MUST(text_printf(task, &text, "probability ( V0 |"));
    for (int v = 1; v <= 70; v++)
        MUST(text_printf(task, &text, " V%d", v));
    MUST(text_printf(task, &text, ") { default 1, 0; }"));
    Network network;
    MUST_FAIL(bif_read(task, text_bytes(&text), &network), LIMIT, "70 parents");
}

static const char *odd_text(Random *random, const char *end) {
    static const char *const pieces[] = {
        " ", ",", "\"", "\\", "%",    "//",   "/*",   "\n",    ")",       "}",
        ";", "|", "é",  "血", "🙂", "_",    "x",    "00",    "41",      "1",
        ".", "e", "-",  "=",  "'",    "_x00", "node", "table", "_unused_"};
    Text text = {0};
    for (uint64_t left = random_below(random, 5); left > 0; left--)
        MUST(text_append(task, &text, bytes_of(pieces[random_below(random, COUNT_OF(pieces))])));
    MUST(text_append(task, &text, bytes_of(end)));
    return text.items;
}

START_TEST(any_text_survives_escaping) {
    Random random = random_new(1, 0);
    for (int round = 0; round < 20000; round++) {
        const char *text = odd_text(&random, ""), *label, *read;
        MUST(label_escape(task, text, (LabelStyle)(round % 3), &label));
        MUST(label_unescape(task, bytes_of(label), &read));
        if (strcmp(text, read) != 0 || strcmp(label, LABEL_STAND_IN) == 0)
            ck_abort_msg("\"%s\" came back as \"%s\"", text, read);
    }
}

static Network odd_network(Random *random) {
    static const char *const ends[] = {"p", "q", "r", "s", "t", "u"};
    static const double cuts[] = {-1e-7, 0.1, 2e30};
    Network network = random_network(COUNT_OF(ends), 9, 0.2, random);
    const char **names = TEST_ARRAY(const char *, COUNT_OF(ends));
    Variable *variables = TEST_ARRAY(Variable, COUNT_OF(ends));
    for (Node v = 0; v < COUNT_OF(ends); v++) {
        const char **states = TEST_ARRAY(const char *, 4);
        names[v] = odd_text(random, ends[v]);
        for (size_t state = 0; state < 4; state++)
            states[state] = odd_text(random, state || !v ? ends[state] : ""); /* cuts bar numbers */
        variables[v] = (Variable){network_states(&network, v), states, v ? NULL : cuts};
        network.tables[v]->experience = TEST_ARRAY(double, network.tables[v]->rows);
        for (size_t row = 0; row < network.tables[v]->rows; row++)
            network.tables[v]->experience[row] = 1 + random_unit(random);
    }
    network.names = names_of(names, COUNT_OF(ends));
    network.variables = variables;
    return network;
}

START_TEST(a_round_trip_changes_no_bit) {
    Random random = random_new(2, 0);
    for (int round = 0; round < 150; round++) {
        Network network = odd_network(&random), read = round_trip(_i, &network);
        for (uint32_t i = 0; i + 1 < network_states(&network, 0); i++)
            ck_assert_double_eq(read.variables[0].cuts[i], network.variables[0].cuts[i]);
        for (Node v = 0; FORMATS[_i].read == net_read && v < network.names.count; v++)
            ck_assert_mem_eq(read.tables[v]->experience, network.tables[v]->experience,
                             network.tables[v]->rows * sizeof(double));
    }
}

/* The bytes lie at the very end of their memory, so that a sanitizer sees any read beyond them. */
static Status read_exactly(int format, const char *bytes, size_t size, Network *network) {
    char *copy = memcpy(TEST_ARRAY(char, size), bytes, size);
    return FORMATS[format].read(task, (Bytes){copy, size}, network);
}

START_TEST(a_file_cut_off_anywhere_is_refused) {
    Network network = network_from_bif(A_B_AND_C "probability ( C | A, B ) { default 0.5, 0.5; }");
    Bytes file = file_of(_i, &network);
    for (size_t size = 0; size + 1 < file.size; size++) {
        ck_assert_int_ne(read_exactly(_i, file.data, size, &network), STATUS_OK);
        ck_assert_mem_eq(task->error->message, "line ", 5);
    }
}

START_TEST(a_damaged_file_is_refused_or_is_a_sound_network) {
    static const char bytes[] = "{}()[],;|=\"%/*\\ \n019.-e_x\xFF";
    Random random = random_new(3, 0);
    Network network = odd_network(&random);
    Bytes file = file_of(_i, &network);
    int accepted = 0;
    for (int round = 0; round < 1500; round++) {
        ArenaMark mark = arena_mark(task->arena);
        char *damaged = memcpy(TEST_ARRAY(char, file.size), file.data, file.size);
        damaged[random_below(&random, file.size)] = bytes[random_below(&random, sizeof bytes)];
        if (read_exactly(_i, damaged, file.size, &network) == STATUS_OK) {
            Query query = {evidence_of("??????")};
            ck_assert_double_eq_tol(enumerate(&network, &query, 1, NULL), 1, 1e-9);
            accepted++;
        }
        arena_rewind(task->arena, mark);
    }
    ck_assert(accepted > 0 && accepted < 1000);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_way_to_write_a_table_gives_the_same_network);
    tcase_add_test(tests, bnlearn_may_write_names_of_several_words);
    tcase_add_test(tests, pyagrum_may_write_bare_intervals);
    tcase_add_test(tests, a_comment_may_stand_anywhere);
    tcase_add_loop_test(tests, a_lone_state_may_be_spelt_like_its_stand_in, 0, 2);
    tcase_add_test(tests, hugin_intervals_become_cuts);
    tcase_add_test(tests, rounding_is_scaled_away);
    tcase_add_test(tests, faults_are_named_with_their_line);
    tcase_add_test(tests, a_small_file_cannot_ask_for_a_huge_table);
    tcase_add_test(tests, any_text_survives_escaping);
    tcase_add_loop_test(tests, a_round_trip_changes_no_bit, 0, 2);
    tcase_add_loop_test(tests, a_file_cut_off_anywhere_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_damaged_file_is_refused_or_is_a_sound_network, 0, 2);
}
