#include "server/store/db.h"

#include <stdlib.h>

#include "core/base/interner.h"
#include "server/store/scrub.h"

enum {
    BUSY_MILLISECONDS = 5000
};

struct Db {
    sqlite3 *connection;
    Arena arena;
    Interner texts;
    LIST(sqlite3_stmt *) statements; /* by number in `texts` */
};

static Status failure(Task *task, sqlite3 *connection, int code) {
    if ((code & 0xFF) == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM)
        return FAIL_NO_MEMORY(task);
    if (code == SQLITE_CONSTRAINT_FOREIGNKEY)
        return FAIL(task, NOT_FOUND, "A resource that this request needs has just been deleted.");
    return FAIL(task, STORAGE, "The database failed: %s.", sqlite3_errmsg(connection));
}

Status db_open(Task *task, const char *path, bool writable, Db **db) {
    NEED(task, *db = calloc(1, sizeof **db));
    int flags = SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE |
                (writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    int code = sqlite3_open_v2(path, &(*db)->connection, flags, scrub_file_system());
    if (code == SQLITE_OK) {
        sqlite3_busy_timeout((*db)->connection, BUSY_MILLISECONDS);
        return STATUS_OK;
    }
    Status status = failure(task, (*db)->connection, code);
    db_close(*db);
    *db = NULL;
    return status;
}

void db_close(Db *db) {
    if (!db)
        return;
    for (size_t i = 0; i < db->statements.count; i++)
        sqlite3_finalize(db->statements.items[i]);
    sqlite3_close(db->connection);
    arena_free(&db->arena);
    free(db);
}

/* Only a reset is sure to end a statement, and it may not keep pointers to what it has borrowed. */
static void finish(sqlite3_stmt *statement) {
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

static Status prepare(Task *task, Db *db, const char *sql, sqlite3_stmt **statement) {
    Task lasting = task_using(task, &db->arena);
    uint32_t number;
    RESERVE(&lasting, &db->statements, 1);
    TRY(interner_add(&lasting, &db->texts, bytes_of(sql), &number));
    if (number == db->statements.count)
        db->statements.items[db->statements.count++] = NULL;
    sqlite3_stmt **kept = &db->statements.items[number];
    if (!*kept) {
        int code = sqlite3_prepare_v3(db->connection, sql, -1, SQLITE_PREPARE_PERSISTENT, kept, 0);
        if (code != SQLITE_OK)
            return failure(task, db->connection, code);
    }
    sqlite3_reset(*kept);
    *statement = *kept;
    return STATUS_OK;
}

static int bind(sqlite3_stmt *statement, int position, const Value *value) {
    const char *data = value->bytes.data ? value->bytes.data : "";
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, position, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, position, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, position, data, value->bytes.size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, position, data, value->bytes.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, position);
    }
}

Rows db_query(Task *task, Db *db, const char *sql, const Value *arguments) {
    Rows rows = {.task = task};
    rows.status = prepare(task, db, sql, &rows.statement);
    for (int i = 0; rows.status == STATUS_OK && arguments && arguments[i].type; i++) {
        int code = bind(rows.statement, i + 1, &arguments[i]);
        if (code != SQLITE_OK)
            rows.status = failure(task, db->connection, code);
    }
    return rows;
}

bool rows_next(Rows *rows) {
    if (rows->status != STATUS_OK || !rows->statement)
        return false;
    int code = sqlite3_step(rows->statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        rows->status = failure(rows->task, sqlite3_db_handle(rows->statement), code);
    if (code == SQLITE_ROW)
        return true;
    finish(rows->statement);
    rows->statement = NULL;
    return false;
}

Status db_run(Task *task, Db *db, const char *sql, const Value *arguments) {
    Rows rows = db_query(task, db, sql, arguments);
    while (rows_next(&rows))
        continue;
    return rows.status;
}

Status db_run_script(Task *task, Db *db, const char *sql) {
    int code = sqlite3_exec(db->connection, sql, NULL, NULL, NULL);
    return code == SQLITE_OK ? STATUS_OK : failure(task, db->connection, code);
}

int64_t db_last_key(Db *db) {
    return sqlite3_last_insert_rowid(db->connection);
}

int64_t db_changes(Db *db) {
    return sqlite3_changes64(db->connection);
}

bool db_in_transaction(Db *db) {
    return !sqlite3_get_autocommit(db->connection);
}

void db_end_statements(Db *db) {
    for (size_t i = 0; i < db->statements.count; i++)
        if (sqlite3_stmt_busy(db->statements.items[i]))
            finish(db->statements.items[i]);
}

bool db_empty_wal(Db *db, int wait_milliseconds) {
    /* Cached pages are not scrubbed, and would carry their leftovers into the next log. */
    sqlite3_db_release_memory(db->connection);
    sqlite3_busy_timeout(db->connection, wait_milliseconds);
    int code =
        sqlite3_wal_checkpoint_v2(db->connection, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(db->connection, BUSY_MILLISECONDS);
    return code == SQLITE_OK;
}

bool rows_null(const Rows *rows, int column) {
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t rows_int(const Rows *rows, int column) {
    return sqlite3_column_int64(rows->statement, column);
}

double rows_real(const Rows *rows, int column) {
    return sqlite3_column_double(rows->statement, column);
}

Status rows_bytes(const Rows *rows, int column, Bytes *bytes) {
    const char *data = sqlite3_column_blob(rows->statement, column);
    if (!data && sqlite3_errcode(sqlite3_db_handle(rows->statement)) == SQLITE_NOMEM)
        return FAIL_NO_MEMORY(rows->task);
    *bytes = (Bytes){data ? data : "", (size_t)sqlite3_column_bytes(rows->statement, column)};
    return STATUS_OK;
}

Status rows_text(const Rows *rows, int column, const char **text) {
    *text = NULL;
    if (rows_null(rows, column))
        return STATUS_OK;
    Bytes bytes;
    TRY(rows_bytes(rows, column, &bytes));
    return string_copy(rows->task, bytes, text);
}
