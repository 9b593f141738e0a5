#include "core/score/memo.h"
#include "tests/support/harness.h"

enum {
    BOUND = 1 << 20,
    VALUE_WORDS = 100,
    KEYS = 20000,
};

static Bytes key_of(const size_t *number) {
    return (Bytes){(const char *)number, sizeof *number};
}

/* Each key is put twice, by whichever threads come to it. */
static Status put_and_get(Task *worker, void *memo, size_t index) {
    size_t number = index / 2;
    size_t value[VALUE_WORDS] = {[0] = number, [VALUE_WORDS - 1] = ~number};
    TRY(memo_put(worker, memo, key_of(&number), (Bytes){(const char *)value, sizeof value}));
    const void *kept;
    TRY(memo_get(worker, memo, key_of(&number), &kept));
    if (kept && memcmp(kept, value, sizeof value) != 0)
        return FAIL(worker, INTERNAL, "Key %zu gave another's value.", number);
    return STATUS_OK;
}

START_TEST(a_full_memo_forgets_and_never_errs) {
    Memo memo;
    memo_init(&memo, BOUND);
    Task threaded = task_with_threads(3);
    MUST(task_parallel(&threaded, (size_t)2 * KEYS, put_and_get, &memo));
    ck_assert_uint_le(memo.arena.bytes, (size_t)2 * BOUND);
    const void *kept;
    MUST(memo_get(task, &memo, key_of(&(size_t){KEYS / 2}), &kept));
    ck_assert_ptr_null(kept);
    MUST(memo_put(task, &memo, bytes_of("key"), bytes_of("value")));
    MUST(memo_get(task, &memo, bytes_of("key"), &kept));
    ck_assert_mem_eq(kept, "value", 5);
    memo_free(&memo);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_full_memo_forgets_and_never_errs);
}
