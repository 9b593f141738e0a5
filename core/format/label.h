/* Names and states in network files. Other tools accept few characters there, so the rest are
 * written as in XML names: "blood pressure" becomes blood_x0020_pressure. */
#pragma once

#include "core/base/text.h"

typedef enum {
    LABEL_NAME,         /* a variable: letters, digits and underscores */
    LABEL_BARE_STATE,   /* also a whole number, and inner points and hyphens */
    LABEL_QUOTED_STATE, /* between quotes: most of ASCII */
} LabelStyle;

/* Other tools refuse a variable of one state, so it is written with this as its second, at
 * probability 0. No text is escaped to it. */
#define LABEL_STAND_IN "_unused_"

/* `text` is UTF-8. */
Status label_escape(Task *task, const char *text, LabelStyle style, const char **label);

/* MALFORMED unless the label is UTF-8 without a NUL. */
Status label_unescape(Task *task, Bytes label, const char **text);
