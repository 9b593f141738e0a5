#include "core/format/scanner.h"

#include "core/format/label.h"

static bool is_mark(const Scanner *scanner, char c) {
    if (c == '[' || c == ']' || c == '=')
        return (c == '=') != (scanner->dialect == DIALECT_BIF);
    return c == '{' || c == '}' || c == '(' || c == ')' || c == ',' || c == ';' || c == '|';
}

static bool looking_at(const Scanner *scanner, const char *text) {
    size_t size = strlen(text);
    return (size_t)(scanner->end - scanner->at) >= size && memcmp(scanner->at, text, size) == 0;
}

static bool at_line_comment(const Scanner *scanner) {
    return looking_at(scanner, scanner->dialect == DIALECT_BIF ? "//" : "%");
}

static void advance(Scanner *scanner) {
    scanner->line += *scanner->at++ == '\n';
}

static Status refuse_open(Scanner *scanner, const char *what) {
    scanner->blamed_line = scanner->token_line;
    return FAIL(scanner->task, MALFORMED, "%s is never closed. Is the file cut off?", what);
}

static Status skip_blanks(Scanner *scanner) {
    while (scanner->at < scanner->end) {
        if (scan_is_space(*scanner->at)) {
            advance(scanner);
        } else if (at_line_comment(scanner)) {
            while (scanner->at < scanner->end && *scanner->at != '\n')
                scanner->at++;
        } else if (scanner->dialect == DIALECT_BIF && looking_at(scanner, "/*")) {
            scanner->token_line = scanner->line;
            for (scanner->at += 2; !looking_at(scanner, "*/"); advance(scanner))
                if (scanner->at == scanner->end)
                    return refuse_open(scanner, "A comment");
            scanner->at += 2;
        } else {
            break;
        }
    }
    return STATUS_OK;
}

static Status read_string(Scanner *scanner) {
    const char *start = ++scanner->at;
    for (; !looking_at(scanner, "\""); advance(scanner)) {
        if (scanner->dialect == DIALECT_NET && looking_at(scanner, "\\"))
            scanner->at++;
        if (scanner->at == scanner->end)
            return refuse_open(scanner, "A quote");
    }
    scanner->kind = TOKEN_STRING;
    scanner->text = (Bytes){start, (size_t)(scanner->at++ - start)};
    return STATUS_OK;
}

/* A comment may follow a word without a space, but the slashes of a URL start none. */
static bool at_comment_in_word(const Scanner *scanner) {
    return *scanner->at == '/' &&
           (looking_at(scanner, "/*") || (looking_at(scanner, "//") && scanner->at[-1] != ':'));
}

static bool in_word(const Scanner *scanner) {
    return scanner->at < scanner->end && !scan_is_space(*scanner->at) &&
           !is_mark(scanner, *scanner->at) &&
           !(scanner->dialect == DIALECT_NET ? *scanner->at == '%' || *scanner->at == '"'
                                             : at_comment_in_word(scanner));
}

Status scan_next(Scanner *scanner) {
    TRY(skip_blanks(scanner));
    const char *start = scanner->at;
    if (start == scanner->end) {
        scanner->kind = TOKEN_END;
        scanner->text = (Bytes){start, 0};
        return STATUS_OK;
    }
    scanner->token_line = scanner->line;
    if (*start == '"')
        return read_string(scanner);
    scanner->kind = is_mark(scanner, *scanner->at++) ? TOKEN_MARK : TOKEN_WORD;
    while (scanner->kind == TOKEN_WORD && in_word(scanner))
        scanner->at++;
    scanner->text = (Bytes){start, (size_t)(scanner->at - start)};
    return task_poll(scanner->task);
}

static bool has_text(const Scanner *scanner, const char *text) {
    return scanner->text.size == strlen(text) &&
           memcmp(scanner->text.data, text, strlen(text)) == 0;
}

bool scan_at(const Scanner *scanner, const char *token) {
    return scanner->kind != TOKEN_STRING && has_text(scanner, token);
}

Status scan_optional(Scanner *scanner, const char *token) {
    return scan_at(scanner, token) ? scan_next(scanner) : STATUS_OK;
}

Status scan_refuse(Scanner *scanner, const char *wanted) {
    const int most_shown = 40;
    scanner->blamed_line = scanner->token_line;
    if (scanner->kind == TOKEN_END)
        return FAIL(scanner->task, MALFORMED, "The file ends where %s should come. Is it cut off?",
                    wanted);
    int shown = scanner->text.size < (size_t)most_shown ? (int)scanner->text.size : most_shown;
    return FAIL(scanner->task, MALFORMED, "\"%.*s\" stands where %s should come.%s", shown,
                scanner->text.data, wanted,
                scanner->at == scanner->end ? " Is the file cut off?" : "");
}

Status scan_expect(Scanner *scanner, const char *token) {
    if (scan_at(scanner, token))
        return scan_next(scanner);
    Text wanted = {0};
    TRY(text_printf(scanner->task, &wanted, "\"%s\"", token));
    return scan_refuse(scanner, wanted.items);
}

Status scan_skip_statement(Scanner *scanner) {
    while (scanner->kind != TOKEN_END && !scan_at(scanner, ";"))
        TRY(scan_next(scanner));
    return scan_expect(scanner, ";");
}

static Status remove_backslashes(Task *task, Bytes *string) {
    Text plain = {0};
    for (size_t i = 0; i < string->size; i++) {
        i += string->data[i] == '\\';
        PUSH(task, &plain, string->data[i]);
    }
    *string = text_bytes(&plain);
    return STATUS_OK;
}

Status scan_label(Scanner *scanner, const char **label) {
    if (scanner->kind != TOKEN_WORD && scanner->kind != TOKEN_STRING)
        return scan_refuse(scanner, "a name");
    Bytes text = scanner->text;
    if (scanner->kind == TOKEN_STRING && scanner->dialect == DIALECT_NET)
        TRY(remove_backslashes(scanner->task, &text));
    TRY(label_unescape(scanner->task, text, label));
    return scan_next(scanner);
}

Status scan_widen(Scanner *scanner, const char *ends) {
    if (scanner->kind == TOKEN_STRING)
        return STATUS_OK;
    for (Scanner ahead = *scanner; ahead.kind != TOKEN_END;) {
        char first = *ahead.text.data;
        if (ahead.kind == TOKEN_MARK && (first == ',' || first == ';' || strchr(ends, first)))
            break;
        scanner->kind = TOKEN_WORD;
        scanner->text.size = (size_t)(ahead.at - scanner->text.data);
        scanner->at = ahead.at;
        scanner->line = ahead.line;
        TRY(scan_next(&ahead));
    }
    return STATUS_OK;
}

void scan_widen_interval(Scanner *scanner) {
    const char *start = scanner->text.data, *end = start;
    if (scanner->kind == TOKEN_END || scanner->kind == TOKEN_STRING ||
        (*start != '[' && *start != '('))
        return;
    while (end < scanner->end && !scan_is_space(*end))
        end++;
    const char *semicolon = memchr(start, ';', (size_t)(end - start));
    if (!semicolon || semicolon[-1] == ')')
        return;
    scanner->kind = TOKEN_WORD;
    scanner->text.size = (size_t)(end - start);
    scanner->at = end;
}

Status scan_state(Scanner *scanner, StringList *states) {
    if (states->count > VIEW_MAX_STATES)
        return FAIL(scanner->task, LIMIT, "The list passes the limit of %d states.",
                    VIEW_MAX_STATES);
    const char *state = SKETCH_STAND_IN;
    TRY(has_text(scanner, state) ? scan_next(scanner) : scan_label(scanner, &state));
    PUSH(scanner->task, states, state);
    return scan_optional(scanner, ",");
}

static Status scan_statements(Scanner *scanner, Status (*statement)(Scanner *scanner)) {
    TRY(scan_next(scanner));
    while (scanner->kind != TOKEN_END) {
        scanner->blamed_line = scanner->token_line;
        TRY(statement(scanner));
    }
    scanner->blamed_line = scanner->token_line;
    if (!scanner->sketch.variables.count)
        return scan_refuse(scanner, "a variable");
    for (size_t i = 0; i < scanner->sketch.variables.count; i++)
        TRY(sketch_require_rows(scanner->task, &scanner->sketch,
                                scanner->sketch.variables.items[i]));
    return STATUS_OK;
}

/* The repositories of networks serve these two under names much like BIF's. */
static Status refuse_lookalike(const Scanner *scanner) {
    if (looking_at(scanner, "\x1F\x8B"))
        return FAIL(scanner->task, MALFORMED,
                    "The file is compressed. Send it with the header Content-Encoding: gzip.");
    if (looking_at(scanner, "<"))
        return FAIL(scanner->task, MALFORMED,
                    "The file is XML, as XMLBIF and XDSL are. Save it as plain BIF or Hugin NET.");
    return STATUS_OK;
}

Status scan_file(Task *task, Bytes file, Dialect dialect, Status (*statement)(Scanner *scanner),
                 Network *network) {
    file = bytes_without_bom(file);
    Scanner scanner = {task, dialect, file.data, file.data + file.size, .line = 1, .token_line = 1};
    TRY(refuse_lookalike(&scanner));
    Status status = scan_statements(&scanner, statement);
    if (status == STATUS_MALFORMED || status == STATUS_INVALID || status == STATUS_LIMIT)
        error_prefix(task->error, "line %zu: ", scanner.blamed_line);
    TRY(status);
    return sketch_finish(task, &scanner.sketch, network);
}
