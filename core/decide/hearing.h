/* What a log of reports comes to for one set of candidates. It follows the log at a cost that does
 * not grow with it, and always grows in the same arena. After a failure it is of no further use. */
#pragma once

#include "core/decide/candidates.h"
#include "core/decide/testimony.h"

/* Places in a log, kept as a graph keeps its nodes: distinct and rising. */
typedef NodeSet ReportPlaces;

typedef struct {
    const CandidateSet *set;
    uint32_t sources;
    Testimony testimony;
    ReportPlaces unmatched; /* rising: the standing reports that no candidate agrees with */
    int32_t *refutations;   /* by candidate: the standing reports that rule it out */

    /* As of the last hearing_sum_up. */
    double
        *log_weights; /* by candidate: of its prior times the reports' likelihood; or -INFINITY */
    bool possible;    /* whether any candidate is left */
    uint8_t *open;    /* by disputed pair: how many of `sources` answers are still to be had */
} Hearing;

/* Of a whole log, summed up. It borrows the set. */
Status hearing_of(Task *task, const ReportLog *log, const CandidateSet *set, uint32_t sources,
                  Hearing *hearing);

/* Counts the report at a place of the log in (`times` is 1) or out (-1). O(candidates) at worst. */
Status hearing_count(Task *task, Hearing *hearing, const Report *report, size_t place, int times);

/* O(candidates × the disputed pairs that have reports). */
void hearing_sum_up(Hearing *hearing);

/* Counts an amendment that its ledger has not had yet in, or out again, and sums up. */
Status hearing_amend(Task *task, Hearing *hearing, const Amendment *amendment, int times);

/* The first report of such an amendment that would leave no candidate, or NULL. The task's arena is
 * scratch. */
Status hearing_foresee(Task *task, const Hearing *hearing, const Amendment *amendment,
                       const Report **fatal);
