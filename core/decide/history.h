/* How some candidates' probabilities came to be what they are. Nothing is recorded on the way: the
 * rows and reports are played again, so a history is the same after a restart, and shows nothing of
 * rows or reports that were withdrawn. */
#pragma once

#include "core/decide/judge.h"

typedef struct {
    uint64_t rows;         /* by weight */
    size_t report;         /* the number of the report that led here; 0 if rows did */
    double *probabilities; /* of the chosen candidates */
} HistoryPoint;

typedef LIST(HistoryPoint) History;

typedef struct {
    const CandidateSet *set;
    const Settings *settings;
    const ReportLog *log;
    const RowSource *source; /* or NULL */
    size_t rows;
    const uint32_t *chosen;
    uint32_t chosen_count;
    uint32_t points; /* at least 1 */
} Replay;

/* The start; up to `points` prefixes of the rows, evenly spaced in their logarithm and ending with
 * the last row; and up to `points` of the latest reports, each at the rows that it was made on. A
 * moment at which the reports leave no candidate of this set is passed over. One pass over the rows
 * for each leader that it meets. */
Status history_replay(Task *task, const Replay *replay, History *history);
