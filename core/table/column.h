/* Keeping one column of a table in step with its sheet. */
#pragma once

#include "core/table/table.h"

/* Counts its spellings, makes its ruling if the review asks, and finds its states. */
Status column_build(Task *task, Table *table, uint32_t index, Review review, const Places *places);

/* Takes in the rows from `first` on. `revised` may be NULL. It may set `reshaped`. */
Status column_catch_up(Task *task, Table *table, uint32_t index, size_t first,
                       const Ruling *revised, bool *reshaped);

Census column_census(const Table *table, uint32_t column);

/* Blames the first row that holds the census's culprit, whose spellings from `first` on are those
 * of the sheet's column. */
void census_blame(Task *task, const Census *census, size_t first, const Sheet *sheet,
                  uint32_t column, const Places *places);
