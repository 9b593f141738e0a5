/* The log of what sources have said about pairs of variables. Reports name their variables, so they
 * outlive any set of candidates. */
#pragma once

#include "core/base/interner.h"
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
    uint32_t topic; /* the number that its ledger gave to its source and pair */
} Report;

/* In order of arrival; a report's number is its place plus one. Zero is an empty log. */
typedef LIST(Report) ReportLog;

/* A copy that borrows the reports' strings, which last as long as their ledger. */
Status reports_copy(Task *task, const ReportLog *log, ReportLog *copy);

/* The finding as seen from the end whose name comes first. */
Finding report_finding_in_order(const Report *report);

/* A log, and which report stands on each topic. Zero is empty. It always grows in the same arena.
 */
typedef struct {
    ReportLog log;
    Interner topics;
    LIST(uint32_t) standing; /* by topic: the report's number, or 0 */
} Ledger;

/* Appends a copy of a report, with the status that it has. O(1). */
Status ledger_append(Task *task, Ledger *ledger, const Report *report);

typedef struct {
    uint32_t place;
    ReportStatus status;
} StatusChange;

/* A change to a ledger, kept apart until it has been stored. Fill in the first field. */
typedef struct {
    const Ledger *ledger;
    Ledger added;               /* their places follow the ledger's */
    LIST(StatusChange) changes; /* to the ledger's own reports, each at most once */
} Amendment;

/* Adds a report whose status is standing, unless it repeats one that stands. A named source
 * replaces its earlier report on the pair. Unnamed reports count as one source, but one that
 * differs may be another person's, and is a CONFLICT. `place` is where the report stands. O(1). */
Status amendment_add(Task *task, Amendment *amendment, const Report *report, size_t *place);

/* Makes an empty amendment leave the log as if a report had never been made: the one that it
 * replaced stands again. */
Status amendment_withdraw(Task *task, Amendment *amendment, size_t place);

/* Takes, in the ledger's arena, all the memory that ledger_amend needs. The log reads as before. */
Status ledger_prepare(Task *task, Ledger *ledger, Amendment *amendment);
void ledger_amend(Ledger *ledger, const Amendment *amendment);
