/* Sessions in the database: their settings, their progress, and the logs of reports and renewals.
 */
#pragma once

#include "core/decide/recipe.h"
#include "core/decide/reports.h"
#include "core/decide/settings.h"
#include "server/store/db.h"

/* What a session is made from. Only `candidate_set` ever changes. */
typedef struct {
    const char *dataset;       /* or NULL */
    const char *candidate_set; /* NULL in a request that leaves it to the recipe */
    Settings settings;
    Recipe recipe;
} SessionPlan;

/* What a check has looked at. */
typedef struct {
    size_t rows, reports;
} CheckMark;

typedef struct {
    uint64_t first_version; /* the dataset's, when the session was made */
    uint64_t changes;
    uint32_t renewals;
    CheckMark checked;
} SessionProgress;

Status session_insert(Task *task, Db *db, int64_t key, const SessionPlan *plan,
                      const SessionProgress *progress);

/* The lists and the matrix of the plan are read only if `whole`. */
Status session_select(Task *task, Db *db, int64_t key, bool whole, SessionPlan *plan,
                      SessionProgress *progress);

/* NOT_FOUND if the session has been deleted. */
Status session_update(Task *task, Db *db, int64_t key, const SessionProgress *progress);

/* A packed set of one DAG, or no bytes. What is selected is copied to the task's arena. */
Status session_update_challenger(Task *task, Db *db, int64_t key, Bytes packed);
Status session_select_challenger(Task *task, Db *db, int64_t key, Bytes *packed);

Status reports_amend(Task *task, Db *db, int64_t key, const Amendment *amendment,
                     const char *actor);

typedef struct {
    int64_t number;
    Report report;
    const char *actor, *withdrawn_by;
    int64_t created, withdrawn;
} StoredReport;
typedef LIST(StoredReport) StoredReports;

/* Up to `limit` reports with numbers above `after`. */
Status reports_select(Task *task, Db *db, int64_t key, int64_t after, int64_t limit,
                      StoredReports *reports);

typedef struct {
    int64_t number;
    const char *former_set, *candidate_set, *reason;
    uint64_t rows;
    const char *actor;
    int64_t created;
} Renewal;
typedef LIST(Renewal) Renewals;

/* Logs a renewal, as of now, and moves the session to its set. */
Status renewal_insert(Task *task, Db *db, int64_t key, const Renewal *renewal);

Status renewals_select(Task *task, Db *db, int64_t key, int64_t after, int64_t limit,
                       Renewals *renewals);
