#include "core/base/interner.h"
#include "core/base/names.h"
#include "core/base/packing.h"
#include "tests/support/harness.h"

START_TEST(arena_aligns_rewinds_and_refuses_overflow) {
    ck_assert_uint_eq((uintptr_t)arena_take(task->arena, 3, 1) % 16, 0);
    ArenaMark mark = arena_mark(task->arena);
    size_t before = task->arena->bytes;
    ck_assert_uint_eq((uintptr_t)arena_take(task->arena, 1 << 22, 1) % 64, 0);
    arena_rewind(task->arena, mark);
    ck_assert_uint_eq(task->arena->bytes, before);
    ck_assert_ptr_null(arena_take(task->arena, SIZE_MAX / 2, 4));
}
END_TEST

START_TEST(a_long_message_is_cut_between_characters) {
    Text text = {0};
    for (int i = 0; i < 600; i++)
        MUST(text_printf(task, &text, "é"));
    error_set(task->error, "x%s", text.items);
    const char *message = task->error->message;
    ck_assert_str_eq(message + strlen(message) - strlen("é..."), "é...");
}
END_TEST

START_TEST(interner_numbers_keys_in_order_of_arrival) {
    Interner interner = {0};
    for (uint32_t i = 0; i < 2000; i++) {
        uint32_t key = i % 1000, number;
        MUST(interner_add(task, &interner, (Bytes){(char *)&key, sizeof key}, &number));
        ck_assert_uint_eq(number, key);
    }
    ck_assert_uint_eq(interner_find(&interner, bytes_of("absent")), INTERNER_ABSENT);
}
END_TEST

START_TEST(names_are_sorted_and_an_unknown_one_lists_the_rest) {
    Names names = names_of((const char *[]){"b", "B", "a", "b"}, 4);
    Node node;
    ck_assert_uint_eq(names_find(names, "b"), 2);
    MUST_FAIL(names_require(task, names, "c", &node), INVALID, "are \"B\", \"a\", \"b\".");
}
END_TEST

static Status add_to_slot(Task *worker, void *context, size_t index) {
    ((size_t *)context)[worker->slot] += index;
    return index >= 5000 && index % 7 == 0 ? FAIL(worker, INVALID, "at %zu.", index) : STATUS_OK;
}

START_TEST(parallel_runs_each_index_once_and_reports_the_lowest_failure) {
    Task threaded = task_with_threads(4);
    size_t sums[4] = {0};
    MUST(task_parallel(&threaded, 5000, add_to_slot, sums));
    ck_assert_uint_eq(sums[0] + sums[1] + sums[2] + sums[3], 5000 * 4999 / 2);
    MUST_FAIL(task_parallel(&threaded, 9000, add_to_slot, sums), INVALID, "at 5005.");
    Control control = {.stop = STATUS_CANCELLED};
    threaded.control = &control;
    MUST_FAIL(task_parallel(&threaded, 10, add_to_slot, sums), CANCELLED, "cancelled");
}
END_TEST

START_TEST(packed_values_have_the_stated_bytes_and_any_cut_is_damage) {
    static const char expected[] = "\xAC\x02\0\0\0\0\0\0\xF8\xBF\x02hi";
    Text out = {0};
    MUST(pack_number(task, &out, 300));
    MUST(pack_double(task, &out, -1.5));
    MUST(pack_text(task, &out, bytes_of("hi")));
    ck_assert(bytes_equal(text_bytes(&out), (Bytes){expected, sizeof expected - 1}));
    for (size_t size = 0; size <= out.count; size++) {
        Unpacker in = {{out.items, size}};
        ck_assert_uint_eq(unpack_number(&in, 301), size >= 2 ? 300 : 0);
        ck_assert_double_eq(unpack_double(&in), size >= 10 ? -1.5 : 0);
        ck_assert(bytes_equal(unpack_text(&in), bytes_of(size == out.count ? "hi" : "")));
        ck_assert(in.damaged == (size < out.count));
    }
    Unpacker in = {text_bytes(&out)};
    ck_assert(unpack_number(&in, 300) == 0 && in.damaged);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, packed_values_have_the_stated_bytes_and_any_cut_is_damage);
    tcase_add_test(tests, arena_aligns_rewinds_and_refuses_overflow);
    tcase_add_test(tests, a_long_message_is_cut_between_characters);
    tcase_add_test(tests, interner_numbers_keys_in_order_of_arrival);
    tcase_add_test(tests, names_are_sorted_and_an_unknown_one_lists_the_rest);
    tcase_add_test(tests, parallel_runs_each_index_once_and_reports_the_lowest_failure);
}
