#include "core/base/random.h"
#include "core/format/charset.h"
#include "core/table/spelling.h"
#include "tests/support/sheets.h"

static void add(Text *text, const char *more) {
    if (text_append(task, text, bytes_of(more)) != STATUS_OK)
        ck_abort();
}

#define PICK(random, array) (array)[random_below(random, COUNT_OF(array))]

static const char *random_value(Random *random) {
    static const char *const parts[] = {"a",   "é",  "\"", ",", ";",  "\t", "|",         "=",
                                        "x y", "\n", "\r", "'", "-1", "@",  "0123456789"};
    Text text = {0};
    add(&text, "");
    for (uint64_t left = random_below(random, 5); left > 0; left--)
        add(&text, PICK(random, parts));
    const char *value;
    return string_copy(task, spelling_trim(text_bytes(&text)), &value) == STATUS_OK ? value : NULL;
}

/* As other programs write: with no guard, and with quotes where they are needed or anywhere. */
static void write_value(Text *text, const char *value, Random *random) {
    bool quoted = strpbrk(value, "\",;\t|\r\n") || random_below(random, 4) == 0;
    add(text, random_below(random, 8) ? "" : "  ");
    add(text, quoted ? "\"" : "");
    for (; *value; value++)
        add(text, *value == '"' ? "\"\"" : (char[]){*value, '\0'});
    add(text, quoted ? "\"" : "");
    add(text, random_below(random, 8) ? "" : " ");
}

START_TEST(any_table_is_read_whatever_its_dialect_and_pieces) {
    static const char *const separators[] = {",", ";", "\t", "|"};
    static const char *const ends[] = {"\n", "\r\n", "\r", "\n\n"};
    Random random = random_new(3, (uint64_t)_i);
    const char *separator = PICK(&random, separators);
    size_t columns = 2 + random_below(&random, 6), rows = _i < 3 ? 9000 : 1 + (size_t)_i;
    const char **values = TEST_ARRAY(const char *, rows *columns);
    Text text = {0};
    for (size_t i = 0; i < columns; i++)
        MUST(text_printf(task, &text, "%sname%zu", i ? separator : "", i));
    for (size_t cell = 0; cell < rows * columns; cell++) {
        do
            values[cell] = random_value(&random);
        while (*values[cell] == '\'' || (cell % columns == 1 && !*values[cell]));
        add(&text, cell % columns ? separator : PICK(&random, ends));
        write_value(&text, values[cell], &random);
    }
    SCOPED_UPLOAD upload = {0};
    MUST(upload_from_csv(text_bytes(&text), 1 + random_below(&random, 5000), &upload));
    ck_assert_uint_eq(upload.sheet.rows, rows);
    ck_assert_uint_eq(upload.sheet.columns.count, columns);
    for (size_t cell = 0; cell < rows * columns; cell++)
        if (strcmp(sheet_cell(&upload.sheet.columns.items[cell % columns], cell / columns).data,
                   values[cell]) != 0)
            ck_abort_msg("cell %zu", cell);
}
END_TEST

static void fill_at_random(Sheet *sheet, size_t columns, size_t rows, Random *random) {
    MUST(sheet_reserve(task, sheet, rows));
    for (size_t i = 0; i < columns; i++) {
        Text name = {0};
        MUST(text_printf(task, &name, "%sn%zu", random_value(random), i));
        MUST(sheet_add_column(task, sheet, text_bytes(&name)));
        SheetColumn *column = &sheet->columns.items[i];
        for (uint32_t row = 0, code; row < rows; row++) {
            MUST(sheet_spell(task, sheet, column, bytes_of(random_value(random)), &code));
            sheet_set_code(column, row, code);
        }
    }
    sheet->rows = rows;
}

START_TEST(an_export_reads_back_as_the_same_sheet) {
    Random random = random_new(4, (uint64_t)_i);
    SCOPED_SHEET sheet = {0};
    SCOPED_UPLOAD upload = {0};
    fill_at_random(&sheet, 1 + random_below(&random, 3), 1 + random_below(&random, 40), &random);
    MUST(upload_from_csv(bytes_of(sheet_as_csv(&sheet)), SIZE_MAX, &upload));
    ck_assert_uint_eq(upload.sheet.rows, sheet.rows);
    ck_assert_uint_eq(upload.sheet.columns.count, sheet.columns.count);
    for (size_t i = 0; i < sheet.columns.count; i++) {
        const SheetColumn *sent = &sheet.columns.items[i], *read = &upload.sheet.columns.items[i];
        ck_assert_str_eq(read->name, sent->name);
        for (size_t row = 0; row < sheet.rows; row++)
            if (!bytes_equal(sheet_cell(read, row), sheet_cell(sent, row)))
                ck_abort_msg("row %zu", row);
    }
}
END_TEST

START_TEST(a_line_end_may_straddle_the_window) {
    for (size_t pad = 1; pad <= 5; pad++) {
        Text text = {0};
        MUST(text_printf(task, &text, "A,%.*s\r\n", (int)pad, "BBBBB"));
        for (size_t row = 0; row < 30000; row++)
            add(&text, "x,y\r\n");
        add(&text, "ragged\r\n");
        SCOPED_UPLOAD upload = {0};
        MUST_FAIL(upload_from_csv(text_bytes(&text), 4096, &upload), INVALID, "Line 30002:");
    }
}
END_TEST

START_TEST(noise_is_read_or_refused) {
    static const char *const parts[] = {"a",  "1",  ",",  ",", ";",   "\"",
                                        "\n", "\n", "\r", " ", "\xC3"};
    Random random = random_new(5, 0);
    for (int trial = 0; trial < 3000; trial++) {
        ArenaMark mark = arena_mark(task->arena);
        Text text = {0};
        for (uint64_t left = random_below(&random, 30); left > 0; left--)
            add(&text, PICK(&random, parts));
        SCOPED_UPLOAD upload = {0};
        Status status = upload_from_csv(text_bytes(&text), 7, &upload);
        if (status != STATUS_OK && status != STATUS_INVALID)
            ck_abort_msg("%s", task->error->message);
        arena_rewind(task->arena, mark);
    }
}
END_TEST

static Status read_one_byte(Task *reader, void *context, Bytes *piece) {
    (void)reader;
    Bytes *rest = context;
    *piece = (Bytes){rest->data, rest->size > 0};
    *rest = (Bytes){rest->data + piece->size, rest->size - piece->size};
    return STATUS_OK;
}

static Status transcode(const char *charset, Bytes bytes, Text *text) {
    SCOPED_TRANSCODER transcoder = {0};
    Source source = {read_one_byte, &bytes};
    TRY(transcoder_open(task, &transcoder, charset, false, source, &source));
    for (Bytes piece = {.size = 1}; piece.size;) {
        TRY(source.read(task, source.context, &piece));
        TRY(text_append(task, text, piece));
    }
    return STATUS_OK;
}

START_TEST(characters_may_straddle_pieces) {
    Text text = {0};
    Bytes utf16 = {"\xFF\xFE\xE9\0\n\0\x3D\xD8\x00\xDE", 10};
    MUST(transcode("utf-16", utf16, &text));
    ck_assert_str_eq(text.items, "é\n\U0001F600");
    utf16.size--;
    MUST_FAIL(transcode("utf-16", utf16, &text), INVALID, "Line 2");
    MUST_FAIL(transcode("latin1//IGNORE", utf16, &text), INVALID, "not a known encoding");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_table_is_read_whatever_its_dialect_and_pieces, 0, 60);
    tcase_add_loop_test(tests, an_export_reads_back_as_the_same_sheet, 0, 150);
    tcase_add_test(tests, a_line_end_may_straddle_the_window);
    tcase_add_test(tests, noise_is_read_or_refused);
    tcase_add_test(tests, characters_may_straddle_pieces);
}
