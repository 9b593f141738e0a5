#include "server/store/migrate.h"

#include <inttypes.h>
#include <stdio.h>

#include "server/base/embedded.h"

enum {
    APPLICATION_ID = 0x706F6764
}; /* "pogd" */

static bool is_migration(const EmbeddedFile *file) {
    return file->path && strncmp(file->path, "migrations/", strlen("migrations/")) == 0;
}

static Status read_version(Task *task, Db *db, int64_t *version) {
    Rows rows = db_query(task, db,
                         "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)"
                         " FROM pragma_user_version, pragma_application_id",
                         NULL);
    if (!rows_next(&rows))
        return rows.status;
    *version = rows_int(&rows, 0);
    bool foreign = rows_int(&rows, 1) != APPLICATION_ID && rows_int(&rows, 2) > 0;
    db_end_statements(db);
    return foreign ? FAIL(task, INVALID, "It is another program's database.") : STATUS_OK;
}

Status db_migrate(Task *task, Db *db) {
    const EmbeddedFile *migrations = embedded_files;
    while (migrations->path && !is_migration(migrations))
        migrations++;
    int64_t version = 0, newest = 0;
    while (is_migration(&migrations[newest]))
        newest++;
    TRY(read_version(task, db, &version));
    if (version < 0 || version > newest)
        return FAIL(task, INVALID,
                    "Its format is version %" PRId64 ", newer than this pogd's %" PRId64
                    ". Upgrade pogd.",
                    version, newest);
    if (version == newest)
        return STATUS_OK;
    Text script = {0};
    TRY(text_printf(task, &script, "BEGIN IMMEDIATE;"));
    for (; version < newest; version++)
        TRY(text_printf(task, &script, "%s\n", migrations[version].data));
    TRY(text_printf(task, &script,
                    "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64 "; COMMIT;",
                    APPLICATION_ID, newest));
    return db_run_script(task, db, script.items);
}

Status db_touch(Task *task, Db *db) {
    char sql[64];
    snprintf(sql, sizeof sql, "PRAGMA application_id = %d", APPLICATION_ID);
    return db_run_script(task, db, sql);
}
