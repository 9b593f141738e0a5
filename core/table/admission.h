/* Checking new rows against a table without changing it, so that memory can wait for the disk. */
#pragma once

#include "core/table/keys.h"

typedef struct {
    const char *variable;
    Words states;
} NewStates;

/* It lives in the task's arena, and borrows nothing from the table. */
typedef struct {
    /* Admissions with none hold together and in any order, if their keys differ and the sums of
     * their rows and weights are within the limits. */
    RevisionList revisions;
    KeyHashes keys;
    size_t rows;
    uint64_t weight;
    LIST(NewStates) new_states;
    Notes notes;
} Admission;

/* Puts the upload's columns in the table's order, and adds empty ones for those it may lack. */
Status table_align(Task *task, const Table *table, Upload *upload);

/* Fails unless the aligned rows can be appended as the batch of this number. O(cells of the
 * upload), and the spellings of those columns that it revises. */
Status table_admit(Task *task, const Table *table, const Upload *upload, uint64_t batch,
                   Admission *admission);

/* The states that no row before a stored batch has, and one of its own does, as the
 * table is now. O(cells up to its end). */
Status table_recall_new_states(Task *task, const Table *table, Batch batch, Admission *admission);
