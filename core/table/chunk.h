/* A run of a sheet's rows as bytes that stand alone: a chunk holds the spellings that it uses and
 * no others. So appends do not depend on each other, and a deleted value goes with its last row.
 *
 *     chunk   = count of batches, batch..., column...
 *     batch   = twice the seconds since the batch before, plus 1 if details follow
 *     details = how much its number is above the one before, rows, author (a text; empty for none)
 *     column  = count of spellings, text..., one code a row
 *
 * Without details a batch is one row, with the next number and the same author. The first follows
 * the chunk's base, at time 0. Numbers and texts are those of core/base/packing.h. Codes take the
 * fewest bits that tell the spellings apart, lowest bit first, and each column's are padded to a
 * whole byte. They are left out where each row has a spelling of its own. */
#pragma once

#include "core/table/sheet.h"

/* Rows [first, end), of which there must be some. No batch's number may be below `base`.
 * O(cells), whatever the size of the sheet. */
Status chunk_encode(Task *task, const Sheet *sheet, size_t first, size_t end, uint64_t base,
                    Bytes *chunk);

/* Appends a chunk to a sheet with the same columns. STORAGE if the bytes are no such chunk. */
Status chunk_decode(Task *task, Sheet *sheet, Bytes chunk, uint64_t base);
