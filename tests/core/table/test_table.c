#include "core/base/random.h"
#include "core/table/chunk.h"
#include "core/table/snapshot.h"
#include "tests/support/sheets.h"

static View view_of(const Table *table, size_t first, size_t count) {
    View view;
    MUST(table_view(task, table, NULL, first, count, &view));
    return view;
}

static const char *label_at(const Variable *variable, size_t row) {
    return variable->cells[row] == VIEW_MISSING ? "" : variable->states[variable->cells[row]];
}

/* Each spelling, and the state that it stands for. Later ones are rarer. */
static const char *const spellings[][2] = {
    {"yes", "yes"}, {"1", "1"},   {"", ""},       {"no", "no"},     {"NA", ""},   {"1.0", "1"},
    {"10", "10"},   {"2", "2"},   {" no ", "no"}, {"None", "None"}, {"2e0", "2"}, {"a", "a"},
    {"b", "b"},     {"-3", "-3"}, {"c", "c"},     {"d", "d"},       {"e", "e"},   {"?", ""},
};

static const char *random_batch(Random *random, size_t rows, const char **expected) {
    Text text = {0};
    bool swapped = random_below(random, 2);
    MUST(text_printf(task, &text, swapped ? "B,A\n" : "A,B\n"));
    for (size_t row = 0; row < rows; row++) {
        size_t pick = random_below(random, 1 + random_below(random, COUNT_OF(spellings)));
        expected[row] = spellings[pick][1];
        MUST(text_printf(task, &text, swapped ? "x,%s\n" : "%s,x\n", spellings[pick][0]));
    }
    return text.items;
}

static void expect_cells(const View *view, const char *const *expected) {
    size_t missing = 0;
    for (size_t row = 0; row < view->rows; row++) {
        missing += !*expected[row];
        if (strcmp(label_at(&view->variables[0], row), expected[row]) != 0)
            ck_abort_msg("row %zu", row);
    }
    ck_assert_uint_eq(view->variables[0].missing, missing);
}

START_TEST(appends_show_in_views_and_say_when_states_change) {
    Random random = random_new(6, (uint64_t)_i);
    const char *expected[1300];
    Table *table;
    MUST(table_from_csv(random_batch(&random, 3, expected), &table));
    for (size_t rows = 3; rows < 1200;) {
        uint32_t states = view_of(table, 0, 0).variables[0].state_count;
        size_t added = 1 + random_below(&random, rows < 100 ? 4 : 100);
        bool reshaped;
        MUST(table_add_csv(table, random_batch(&random, added, expected + rows), &reshaped));
        rows += added;
        size_t first = random_below(&random, rows);
        View view = view_of(table, first, SIZE_MAX);
        ck_assert_uint_eq(view.rows, rows - first);
        ck_assert(reshaped == (view.variables[0].state_count != states));
        expect_cells(&view, expected + first);
    }
    Table *whole;
    MUST(table_from_csv(sheet_as_csv(&table->sheet), &whole));
    View a = view_of(table, 0, SIZE_MAX), b = view_of(whole, 0, SIZE_MAX);
    ck_assert_mem_eq(a.variables[0].cells, b.variables[0].cells, a.rows);
    table_free(whole);
    table_free(table);
}
END_TEST

START_TEST(a_refused_batch_changes_nothing) {
    Table *table;
    bool reshaped;
    MUST(table_from_csv("key,G\n1,AA\n2,BB\n", &table));
    MUST_FAIL(table_add_csv(table, "key,G\n3,CC\n4,aa\n", &reshaped), INVALID,
              "Line 3: The column");
    MUST_FAIL(table_add_csv(table, "key,G\n3,CC\n2.0,CC\n", &reshaped), CONFLICT, "Line 3");
    ck_assert_str_eq(sheet_as_csv(&table->sheet), "key,G\n1,AA\n2,BB\n");
    table_free(table);
}
END_TEST

START_TEST(a_row_of_no_weight_leaves_no_trace) {
    Table *table;
    MUST(table_from_csv("A,weight\nx,5000000000\nz,0\n,0\ny,2\n", &table));
    View view = view_of(table, 0, SIZE_MAX);
    ck_assert_uint_eq(view.names.count, 1);
    ck_assert_uint_eq(view.total, 5000000002);
    ck_assert_uint_eq(view.variables[0].state_count, 2);
    ck_assert_uint_eq(view.variables[0].missing, 0);
    bool reshaped;
    MUST(table_add_csv(table, "A,weight\nz,1\n", &reshaped));
    view = view_of(table, 4, 1);
    ck_assert(reshaped);
    ck_assert_str_eq(label_at(&view.variables[0], 0), "z");
    table_free(table);
}
END_TEST

START_TEST(interventions_mark_their_variables) {
    Table *table;
    MUST(table_from_csv("C,B,A,interventions\nx,x,x,\nx,x,x,B\nx,x,x,C; B\nx,x,x,NA\n", &table));
    View view = view_of(table, 1, SIZE_MAX);
    ck_assert_ptr_null(view.variables[0].intervened);
    ck_assert_uint_eq(view.variables[1].intervened[0], 3);
    ck_assert_uint_eq(view.variables[2].intervened[0], 2);
    Names left_out = {(const char *[]){"A", "interventions"}, 2};
    MUST_FAIL(table_view(task, table, &left_out, 0, 1, &view), INVALID, "left out of learning");
    table_free(table);
}
END_TEST

START_TEST(another_variables_cuts_apply_to_the_raw_numbers) {
    Table *table;
    View view;
    MUST(table_from_csv("A,B\n9,x\n31.5,x\nNA,x\n", &table));
    Variable theirs = {2, (const char *[]){"young", "old"}, (double[]){30}};
    MUST(table_view_as(task, table, (Names){(const char *[]){"A"}, 1}, &theirs, &view));
    ck_assert_mem_eq(view.variables[0].cells, "\0\1\xFF", 3);
    MUST_FAIL(table_view_as(task, table, (Names){(const char *[]){"B"}, 1}, &theirs, &view),
              INVALID, "Stored row 1");
    table_free(table);
}
END_TEST

/* Its columns need codes of 0 bits up to more than 16. */
static void fill(Upload *upload, size_t rows, Random *random) {
    Text text = {0};
    MUST(text_printf(task, &text, "constant,few,many,all\n"));
    for (size_t row = 0; row < rows; row++)
        if (text_printf(task, &text, "c,f%d,m%d,a%zu\n", (int)random_below(random, 5),
                        (int)random_below(random, 700), row) != STATUS_OK)
            ck_abort();
    MUST(upload_from_csv(text_bytes(&text), SIZE_MAX, upload));
    for (uint32_t number = 7; upload->sheet.batches.rows < rows; number += 1 + number % 5 / 4) {
        size_t left = rows - upload->sheet.batches.rows;
        Batch batch = {number, 0, 1 + (number % 9 ? 0 : random_below(random, left)), number % 50,
                       number % 7 < 3 ? "ward" : NULL};
        MUST(batches_add(task, &upload->sheet.batches, batch));
    }
}

START_TEST(chunks_restore_a_sheet) {
    Random random = random_new(7, (uint64_t)_i);
    SCOPED_UPLOAD upload = {0};
    SCOPED_SHEET copy = {0};
    const Sheet *sheet = &upload.sheet;
    fill(&upload, _i ? 1 + random_below(&random, 2000) : 70000, &random);
    MUST(sheet_add_columns_of(task, &copy, sheet));
    while (copy.rows < sheet->rows) {
        Bytes chunk;
        size_t end = copy.rows + 1 + random_below(&random, sheet->rows - copy.rows);
        MUST(chunk_encode(task, sheet, copy.rows, end, 5, &chunk));
        MUST(chunk_decode(task, &copy, chunk, 5));
    }
    ck_assert(strcmp(sheet_as_csv(&copy), sheet_as_csv(sheet)) == 0);
    Batch a = batches_from(&copy.batches, 0), b = batches_from(&sheet->batches, 0);
    for (; a.rows || b.rows;
         a = batches_next(&copy.batches, a), b = batches_next(&sheet->batches, b)) {
        ck_assert(a.number == b.number && a.rows == b.rows && a.time == b.time);
        ck_assert_pstr_eq(a.author, b.author);
    }
}
END_TEST

START_TEST(a_chunk_holds_only_its_own_spellings_and_a_cut_one_is_refused) {
    Random random = random_new(8, 0);
    SCOPED_UPLOAD upload = {0};
    fill(&upload, 20, &random);
    Bytes chunk;
    MUST(chunk_encode(task, &upload.sheet, 10, 19, 0, &chunk));
    ck_assert_ptr_nonnull(memmem(chunk.data, chunk.size, "a18", 3));
    ck_assert_ptr_null(memmem(chunk.data, chunk.size, "a19", 3));
    for (size_t size = 0; size < chunk.size; size++) {
        SCOPED_SHEET copy = {0};
        MUST(sheet_add_columns_of(task, &copy, &upload.sheet));
        MUST_FAIL(chunk_decode(task, &copy, (Bytes){chunk.data, size}, 0), STORAGE, "damaged");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, appends_show_in_views_and_say_when_states_change, 0, 10);
    tcase_add_test(tests, a_refused_batch_changes_nothing);
    tcase_add_test(tests, a_row_of_no_weight_leaves_no_trace);
    tcase_add_test(tests, interventions_mark_their_variables);
    tcase_add_test(tests, another_variables_cuts_apply_to_the_raw_numbers);
    tcase_add_loop_test(tests, chunks_restore_a_sheet, 0, 20);
    tcase_add_test(tests, a_chunk_holds_only_its_own_spellings_and_a_cut_one_is_refused);
}
