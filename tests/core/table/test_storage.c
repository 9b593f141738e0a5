#include <stdio.h>

#include "core/base/random.h"
#include "core/table/report.h"
#include "tests/support/sheets.h"

static Bytes spelling_of(uint64_t number, char *room) {
    return (Bytes){room, (size_t)snprintf(room, 24, "v%d", (int)number)};
}

/* Returns how many codes it took. */
static size_t spell(size_t cells, uint64_t values) {
    Random random = random_new(10, values);
    Dictionary dictionary;
    MUST(dictionary_init(task, &dictionary));
    for (size_t cell = 0; cell < cells; cell++) {
        char room[24];
        uint32_t code;
        Bytes text = spelling_of(random_below(&random, values), room);
        if (dictionary_add(task, &dictionary, text, &code) != STATUS_OK ||
            !bytes_equal(dictionary_get(&dictionary, code), text))
            ck_abort_msg("cell %zu", cell);
    }
    size_t count = dictionary_count(&dictionary) - 1;
    ck_assert(values < cells || code_index_bytes(&dictionary.index) < 2 * cells);
    dictionary_free(&dictionary);
    return count;
}

START_TEST(a_dictionary_is_indexed_only_where_spellings_repeat) {
    ck_assert_uint_eq(spell(100000, DICTIONARY_EXACT - 2), DICTIONARY_EXACT - 2);
    ck_assert_uint_lt(spell(200000, 10000), 50000);
    ck_assert_uint_gt(spell(200000, 1000000000), 199900);
}
END_TEST

static const char *measurements(const char *tail) {
    Text text = {0};
    MUST(text_printf(task, &text, "mass,other\n"));
    for (int row = 0; row < 2 * DICTIONARY_EXACT; row++)
        if (text_printf(task, &text, "%d.5,x\n", row) != STATUS_OK)
            ck_abort();
    MUST(text_printf(task, &text, "%s", tail));
    return text.items;
}

START_TEST(a_spelling_with_several_codes_is_still_one) {
    Table *table;
    TableReport report;
    MUST_FAIL(table_from_csv(measurements("mass,other\n1,x\n"), &table), INVALID,
              "repeats the header");
    MUST(table_from_csv(measurements("NA,x\n\"NA\",x\n NA,x\n,x\n"), &table));
    MUST(table_add_csv(table, "mass,other\nNA,x\n", &(bool){0}));
    MUST(table_report(task, table, &report));
    ck_assert_uint_eq(report.columns.items[0].missing, 5);
    ck_assert_uint_eq(report.columns.items[0].respellings.count, 1);
    ck_assert_uint_eq(report.columns.items[0].respellings.items[0].weight, 4);
    table_free(table);
}
END_TEST

static void expect_batches(const BatchLog *log, const Batch *expected, size_t count) {
    Batch walked = batches_from(log, 0);
    for (size_t i = 0, row = 0; i < count; row += expected[i++].rows) {
        const Batch *wanted = &expected[i];
        Batch found[] = {walked, batches_from(log, wanted->number),
                         batches_at_row(log, row + wanted->rows / 2)};
        for (size_t way = 0; wanted->rows && way < COUNT_OF(found); way++)
            if (found[way].number != wanted->number || found[way].first != row ||
                found[way].rows != wanted->rows || found[way].time != wanted->time ||
                strcmp(found[way].author, wanted->author) != 0)
                ck_abort_msg("batch %zu", i);
        walked = wanted->rows ? batches_next(log, walked) : walked;
    }
    ck_assert_uint_eq(walked.rows, 0);
}

START_TEST(a_log_gives_back_its_batches) {
    static const char names[] = "abcdefghijklmnopqrst";
    Random random = random_new(11, (uint64_t)_i);
    Batch expected[600], batch = {.time = 1000};
    BatchLog log = {0};
    uint64_t odds = _i ? 6 : 1000; /* against each thing that a step cannot hold */
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        batch.number += random_below(&random, odds) ? 1 : 2;
        batch.rows = 1 + random_below(&random, random_below(&random, odds) ? 2 : 40);
        batch.time += random_below(&random, odds) ? 3 : (uint32_t)random_below(&random, 900) - 300;
        batch.author = names + random_below(&random, _i ? 20 : 3);
        MUST(batches_add(task, &log, expected[i] = batch));
    }
    ck_assert(_i || batches_bytes(&log) - log.arena.bytes < 3 * COUNT_OF(expected));
    for (int drop = 0; drop < 400; drop++) {
        size_t row = random_below(&random, log.rows), i = 0;
        batches_drop_row(&log, row);
        for (; row >= expected[i].rows; i++)
            row -= expected[i].rows;
        expected[i].rows--;
    }
    expect_batches(&log, expected, COUNT_OF(expected));
    batches_free(&log);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_dictionary_is_indexed_only_where_spellings_repeat);
    tcase_add_test(tests, a_spelling_with_several_codes_is_still_one);
    tcase_add_loop_test(tests, a_log_gives_back_its_batches, 0, 4);
}
