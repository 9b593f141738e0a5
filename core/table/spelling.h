/* What makes two spellings one value. All text here is UTF-8. */
#pragma once

#include "core/base/text.h"

/* Without the white space at its ends, no-break spaces included. */
Bytes spelling_trim(Bytes text);

/* With each accent joined to its letter (NFC), as macOS does not write it. It may be the same
 * bytes. */
Status spelling_compose(Task *task, Bytes text, Bytes *composed);

/* Text that all spellings of a value share, ending with a NUL: a number's plain form, else the
 * text with its accents composed and, if `fold`, its letter case folded. */
Status spelling_key(Task *task, Bytes text, bool fold, Bytes *key);

/* True of most text that is its own key without folding, and of no other. */
bool spelling_is_key(Bytes text);

/* Text that likely slips share: it drops case, width, spaces, underscores, leading zeros and a
 * final stop. It is for warnings, and too loose to merge by. */
Status spelling_skeleton(Task *task, Bytes text, Bytes *skeleton);

/* Whether letter case is unlikely to carry meaning: true of No, YES and Type 2, not of aa or mM. */
bool spelling_is_word(Bytes text);

/* INVALID unless the text is UTF-8 without a NUL. */
Status spelling_check(Task *task, Bytes text);

/* The arguments of "%.*s" for as much of a value as a message should show. */
#define SHOWN(text) spelling_shown_size(text), (text).data
int spelling_shown_size(Bytes text);
