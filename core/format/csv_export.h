/* A sheet as CSV that reads back as the same sheet, and is safe to open in a spreadsheet. */
#pragma once

#include "core/table/sheet.h"

typedef struct CsvField CsvField;

/* Zero but for the range of rows. It lives in the arena of the task that writes. */
typedef struct {
    size_t row, end;
    size_t remembered; /* how many of each column's first spellings */
    CsvField *fields;  /* those as they are written, by code and then by column */
    uint32_t *band;    /* the codes of the rows up to band_end, by row and then by column */
    size_t band_start, band_end;
} CsvExport;

/* Appends the header if this is the first call, then rows until they end or the text has `enough`
 * bytes. The sheet may gain rows between calls. */
Status csv_export_some(Task *task, CsvExport *export, const Sheet *sheet, size_t enough,
                       Text *text);
