/* The log of what sources have said about pairs of variables, and what it comes to. Reports name
 * their variables, so they outlive any set of candidates. */
#pragma once

#include "core/decide/candidates.h"
#include "core/policy/finding.h"

enum {
    REPORTS_MAX = 10000
};

typedef enum {
    REPORT_STANDING,
    REPORT_REPLACED, /* by a later one from the same source on the same pair */
    REPORT_WITHDRAWN,
} ReportStatus;

/* "standing", "replaced" and "withdrawn", by ReportStatus. */
extern const char *const report_status_names[REPORT_WITHDRAWN + 1];

typedef struct {
    const char *between[2]; /* as given: FINDING_FORWARD is from the first to the second */
    Finding finding;
    double reliability;
    const char *source; /* NULL: unnamed */
    size_t rows;        /* that the dataset held when it was made */
    ReportStatus status;
    uint64_t topic; /* a hash of the source and the pair, which the log fills in */
} Report;

/* In order of arrival; a report's number is its place plus one. Zero is an empty log. */
typedef LIST(Report) ReportLog;

/* A deep copy, so that a change can be tried and dropped. */
Status reports_copy(Task *task, const ReportLog *log, ReportLog *copy);

/* Appends a copy of a standing report, unless it repeats one that stands. A named source replaces
 * its earlier report on the pair. Unnamed reports count as one source, but one that differs may be
 * another person's, and is a CONFLICT. `place` is where the report stands. O(reports), at one
 * comparison of hashes each. */
Status reports_add(Task *task, ReportLog *log, const Report *report, size_t *place);

/* Appends a copy of a report from a stored log, with its status. */
Status reports_restore(Task *task, ReportLog *log, const Report *report);

/* Leaves the log as if that report had never been made: the one it replaced stands again. */
void reports_withdraw(ReportLog *log, size_t place);

/* All that stands on one pair. */
typedef struct {
    Edge pair; /* the lower node first */
    uint32_t sources;
    /* By Link: the log-likelihood, or -INFINITY. It does not depend on the order of the reports. */
    double logs[ANSWER_COUNT];
} PairReports;

/* By rising pair. */
typedef LIST(PairReports) Testimony;

/* Reports on a variable that `nodes` lacks are passed over. O(reports × log). */
Status reports_gather(Task *task, const ReportLog *log, Names nodes, Testimony *testimony);

/* NULL if nothing stands on the pair of these two nodes. O(log pairs). */
const PairReports *testimony_find(const Testimony *testimony, Node u, Node v);

typedef LIST(uint32_t) ReportPlaces;

/* The standing reports that no candidate agrees with. O(reports × candidates) at worst. */
Status reports_unmatched(Task *task, const ReportLog *log, const CandidateSet *set,
                         ReportPlaces *places);
