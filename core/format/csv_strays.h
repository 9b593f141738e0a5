/* Lines that were read as rows or as the header, but that their author did not mean so. */
#pragma once

#include "core/table/upload.h"

/* Refuses a repeated header and, unless `keep_last`, totals or a note below the table. A last row
 * that is `marked` as a record is no note. Warns of a
 * header that looks like a row, and of a first row that looks like a header. O(rows + spellings).
 */
Status csv_strays_check(Task *task, Upload *upload, bool keep_last, bool marked);
