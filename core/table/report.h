/* What was made of each column, for the user. Everything is copied into the task's arena. */
#pragma once

#include "core/table/table.h"

typedef struct {
    const char *spelling;
    uint8_t state; /* VIEW_MISSING for a word that means no value */
    uint64_t weight;
} Respelling;

typedef struct {
    const char *name;
    Treatment treatment;
    Words states;
    uint64_t missing; /* the weight of its cells without a value */
    /* The missing words that occur and, for a category, the spellings that are not labels. */
    LIST(Respelling) respellings;
} ColumnReport;

typedef struct {
    LIST(ColumnReport) columns; /* those with a name, in the order of the upload */
    Notes warnings;
} TableReport;

/* O(spellings). */
Status table_report(Task *task, const Table *table, TableReport *report);

/* Adds what the user should know about one column. */
Status report_warn(Task *task, const Treatment *treatment, const Census *census,
                   const Meaning *meaning, Notes *notes);
