#include "core/base/random.h"
#include "core/table/admission.h"
#include "core/table/correction.h"
#include "core/table/report.h"
#include "core/table/snapshot.h"
#include "tests/support/sheets.h"

static const char header[] = "key,real,whole,when,note,word,rare,interventions";

/* `low` draws values that pull the rulings one way, as a run of corrections might. */
static void print_row(Text *text, Random *random, size_t key, bool weighted, bool low) {
    static const char *const words[] = {"yes", "Yes", "no", "NA", "", "maybe"};
    int spread = low ? 3000 : 900000, rare = (int)random_below(random, 400);
    MUST(text_printf(task, text, "k%zu,%.3f,%d,%s%d,n%d,%s,%s,%s", key,
                     (double)random_below(random, (uint64_t)spread) / 1000,
                     (int)random_below(random, (uint64_t)spread / 300),
                     !low && random_below(random, 100) < 54 ? "2024-01-31 " : "t",
                     (int)random_below(random, 9999), (int)random_below(random, low ? 2 : 330),
                     words[random_below(random, COUNT_OF(words))],
                     rare < 3 ? words[(size_t)rare * 2] : "", rare % 7 ? "" : "word"));
    MUST(text_printf(task, text, weighted ? ",%d\n" : "\n", (int)random_below(random, 3)));
}

static const char *random_rows(Random *random, size_t key, size_t rows, bool weighted, bool low) {
    Text text = {0};
    MUST(text_printf(task, &text, "%s%s\n", header, weighted ? ",weight" : ""));
    for (size_t row = 0; row < rows; row++)
        print_row(&text, random, key + row, weighted, low);
    return text.items;
}

static Table *rebuilt(const Table *old, const Correction *correction) {
    SCOPED_SHEET sheet = {0};
    Treatment *treatments;
    Table *table;
    Review review = {true, batches_at_row(&old->sheet.batches, correction->row).number};
    MUST(table_treatments(task, old, &treatments));
    MUST(sheet_add_columns_of(task, &sheet, &old->sheet));
    MUST(sheet_append(task, &sheet, &old->sheet, 0, correction->row));
    if (correction->replacement)
        MUST(sheet_append(task, &sheet, correction->replacement, 0, 1));
    MUST(sheet_append(task, &sheet, &old->sheet, correction->row + 1, old->sheet.rows));
    MUST(table_new(task, &sheet, treatments, review, NULL, &table));
    return table;
}

static bool same_words(Words a, Words b) {
    uint32_t same = 0;
    while (same < a.count && same < b.count && strcmp(a.items[same], b.items[same]) == 0)
        same++;
    return same == a.count && same == b.count;
}

static void expect_same_reports(const Table *a, const Table *b) {
    TableReport ours, theirs;
    MUST(table_report(task, a, &ours));
    MUST(table_report(task, b, &theirs));
    ck_assert_uint_eq(ours.warnings.count, theirs.warnings.count);
    for (size_t i = 0; i < ours.columns.count; i++) {
        const ColumnReport *x = &ours.columns.items[i], *y = &theirs.columns.items[i];
        const Ruling *p = &x->treatment.ruling, *q = &y->treatment.ruling;
        if (p->role != q->role || p->reason != q->reason || p->settled != q->settled ||
            !cuts_equal(p->cuts, q->cuts) || !same_words(x->states, y->states) ||
            x->missing != y->missing || x->respellings.count != y->respellings.count)
            ck_abort_msg("%s", x->name);
    }
}

static void expect_same_rows(const Table *a, const Table *b) {
    View ours, theirs;
    MUST(table_view(task, a, NULL, 0, SIZE_MAX, &ours));
    MUST(table_view(task, b, NULL, 0, SIZE_MAX, &theirs));
    ck_assert(strcmp(sheet_as_csv(&a->sheet), sheet_as_csv(&b->sheet)) == 0);
    ck_assert_uint_eq(a->specials.total, b->specials.total);
    for (Node node = 0; node < ours.names.count; node++)
        ck_assert(memcmp(ours.variables[node].cells, theirs.variables[node].cells, ours.rows) == 0);
}

static void read_replacement(const Table *table, size_t row, const char *text, Upload *upload) {
    Batch batch = batches_at_row(&table->sheet.batches, row);
    batch.rows = 1;
    MUST(upload_from_csv(bytes_of(text), SIZE_MAX, upload));
    MUST(batches_add(task, &upload->sheet.batches, batch));
}

START_TEST(a_correction_in_place_equals_a_new_table) {
    Random random = random_new(9, (uint64_t)_i);
    bool weighted = _i % 2;
    size_t rows = _i < 2 ? 130 : 700, in_place = 0;
    Table *table;
    MUST(table_from_csv(random_rows(&random, 0, rows, weighted, false), &table));
    MUST(table_add_csv(table, random_rows(&random, rows, 60, weighted, false), &(bool){0}));
    for (size_t key = 0; key < 100; key++) {
        SCOPED_UPLOAD upload = {0};
        Correction correction = {0};
        Text name = {0};
        size_t chosen = key * 37 % (rows + 60);
        MUST(text_printf(task, &name, "k%zu", chosen));
        MUST(table_find_row(task, table, text_bytes(&name), &correction.row));
        if (key % 4) {
            read_replacement(table, correction.row, random_rows(&random, chosen, 1, weighted, true),
                             &upload);
            correction.replacement = &upload.sheet;
        }
        Table *expected = rebuilt(table, &correction);
        MUST(correction_plan(task, table, &correction));
        if (correction.in_place) {
            MUST(correction_apply(task, table, &correction));
            expect_same_reports(table, expected);
            if (in_place++ % 8 == 0)
                expect_same_rows(table, expected);
        }
        table_free(correction.in_place ? expected : table);
        table = correction.in_place ? table : expected;
    }
    ck_assert_uint_gt(in_place, 30);
    ck_assert_uint_lt(in_place, 100);
    table_free(table);
}
END_TEST

START_TEST(a_deleted_rows_spellings_are_gone_and_its_key_is_free) {
    Table *table;
    Correction correction = {.row = 1};
    MUST(table_from_csv("key,A\n1,x\n2,typo\n3,x\n", &table));
    MUST(correction_plan(task, table, &correction));
    ck_assert(correction.in_place);
    MUST(correction_apply(task, table, &correction));
    const Dictionary *spellings = &table->sheet.columns.items[1].spellings;
    ck_assert_ptr_null(memmem(spellings->text.items, spellings->text.count, "typo", 4));
    MUST_FAIL(table_find_row(task, table, bytes_of("2"), &correction.row), NOT_FOUND, "\"2\"");
    MUST(table_add_csv(table, "key,A\n2.0,y\n", &(bool){0}));
    MUST(table_find_row(task, table, bytes_of("2"), &correction.row));
    ck_assert_uint_eq(correction.row, 2);
    table_free(table);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_correction_in_place_equals_a_new_table, 0, 4);
    tcase_add_test(tests, a_deleted_rows_spellings_are_gone_and_its_key_is_free);
}
