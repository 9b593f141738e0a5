/* Columns that describe a row and are no variables: its weight, and what was set in it by
 * intervention. These read any sheet with the table's columns. */
#pragma once

#include "core/table/table.h"

/* Finds those columns and the key's, and refuses two of one role. */
Status specials_locate(Task *task, Table *table);

/* Checks rows [first, end), and adds what they say to `specials`, which lives in `home`. */
Status specials_extend(Task *task, const Table *table, const Sheet *sheet, size_t first, size_t end,
                       const Places *places, Arena *home, Specials *specials);

/* Adds the weight of each of the rows [first, end) to its spelling's in one column, if that is
 * among the first `count`. */
void specials_tally(const Table *table, const Sheet *sheet, const Specials *specials,
                    uint32_t column, size_t first, size_t end, uint64_t *weights, size_t count);

static inline uint64_t specials_weight(const Table *table, const Sheet *sheet,
                                       const Specials *specials, size_t row) {
    if (table->weight == COLUMN_NONE)
        return 1;
    return specials->weights.items[sheet_code(&sheet->columns.items[table->weight], row)];
}

/* LIMIT past TABLE_MAX_WEIGHT. */
Status specials_limit_weight(Task *task, uint64_t total);
