/* Each test file is a program of its own. It defines add_tests, and uses `task` freely. */
#pragma once

#include <check.h>

#include "core/base/task.h"

void add_tests(TCase *tests);

/* Fresh for each test: one thread, and an arena that is freed afterwards. */
extern Task *const task;

/* The same task with a team of `threads`, which lasts until the next call or the test's end. */
Task task_with_threads(unsigned threads);

#define MUST(call) expect_status(call, STATUS_OK, "", __FILE__, __LINE__)

/* The call must fail with this status, and its message must contain `words`. */
#define MUST_FAIL(call, status, words)                                                             \
    expect_status(call, STATUS_##status, words, __FILE__, __LINE__)

void expect_status(Status actual, Status expected, const char *words, const char *file, int line);

/* `count` cleared items that last for the test. */
#define TEST_ARRAY(Type, count) ((Type *)test_memory(count, sizeof(Type)))
void *test_memory(size_t count, size_t size) __attribute__((returns_nonnull));
