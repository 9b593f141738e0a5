/* Replacing or deleting one row in place, with the result of a table built anew from the changed
 * sheet. It is planned without changing the table, so that memory can wait for the disk. */
#pragma once

#include "core/table/table.h"

/* It lives in the task's arena. */
typedef struct {
    size_t row;
    const Sheet *replacement; /* one aligned row with the same key, or NULL to delete */
    /* False if a ruling would change, if the replacement is at fault, or if erased spellings have
     * piled up. A new table then gives the result, or the error. */
    bool in_place;
    uint64_t total;   /* the table's weight afterwards */
    uint64_t *slacks; /* by column: what its ruling has left afterwards */
} Correction;

/* Completes a correction whose row and replacement are set. It visits the spellings of those
 * columns that change, except where a ruling has slack. */
Status correction_plan(Task *task, const Table *table, Correction *correction);

/* Only memory can fail, and the table is then fit for nothing. The codes of a column are searched
 * for a spelling's last row, and moved up after a deletion: a pass at the speed of memory. */
Status correction_apply(Task *task, Table *table, const Correction *correction);
