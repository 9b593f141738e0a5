/* The tokens of BIF and NET files, and the loop over their statements. */
#pragma once

#include "core/format/sketch.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_STRING, /* its text is what stands between the quotes */
    TOKEN_MARK,
} TokenKind;

typedef enum {
    DIALECT_BIF,
    DIALECT_NET
} Dialect;

typedef struct {
    Task *task;
    Dialect dialect;
    const char *at, *end;
    size_t line;

    /* The token that comes next. */
    TokenKind kind;
    Bytes text;
    size_t token_line;

    size_t blamed_line; /* where the present statement began, or the fault in it lies */
    bool phrased_names; /* a variable's name has several words, as bnlearn allows in BIF */
    Sketch sketch;
    NumberList numbers;
} Scanner;

/* Calls `statement` until the file ends, and finishes the sketch. An error starts with its line. */
Status scan_file(Task *task, Bytes file, Dialect dialect, Status (*statement)(Scanner *scanner),
                 Network *network);

Status scan_next(Scanner *scanner);

/* Whether the next token is this word or mark. */
bool scan_at(const Scanner *scanner, const char *token);

/* Passes the next token if it is this one. */
Status scan_optional(Scanner *scanner, const char *token);
Status scan_expect(Scanner *scanner, const char *token);

/* MALFORMED: the next token is not what was `wanted`. */
Status scan_refuse(Scanner *scanner, const char *wanted);

/* Passes everything up to and including the next semicolon. */
Status scan_skip_statement(Scanner *scanner);

/* A word or a string, unescaped. */
Status scan_label(Scanner *scanner, const char **label);

/* Makes one word of all up to the next comma, semicolon or mark among `ends`. */
Status scan_widen(Scanner *scanner, const char *ends);

/* Makes one word of an interval such as [0;5[, which pyAgrum writes in NET without quotes. */
void scan_widen_interval(Scanner *scanner);

/* Adds a label or the stand-in to the list, and passes a comma after it. */
Status scan_state(Scanner *scanner, StringList *states);

static inline bool scan_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}
