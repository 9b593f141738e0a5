#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "core/table/bins.h"
#include "core/table/hints.h"
#include "core/table/number.h"
#include "core/table/spelling.h"
#include "core/table/state.h"
#include "tests/support/harness.h"

START_TEST(spellings_of_a_number_share_one_text) {
    static const char *const cases[][2] = {
        {"1", "1"},        {"1.0", "1"},           {"+1.", "1"},
        {"10e-1", "1"},    {"1E+05", "100000"},    {"-0.0", "0"},
        {".50", "0.5"},    {"\u22123.10", "-3.1"}, {"0.00120", "0.0012"},
        {"1e30", "1e+30"}, {"25e-31", "2.5e-30"},  {"9007199254740993", "9007199254740993"},
    };
    Number number;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(number_parse(bytes_of(cases[i][0]), &number));
        ck_assert_str_eq(number.text, cases[i][1]);
    }
    static const char *const others[] = {"",    "-",   ".",   "007", "1e",    "1e999", "0x10",
                                         "inf", "nan", "1,5", "1 ",  "1.2.3", "e5",    "--1"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ck_assert_msg(!number_parse(bytes_of(others[i]), &number), "%s", others[i]);
}
END_TEST

START_TEST(numbers_have_the_value_that_libc_gives) {
    Random random = random_new(1, 0);
    for (int trial = 0; trial < 20000; trial++) {
        char text[64];
        double value =
            (random_unit(&random) - 0.5) * pow(10, (double)random_below(&random, 60) - 30);
        int digits = (int)random_below(&random, 20);
        snprintf(text, sizeof text, trial % 2 && fabs(value) < 1e18 ? "%.*f" : "%.*g", digits,
                 value);
        Number number;
        double read;
        if (!number_read(bytes_of(text), &read) || read != strtod(text, NULL) ||
            !number_parse(bytes_of(text), &number) || number.value != strtod(text, NULL) ||
            strtod(number_of(value).text, NULL) != value)
            ck_abort_msg("%s", text);
    }
}
END_TEST

START_TEST(a_double_is_spelt_as_by_the_fewest_of_printfs_digits) {
    Random random = random_new(2, 0);
    for (int i = 0; i < 30000; i++) {
        int power = (int)random_below(&random, 90) - 45;
        double values[] = {ldexp(random_unit(&random) - 0.5, power), ldexp(1, power),
                           (double)random_below(&random, 100000) / 1000,
                           pow(10, power / 3.0) * (1 + (i % 7 - 3) * 0x1p-52)};
        char text[32] = "x";
        Number expected;
        for (int digits = 15; digits == 15 || strtod(text, NULL) != values[i % 4]; digits++)
            snprintf(text, sizeof text, "%.*g", digits, values[i % 4]);
        if (!number_parse(bytes_of(text), &expected) ||
            strcmp(number_of(values[i % 4]).text, expected.text) != 0)
            ck_abort_msg("%s, not %s", number_of(values[i % 4]).text, text);
    }
}
END_TEST

START_TEST(words_are_told_from_codes) {
    static const char *const words[] = {"Yes",    "yES", "no",       "NO",
                                        "Type 2", "ÉTÉ", "McDonald", "Да"};
    static const char *const codes[] = {"A", "aa", "Aa", "AAA", "AaBb", "aabb", "mM", "T1a", "5"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ck_assert_msg(spelling_is_word(bytes_of(words[i])), "%s", words[i]);
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        ck_assert_msg(!spelling_is_word(bytes_of(codes[i])), "%s", codes[i]);
}
END_TEST

START_TEST(names_and_dates_are_recognised) {
    static const char *const identifiers[] = {"id", "PatientID", "patient_id", "subjectId2", "MRN"};
    static const char *const others[] = {"lipid", "COVID", "Android", "größe", "", "12"};
    static const char *const dates[] = {"2024-01-31T08:00:00Z", "31.01.2024",    "1/31/24",
                                        "31 Jan 2024",          "March 3, 2024", "08:15:00"};
    static const char *const values[] = {"1-2", "10-20-30x", "1/2/3", "1.2.3", "Mayor", "120/80"};
    for (size_t i = 0; i < COUNT_OF(identifiers); i++)
        ck_assert_msg(hint_of_name(identifiers[i]) == HINT_IDENTIFIER, "%s", identifiers[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        ck_assert_msg(hint_of_name(others[i]) == HINT_NONE, "%s", others[i]);
        ck_assert_msg(hint_is_date(bytes_of(dates[i])), "%s", dates[i]);
        ck_assert_msg(!hint_is_date(bytes_of(values[i])), "%s", values[i]);
    }
}
END_TEST

START_TEST(quantities_are_told_from_codes) {
    static const char *const quantities[] = {"$1,200.50", "-€3", "71 kg", "71kg", "5%", "37.5°C"};
    static const char *const others[] = {"12A", "3b", "12 Main St", "P0001", "18-24", "$"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        ck_assert_msg(hint_is_quantity(bytes_of(quantities[i])), "%s", quantities[i]);
        ck_assert_msg(!hint_is_quantity(bytes_of(others[i])), "%s", others[i]);
    }
}
END_TEST

static uint32_t state_of(const Variable *variable, const char *text) {
    uint32_t state;
    MUST(variable_find_state(task, variable, "V", bytes_of(text), &state));
    return state;
}

START_TEST(a_state_is_found_from_raw_text) {
    Variable labels = {5, (const char *[]){"2", "1", "Caf\u00e9", "aa", "AA"}};
    ck_assert_uint_eq(state_of(&labels, "1.0"), 1);
    ck_assert_uint_eq(state_of(&labels, " CAFE\u0301\u00a0"), 2);
    ck_assert_uint_eq(state_of(&labels, "AA"), 4);
    MUST_FAIL(variable_find_state(task, &labels, "V", bytes_of("Aa"), &(uint32_t){0}), INVALID,
              "\"aa\", \"AA\"");
    Variable binned = {3, (const char *[]){"low", "mid", "high"}, (double[]){10, 20}};
    ck_assert_uint_eq(state_of(&binned, "9.99"), 0);
    ck_assert_uint_eq(state_of(&binned, "10"), 1);
    ck_assert_uint_eq(state_of(&binned, "2e1"), 2);
    ck_assert_uint_eq(state_of(&binned, "MID"), 1);
}
END_TEST

START_TEST(cuts_are_round) {
    Point points[1000];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = (Point){0.0137 + (double)i * 0.00799, 1};
    Cuts cuts;
    Words labels;
    MUST(bins_choose(task, points, COUNT_OF(points), 4, &cuts));
    ck_assert(cuts_equal(cuts, (Cuts){(double[]){2, 4, 6}, 3}));
    MUST(bins_label(task, cuts, &labels));
    ck_assert_str_eq(labels.items[0], "<2");
    ck_assert_str_eq(labels.items[1], "2 to <4");
    ck_assert_str_eq(labels.items[3], ">=6");
}
END_TEST

START_TEST(points_rise_and_equal_ones_merge) {
    static const double values[] = {-1e300, -2.5, -2, -1e-300,     0,
                                    5e-324, 0.1,  1,  1 + 0x1p-52, 1e300};
    Random random = random_new(3, (uint64_t)_i);
    size_t count = random_below(&random, 400), next = 0;
    Point *points = TEST_ARRAY(Point, count);
    uint64_t weights[COUNT_OF(values)] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t at = random_below(&random, COUNT_OF(values));
        points[i] = (Point){values[at] == 0 && i % 2 ? -0.0 : values[at], i + 1};
        weights[at] += i + 1;
    }
    MUST(points_sort(task, points, &count));
    for (size_t at = 0; at < COUNT_OF(values); at++) {
        if (weights[at])
            ck_assert(points[next].value == values[at] && points[next].weight == weights[at]);
        next += weights[at] > 0;
    }
    ck_assert_uint_eq(next, count);
}
END_TEST

START_TEST(bins_are_never_empty_and_even_where_they_can_be) {
    Random random = random_new(2, (uint64_t)_i);
    bool lumpy = _i % 2;
    size_t count = lumpy ? 2 + random_below(&random, 30) : 2000;
    uint32_t bins = 2 + (uint32_t)random_below(&random, 8);
    Point *points = TEST_ARRAY(Point, count);
    double scale = pow(10, (double)random_below(&random, 24) - 12);
    for (size_t i = 0; i < count; i++)
        points[i] = (Point){(exp(4 * random_unit(&random)) - 5) * scale,
                            lumpy && random_below(&random, 8) == 0 ? 500 : 1};
    Cuts cuts;
    size_t distinct = count;
    MUST(points_sort(task, points, &distinct));
    MUST(bins_choose(task, points, distinct, bins, &cuts));
    ck_assert(cuts.count >= 1 && cuts.count < bins);
    double sizes[10] = {0};
    for (size_t i = 0; i < count; i++)
        sizes[cuts_find_bin(cuts.items, cuts.count, points[i].value)]++;
    for (uint32_t bin = 0; bin <= cuts.count; bin++) {
        ck_assert(sizes[bin] > 0);
        ck_assert(lumpy || fabs(sizes[bin] * bins / (double)count - 1) < 0.18);
    }
}
END_TEST

/* Weight leaves one end, or joins it, or lands on one spot. */
static void disturb(Point *points, size_t *count, uint64_t weight, Random *random) {
    uint64_t way = random_below(random, 5);
    if (way < 2) {
        *count -= weight;
        memmove(points, points + way * weight, *count * sizeof *points);
        return;
    }
    double value = way == 2 ? -1e9 : way == 3 ? 1e9 : points[random_below(random, *count)].value;
    points[(*count)++] = (Point){value, weight};
    MUST(points_sort(task, points, count));
}

START_TEST(firm_bins_stand_whatever_comes_or_goes) {
    Random random = random_new(4, 0);
    size_t firm = 0, moved = 0;
    for (int trial = 0; trial < 600; trial++) {
        Point points[801];
        size_t count = COUNT_OF(points) - 1;
        double scale = pow(10, 3 * random_unit(&random));
        for (size_t i = 0; i < count; i++)
            points[i] = (Point){(exp(2 * random_unit(&random)) - 2) * scale, 1};
        uint64_t weight = 1 + random_below(&random, 8);
        Cuts before, after;
        MUST(points_sort(task, points, &count));
        MUST(bins_choose(task, points, count, 3, &before));
        bool is_firm = bins_are_firm(points, count, 3, before, weight);
        disturb(points, &count, weight, &random);
        MUST(bins_choose(task, points, count, 3, &after));
        ck_assert(!is_firm || cuts_equal(before, after));
        firm += is_firm;
        moved += !cuts_equal(before, after);
    }
    ck_assert(firm > 150 && moved > 30);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, firm_bins_stand_whatever_comes_or_goes);
    tcase_add_loop_test(tests, points_rise_and_equal_ones_merge, 0, 30);
    tcase_add_test(tests, spellings_of_a_number_share_one_text);
    tcase_add_test(tests, numbers_have_the_value_that_libc_gives);
    tcase_add_test(tests, a_double_is_spelt_as_by_the_fewest_of_printfs_digits);
    tcase_add_test(tests, words_are_told_from_codes);
    tcase_add_test(tests, names_and_dates_are_recognised);
    tcase_add_test(tests, quantities_are_told_from_codes);
    tcase_add_test(tests, a_state_is_found_from_raw_text);
    tcase_add_test(tests, cuts_are_round);
    tcase_add_loop_test(tests, bins_are_never_empty_and_even_where_they_can_be, 0, 100);
}
