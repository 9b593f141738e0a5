#include <math.h>
#include <stdio.h>

#include "core/base/random.h"
#include "server/api/json_text.h"
#include "tests/support/harness.h"

static void expect_as_printf(Text *text, double value) {
    char expected[32];
    snprintf(expected, sizeof expected, "%.15g", value);
    text->count = 0;
    if (json_text_number(task, text, value) != STATUS_OK || strcmp(text->items, expected) != 0)
        ck_abort_msg("%s, not %s", text->items, expected);
}

START_TEST(numbers_are_what_printf_gives) {
    Random random = random_new(1, 0);
    Text text = {0};
    for (int i = 0; i < 50000; i++) {
        double share = random_unit(&random);
        expect_as_printf(&text, ldexp(share, 2 - (int)random_below(&random, i % 2 ? 24 : 1080)));
        expect_as_printf(&text, floor(share * 0x1p16) * 0x1p-16); /* half of these end in a tie */
    }
    for (int power = 0; power > -324; power--)
        for (int step = -12; step <= 12; step++) {
            expect_as_printf(&text, pow(10, power) * (1 + step * 0x1p-52));
            expect_as_printf(&text, pow(10, power) * step);
        }
}

START_TEST(repeats_and_counts_are_printed_in_full) {
    Text text = {0};
    MUST(json_text_numbers(task, &text, (double[]){0.25, 0.25, 0, 0, 3e-7, 3e-7, 3e-7, 1}, 8));
    MUST(json_text_count(task, &text, UINT64_MAX));
    ck_assert_str_eq(text.items, "[0.25,0.25,0,0,3e-07,3e-07,3e-07,1]18446744073709551615");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, numbers_are_what_printf_gives);
    tcase_add_test(tests, repeats_and_counts_are_printed_in_full);
}
