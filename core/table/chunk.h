/* A run of a sheet's rows as bytes that stand alone: a chunk holds the spellings that it uses and
 * no others. So appends do not depend on each other, and a deleted value goes with its last row.
 *
 *     chunk   = count of batches, batch..., column...
 *     batch   = number less the chunk's base, rows, time, author (a text; empty for none)
 *     column  = count of spellings, text..., one code a row
 *     text    = size, bytes
 *
 * Numbers are unsigned LEB128. Codes take the fewest bits that tell the spellings apart, lowest bit
 * first, and each column's are padded to a whole byte. */
#pragma once

#include "core/table/sheet.h"

/* Rows [first, end), of which there must be some. No batch's number may be below `base`.
 * O(cells), whatever the size of the sheet. */
Status chunk_encode(Task *task, const Sheet *sheet, size_t first, size_t end, uint64_t base,
                    Bytes *chunk);

/* Appends a chunk to a sheet with the same columns. STORAGE if the bytes are no such chunk. */
Status chunk_decode(Task *task, Sheet *sheet, Bytes chunk, uint64_t base);
