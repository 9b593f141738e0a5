/* Numbers as they are written in different countries: 1,234.5 and 1.234,5 and 1 234,5. They are
 * stored plain, as 1234.5, so that every later row and every export agrees. */
#pragma once

#include "core/table/table.h"

typedef enum {
    NOTATION_PLAIN,     /* nothing is rewritten */
    NOTATION_POINT,     /* as the user said */
    NOTATION_COMMA,     /* as the user said */
    NOTATION_SEMICOLON, /* either mark is decimal, and what could be thousands is refused */
} Notation;

/* Whether the text is a number in some notation other than the plain one. */
bool notation_fits_any(Bytes text);

typedef struct {
    Notation notation;
    bool keeps_plain; /* what is a plain number already is never touched */
} Numerals;

/* Rewrites the numbers of each column, and says whether any had a decimal comma. Other text with
 * commas, such as lists, keeps a column as it is unless the user named the notation; so does a
 * state with a comma in `table`, which may be NULL and else has the same columns. O(cells). */
Status notation_apply(Task *task, Upload *upload, const Table *table, Numerals numerals,
                      bool *commas);
