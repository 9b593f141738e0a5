/* Copying a table's rows into a view, which shares nothing with the table. */
#pragma once

#include "core/table/table.h"

/* Up to `count` rows from `first` on, of the named variables or, with NULL, of all that learning
 * uses. A row of no weight has no missing cells, so that it changes nothing at all.
 * O(cells + states). */
Status table_view(Task *task, const Table *table, const Names *names, size_t first, size_t count,
                  View *view);

/* All rows, with the named columns read as these variables. O(cells + spellings). */
Status table_view_as(Task *task, const Table *table, Names names, const Variable *variables,
                     View *view);
