/* One field of a CSV that is safe to open in a spreadsheet. Text that would run as a formula gets
 * an apostrophe in front, and reading takes it off again. Numbers are left alone. */
#pragma once

#include "core/base/text.h"

/* Appends the value, guarded and quoted if need be, with no separator. */
Status csv_field_write(Task *task, Text *text, Bytes value);

/* Undoes the guard on a field whose quotes are already gone. */
Bytes csv_field_unguard(Bytes field);
