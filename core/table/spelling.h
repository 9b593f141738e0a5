/* What makes two spellings one value. All text here is UTF-8. */
#pragma once

#include "core/base/text.h"

/* Without the white space at its ends, no-break spaces included. */
Bytes spelling_trim(Bytes text);

/* Text that all spellings of a value share, ending with a NUL: a number's plain form, else the
 * text with its accents composed and, if `fold`, its letter case folded. */
Status spelling_key(Task *task, Bytes text, bool fold, Bytes *key);
