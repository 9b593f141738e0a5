/* The schemas list the scores and algorithms for clients, and the tables list them for the code. */
#include <jansson.h>

#include "core/learn/learn.h"
#include "tests/support/harness.h"

/* `path` leads from the schema's definitions to an enum, and ends with NULL. */
static void expect_enum(const char *file, const char *const *path, json_t *names) {
    json_t *schema = json_load_file(file, 0, NULL);
    const json_t *node = json_object_get(schema, "$defs");
    for (; *path; path++)
        node = json_object_get(node, *path);
    ck_assert_msg(json_equal(json_object_get(node, "enum"), names), "The enum in %s must be %s.",
                  file, json_dumps(names, 0));
    json_decref(schema);
    json_decref(names);
}

START_TEST(the_schema_lists_the_scores_of_the_table) {
    json_t *names = json_array();
    for (const ScoreRule *const *rule = score_rules; *rule; rule++)
        json_array_append_new(names, json_string((*rule)->name));
    expect_enum(SCHEMAS "/graphs.json", (const char *[]){"score_name", NULL}, names);
}

START_TEST(the_schema_lists_the_algorithms_of_the_table) {
    json_t *names = json_array();
    for (const Algorithm *algorithm = learn_algorithms; algorithm->name; algorithm++)
        json_array_append_new(names, json_string(algorithm->name));
    expect_enum(SCHEMAS "/learn.json", (const char *[]){"request", "properties", "algorithm", NULL},
                names);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_schema_lists_the_scores_of_the_table);
    tcase_add_test(tests, the_schema_lists_the_algorithms_of_the_table);
}
