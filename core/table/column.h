/* Keeping one column of a table in step with its sheet. */
#pragma once

#include "core/table/table.h"

/* Counts its spellings, makes its ruling if the review asks, and finds its states. Several columns
 * may be built at once. */
Status column_build(Task *task, Table *table, uint32_t index, Review review, const Places *places);

/* The same from `old`, which has the same treatment, rows and weights. O(spellings). */
Status column_inherit(Task *task, Table *table, uint32_t index, const Column *old);

/* Takes in the rows from `first` on. `revised` may be NULL. It may set `reshaped`. */
Status column_catch_up(Task *task, Table *table, uint32_t index, size_t first,
                       const Ruling *revised, bool *reshaped);

/* A row of this code and weight has left the sheet, and rows [first, end) have taken its place. */
Status column_correct(Task *task, Table *table, uint32_t index, uint32_t code, uint64_t weight,
                      size_t first, size_t end);

size_t column_bytes(const Column *column);
void column_free(Column *column);

/* The first spellings, whose weights are kept. O(1). */
Census column_kept_census(const Table *table, uint32_t index);

/* All spellings. O(1), or O(rows) where they are more than those kept. */
Status column_census(Task *task, const Table *table, uint32_t index, Census *census);

/* Of the rows before `end`, and then of the spellings of `added`, if any, with no weight yet. The
 * caller may change `*weights`, which are the census's. */
Status column_census_with(Task *task, const Table *table, uint32_t index, size_t end,
                          const Dictionary *added, Census *census, uint64_t **weights);

/* Blames the first row that holds the census's culprit, whose spellings from `first` on are those
 * of the sheet's column. */
void census_blame(Task *task, const Census *census, size_t first, const Sheet *sheet,
                  uint32_t column, const Places *places);
