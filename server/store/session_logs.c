/* A session's reports and renewals. */
#include "server/store/sessions.h"

static Status report_insert(Task *task, Db *db, int64_t key, int64_t number, const Report *report,
                            const char *actor) {
    return db_run(task, db,
                  "INSERT INTO session_reports"
                  " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, unixepoch(), NULL, NULL)",
                  ARGS(db_int(key), db_int(number), db_text(report->between[0]),
                       db_text(report->between[1]), db_int(report->finding),
                       db_real(report->reliability), db_text(report->source),
                       db_int((int64_t)report->rows), db_int(report->status), db_text(actor)));
}

static Status report_update(Task *task, Db *db, int64_t key, int64_t number, ReportStatus status,
                            const char *actor) {
    return db_run(task, db,
                  "UPDATE session_reports SET status = ?1, withdrawn_by = iif(?2, ?3, NULL),"
                  " withdrawn = iif(?2, unixepoch(), NULL) WHERE session = ?4 AND number = ?5",
                  ARGS(db_int(status), db_int(status == REPORT_WITHDRAWN), db_text(actor),
                       db_int(key), db_int(number)));
}

Status reports_amend(Task *task, Db *db, int64_t key, const Amendment *amendment,
                     const char *actor) {
    for (size_t i = 0; i < amendment->changes.count; i++) {
        StatusChange change = amendment->changes.items[i];
        TRY(report_update(task, db, key, change.place + 1, change.status, actor));
    }
    int64_t number = (int64_t)amendment->ledger->log.count;
    for (size_t i = 0; i < amendment->added.log.count; i++)
        TRY(report_insert(task, db, key, ++number, &amendment->added.log.items[i], actor));
    return STATUS_OK;
}

static Status read_report(const Rows *rows, StoredReport *stored) {
    *stored = (StoredReport){.number = rows_int(rows, 0),
                             .report = {.finding = (Finding)rows_int(rows, 3),
                                        .reliability = rows_real(rows, 4),
                                        .rows = (size_t)rows_int(rows, 6),
                                        .status = (ReportStatus)rows_int(rows, 7)},
                             .created = rows_int(rows, 9),
                             .withdrawn = rows_int(rows, 11)};
    TRY(rows_text(rows, 1, &stored->report.between[0]));
    TRY(rows_text(rows, 2, &stored->report.between[1]));
    TRY(rows_text(rows, 5, &stored->report.source));
    TRY(rows_text(rows, 8, &stored->actor));
    return rows_text(rows, 10, &stored->withdrawn_by);
}

Status reports_select(Task *task, Db *db, int64_t key, int64_t after, int64_t limit,
                      StoredReports *reports) {
    Rows rows = db_query(task, db,
                         "SELECT number, first, second, finding, reliability, source, rows, status,"
                         " actor, created, withdrawn_by, withdrawn FROM session_reports"
                         " WHERE session = ? AND number > ? ORDER BY number LIMIT ?",
                         ARGS(db_int(key), db_int(after), db_int(limit)));
    while (rows_next(&rows)) {
        StoredReport stored;
        TRY(read_report(&rows, &stored));
        PUSH(task, reports, stored);
    }
    return rows.status;
}

Status renewal_insert(Task *task, Db *db, int64_t key, const Renewal *renewal) {
    TRY(db_run(task, db, "INSERT INTO session_renewals VALUES (?, ?, ?, ?, ?, ?, ?, unixepoch())",
               ARGS(db_int(key), db_int(renewal->number), db_text(renewal->former_set),
                    db_text(renewal->candidate_set), db_text(renewal->reason),
                    db_int((int64_t)renewal->rows), db_text(renewal->actor))));
    return db_run(task, db, "UPDATE sessions SET candidate_set = ? WHERE resource = ?",
                  ARGS(db_text(renewal->candidate_set), db_int(key)));
}

Status renewals_select(Task *task, Db *db, int64_t key, int64_t after, int64_t limit,
                       Renewals *renewals) {
    Rows rows = db_query(task, db,
                         "SELECT number, former_set, candidate_set, reason, rows, actor, created"
                         " FROM session_renewals WHERE session = ? AND number > ?"
                         " ORDER BY number LIMIT ?",
                         ARGS(db_int(key), db_int(after), db_int(limit)));
    while (rows_next(&rows)) {
        Renewal renewal = {.number = rows_int(&rows, 0),
                           .rows = (uint64_t)rows_int(&rows, 4),
                           .created = rows_int(&rows, 6)};
        TRY(rows_text(&rows, 1, &renewal.former_set));
        TRY(rows_text(&rows, 2, &renewal.candidate_set));
        TRY(rows_text(&rows, 3, &renewal.reason));
        TRY(rows_text(&rows, 5, &renewal.actor));
        PUSH(task, renewals, renewal);
    }
    return rows.status;
}
