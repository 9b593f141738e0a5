#include "server/api/delivery.h"

#include "core/format/charset.h"
#include "core/format/csv_rows.h"
#include "core/format/foreign.h"
#include "server/api/dataset_json.h"

Status call_choice_parameter(Call *call, const char *name, Words words, unsigned *choice) {
    const char *text = call_parameter(call, name);
    if (!text)
        return STATUS_OK;
    *choice = words_find(words, bytes_of(text));
    if (*choice < words.count)
        return STATUS_OK;
    Text known = {0};
    for (uint32_t i = 0; i < words.count; i++)
        TRY(text_printf(call->task, &known, "%s%s", i ? "|" : "", words.items[i]));
    return FAIL(call->task, INVALID, "?%s= must be %s, not \"%s\".", name, known.items, text);
}

json_t *notes_json(const Notes *first, const Notes *second) {
    json_t *notes = json_strings(first->items, first->count);
    json_array_extend(notes, json_strings(second->items, second->count));
    return notes;
}

typedef struct {
    CsvShape shape;
    bool keeps_last_row;
    Notation notation;
} Options;

static Status read_options(Call *call, Options *options) {
    static const char *const separators[] = {"auto", "comma", "semicolon", "tab", "bar"};
    static const char *const marks[] = {"auto", "point", "comma"};
    static const char *const last_rows[] = {"check", "keep"};
    unsigned separator = 0, last_row = 0;
    int64_t header = 0;
    TRY(call_choice_parameter(call, "separator", WORDS_OF(separators), &separator));
    TRY(call_choice_parameter(call, "decimal", WORDS_OF(marks), &options->notation));
    TRY(call_choice_parameter(call, "last_row", WORDS_OF(last_rows), &last_row));
    TRY(call_integer_parameter(call, "header", 1, 1000, &header));
    options->shape = (CsvShape){"\0,;\t|"[separator], (size_t)header};
    options->keeps_last_row = last_row;
    const char *type = call_header(call, "Content-Type");
    if (type && (strcasestr(type, "header=absent") || strcasestr(type, "header=\"absent")))
        return FAIL(call->task, INVALID,
                    "The Content-Type says header=absent, but a CSV needs a line of column names "
                    "above its rows.");
    return STATUS_OK;
}

static bool is_json(const Call *call, const Window *window) {
    if (request_type_holds(call->request, "csv") ||
        request_type_holds(call->request, "tab-separated"))
        return false;
    const char *start = window_rest(window).data;
    start += strspn(start, " \t\r\n");
    return request_type_holds(call->request, "json") || *start == '{' || *start == '[';
}

/* JSON and comma-separated files, the export among them, write 1.234 for a little over one. */
static Numerals choose_numerals(Notation given, Notation inherited, char separator) {
    if (given != NOTATION_PLAIN)
        return (Numerals){given, separator == 0};
    if (inherited == NOTATION_PLAIN && separator == ';')
        inherited = NOTATION_SEMICOLON;
    return (Numerals){inherited, separator == 0 || separator == ','};
}

static Status open_text(Call *call, const char *inherited, Transcoder *transcoder, Window *raw,
                        Window *text) {
    Task *task = call->task;
    const char *charset = call_parameter(call, "charset");
    Source source = call_source(call);
    if (charset)
        TRY(transcoder_open(task, transcoder, charset, false, source, &source));
    TRY(window_open(task, text, source));
    bool has_utf8_mark = text->at > 0;
    if (charset || !inherited || has_utf8_mark || is_json(call, text))
        return STATUS_OK;
    *raw = *text;
    TRY(transcoder_open(task, transcoder, inherited, true, window_source(raw), &source));
    return window_open(task, text, source);
}

Status delivery_read(Call *call, Dialect inherited, json_t **variables, Delivery *delivery) {
    Options options = {0};
    SCOPED_TRANSCODER transcoder = {0};
    Window raw, window;
    TRY(read_options(call, &options));
    const char *label = NULL; /* tools write such things as "binary" there */
    TRY(request_charset(call->task, call->request, &label));
    if (label && charset_is_known(label))
        inherited.charset = label;
    TRY(open_text(call, inherited.charset, &transcoder, &raw, &window));
    TRY(foreign_file_refuse(call->task, window_rest(&window)));
    if (is_json(call, &window)) {
        options.shape.separator = 0;
        RowsJson rows;
        TRY(rows_json_open(call->task, &window, &delivery->upload, &rows));
        TRY(variables ? dataset_json_read(call, &rows, variables) : rows_json_all(&rows));
    } else {
        TRY(csv_read_rows(call->task, &window, &options.shape, options.keeps_last_row,
                          &delivery->upload));
    }
    delivery->charset = call_parameter(call, "charset");
    delivery->numerals =
        choose_numerals(options.notation, inherited.notation, options.shape.separator);
    return STATUS_OK;
}
