/* A dataset in memory: a sheet of spellings, and what each column's treatment makes of them. Any
 * number of threads may read a table that none is changing. Rows are added in place, and
 * most single ones corrected so; every other change builds a new table. */
#pragma once

#include "core/table/meaning.h"
#include "core/table/upload.h"

#define COLUMN_NONE UINT32_MAX
#define TABLE_MAX_WEIGHT UINT64_C(1000000000000000) /* in all, so that a double holds any count */

typedef struct {
    Arena arena; /* of the treatment and the variable, which are replaced together */
    Treatment treatment;
    Variable variable;  /* without cells */
    size_t label_bytes; /* its states lie in one block of this size */
    bool contested;
    /* Both own their memory. Past DICTIONARY_EXACT spellings, weights are counted when needed. */
    LIST(uint64_t) weights; /* by spelling: of the rows that hold it */
    LIST(uint8_t) states;   /* by spelling */
} Column;

typedef LIST(uint32_t) ColumnList;

/* What the weight and interventions columns say about a sheet's rows. */
typedef struct {
    LIST(uint64_t) weights; /* by spelling of the weight column */
    uint64_t total;
    LIST(ColumnList) targets; /* by spelling of the interventions column */
} Specials;

typedef struct {
    Arena arena;
    Sheet sheet;
    Column *columns; /* beside the sheet's */
    Names names;
    uint32_t *by_name; /* the column of each name */
    Interner folded_names;
    uint32_t *by_folded_name;            /* COLUMN_NONE where two names fold alike */
    uint32_t key, weight, interventions; /* columns, or COLUMN_NONE */
    Specials specials;
    CodeIndex keys;
    bool borrows_sheet;
    size_t erased_bytes; /* of the spellings that corrections have left unused */
} Table;

/* Which rulings are made anew. */
typedef struct {
    bool unsettled;     /* those that are not settled */
    uint64_t corrected; /* if not 0, also those that rest on this batch; one that fails stays */
} Review;

/* Takes the sheet, leaving an empty one, and copies one treatment for each column. A ruling is
 * made on the batches up to its `through`, and on as many more as it takes to settle it: the same
 * rows that would have decided it on arrival. `places` may be NULL. O(cells). */
Status table_new(Task *task, Sheet *sheet, const Treatment *treatments, Review review,
                 const Places *places, Table **table);

/* A table with other treatments over the same sheet, which it borrows, and which must not change
 * meanwhile. Rulings that are not settled are made anew, and only those columns' rows are read,
 * unless the weights may differ. */
Status table_treat(Task *task, const Table *old, const Treatment *treatments, Table **table);

/* Gives the sheet to the table that borrowed it. */
void table_hand_over(Table *old, Table *table);

/* Accepts NULL. */
void table_free(Table *table);
size_t table_bytes(const Table *table);

/* The column of this name, or else of the only name that differs just in letter case. */
Status table_find_column(Task *task, const Table *table, const char *name, uint32_t *column);

/* Copies, which borrow from the table. */
Status table_treatments(Task *task, const Table *table, Treatment **treatments);

/* A column whose ruling or states change with new rows. */
typedef struct {
    uint32_t column;
    Ruling ruling;
} Revision;
typedef LIST(Revision) RevisionList;

/* Adds rows that table_admit has passed, with its revisions. `reshaped` says whether states or
 * earlier rows now read differently. Only memory can fail, and the table is then fit only for
 * reading its sheet. O(cells added), and a little more for a column that gains a spelling. */
Status table_append(Task *task, Table *table, const Sheet *rows, const RevisionList *revisions,
                    bool *reshaped);
