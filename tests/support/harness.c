#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/team.h"

static Arena arena;
static Error error;
static Team *team;
static Task the_task = {.arena = &arena, .error = &error};
Task *const task = &the_task;

Task task_with_threads(unsigned threads) {
    team_free(team);
    team = team_new(threads, NULL);
    ck_assert_ptr_nonnull(team);
    Task threaded = *task;
    threaded.team = team;
    return threaded;
}

/* Silent on success: each passing ck_assert writes to a file, which slows exhaustive tests. */
void expect_status(Status actual, Status expected, const char *words, const char *file, int line) {
    if (actual != expected || !strstr(error.message, words))
        ck_abort_msg("%s:%d: expected %s \"%s\", got %s \"%s\"", file, line, status_name(expected),
                     words, status_name(actual), actual == STATUS_OK ? "" : error.message);
}

void *test_memory(size_t count, size_t size) {
    void *memory = arena_take_zeroed(&arena, count, size);
    if (!memory)
        abort();
    return memory;
}

static void clean_up(void) {
    team_free(team);
    team = NULL;
    arena_free(&arena);
    the_task = (Task){.arena = &arena, .error = &error};
}

int main(int argc, char **argv) {
    (void)argc;
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    add_tests(tests);
    Suite *suite = suite_create(basename(argv[0]));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
