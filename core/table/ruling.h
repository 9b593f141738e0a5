/* What to make of a column, judged by its name and its values, never by their order. */
#pragma once

#include "core/table/treatment.h"

/* Sets all of the ruling but `through`. A column of many numbers with other text among them is
 * INVALID. O(n log n) in the spellings. */
Status ruling_reach(Task *task, const Declaration *declared, Census *census, Ruling *ruling);

/* Whether the declaration leaves anything for the rows to decide. */
bool ruling_needs_rows(const Declaration *declared);
