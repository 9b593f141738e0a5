/* Which request brought each row, when, and by whom. Where rows come one at a time this is a cost
 * of every row, so a small batch that follows the one before it closely takes two bytes. */
#pragma once

#include "core/base/interner.h"

/* The rows that came in one request. */
typedef struct {
    uint64_t number;    /* rising */
    size_t first, rows; /* no rows: there is no such batch */
    uint32_t time;      /* in seconds since 1970 */
    const char *author; /* or NULL; it borrows from the log */
    size_t run, step;   /* where it stands in the log */
} Batch;

typedef struct BatchRun BatchRun;
typedef struct BatchStep BatchStep;

/* Zero is empty. It owns its memory, and may be moved by assignment. */
typedef struct {
    LIST(BatchRun) runs;
    LIST(BatchStep) steps;
    Arena arena;
    Interner authors;
    size_t rows;
    uint64_t last_number;
    uint32_t last_time;
} BatchLog;

/* Takes the batch's number, rows, time and author. The last one grows if it has the same number. */
Status batches_add(Task *task, BatchLog *log, Batch batch);

/* Adds to every number: for batches that get theirs only when they are written. */
void batches_renumber(BatchLog *log, uint64_t offset);

/* Later rows move up, and a batch goes with its last row. O(batches), at a hundredth of the cost of
 * visiting them. */
void batches_drop_row(BatchLog *log, size_t row);

/* The batch that holds a row, and the first with this number or a higher one. O(log batches). */
Batch batches_at_row(const BatchLog *log, size_t row);
Batch batches_from(const BatchLog *log, uint64_t number);

/* O(1). */
Batch batches_next(const BatchLog *log, Batch batch);

size_t batches_bytes(const BatchLog *log);
void batches_free(BatchLog *log);
