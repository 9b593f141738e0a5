/* Decimal numbers in text. 1, +1, 1.0 and 1e0 are one number, however many digits it takes to tell
 * two apart. A leading zero, as in 007, marks a code, which is not a number. */
#pragma once

#include "core/base/text.h"

typedef struct {
    double value;
    char text[64]; /* the same for every spelling of the number: "1", "-0.25", "1e+30" */
} Number;

/* Whether all of the text is a finite number of at most 40 digits, with a point for its decimals.
 */
bool number_parse(Bytes text, Number *number);

/* The same without the text, which is most of the work. */
bool number_read(Bytes text, double *value);

/* The shortest decimal that reads back as this finite value. */
Number number_of(double value);

/* The size of the plus, hyphen or typographic minus that starts the text, or 0. */
size_t number_sign_size(Bytes text);
