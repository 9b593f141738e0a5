/* Sheets and tables from CSV text. Whoever gets one frees it. */
#pragma once

#include "core/table/table.h"
#include "tests/support/harness.h"

/* The text reaches the reader in pieces of this size. */
Status upload_from_csv(Bytes text, size_t piece, Upload *upload);

/* As batch 1, with nothing declared but the role of a column named key, weight or interventions. */
Status table_from_csv(const char *text, Table **table);

/* Checks and appends the rows as the next batch. */
Status table_add_csv(Table *table, const char *text, bool *reshaped);

/* The export, in the test's arena. */
const char *sheet_as_csv(const Sheet *sheet);
