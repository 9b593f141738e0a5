#include "server/store/jobs.h"

Status job_insert(Task *task, Db *db, int64_t key, const char *route) {
    return db_run(task, db, "INSERT INTO jobs (resource, route) VALUES (?, ?)",
                  ARGS(db_int(key), db_text(route)));
}

Status job_update(Task *task, Db *db, int64_t key, const JobResult *result) {
    return db_run(task, db,
                  "UPDATE jobs SET outcome = ?, content_type = ?, body = ?"
                  " WHERE resource = ?",
                  ARGS(db_text(result->outcome), db_text(result->content_type),
                       db_blob(result->body), db_int(key)));
}

Status job_select(Task *task, Db *db, int64_t key, bool with_body, const char **route,
                  JobResult *result) {
    Rows rows = db_query(task, db,
                         "SELECT route, outcome, content_type, iif(?, body, NULL)"
                         " FROM jobs WHERE resource = ?",
                         ARGS(db_int(with_body), db_int(key)));
    if (!rows_next(&rows)) {
        TRY(rows.status);
        return FAIL(task, STORAGE, "The job's record is missing from the database.");
    }
    TRY(rows_text(&rows, 0, route));
    TRY(rows_text(&rows, 1, &result->outcome));
    TRY(rows_text(&rows, 2, &result->content_type));
    TRY(rows_bytes(&rows, 3, &result->body));
    return string_copy(task, result->body, &result->body.data);
}

Status jobs_delete_before(Task *task, Db *db, int64_t moment) {
    return db_run(task, db, "DELETE FROM resources WHERE kind = 'job' AND created < ?",
                  ARGS(db_int(moment)));
}
