/* What a column's name or a value suggests. */
#pragma once

#include "core/base/text.h"

/* Mostly by the last word of the name, in rising strength. */
typedef enum {
    HINT_NONE,
    HINT_SERIAL,     /* visit_no: an identifier if no value repeats */
    HINT_CODE,       /* zip, patient_no: its numbers measure nothing */
    HINT_DATE,       /* visit_date: its numbers are days or seconds since some epoch */
    HINT_IDENTIFIER, /* PatientID */
} NameHint;

NameHint hint_of_name(const char *name);

/* Whether the number could be a spreadsheet's serial for a day from 2010 to 2039, or is a date
 * such as 20240131. */
bool hint_is_day_number(double value);

/* Whether the state is what some write for no value, though not always: ".", "-", #DIV/0!, -999. */
bool hint_is_placeholder(const char *state);

/* Whether the text starts with a date (2024-01-31, 1/31/24, 31 Jan 2024, Jan 31, 2024) or is a time
 * with seconds. It must end with a NUL. */
bool hint_is_date(Bytes text);

/* Whether the text is a number with a currency or a unit: $12.50, 71 kg, 71kg, 5%. It must end with
 * a NUL. */
bool hint_is_quantity(Bytes text);
