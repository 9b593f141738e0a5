/* One SQLite connection, used by one thread at a time. Statements are prepared once and kept. */
#pragma once

#include <sqlite3.h>

#include "core/base/text.h"

typedef struct Db Db;

/* A statement's argument. Text and blobs are borrowed until the statement is done. */
typedef struct {
    int type; /* SQLite's; 0 ends a list */
    int64_t integer;
    double real;
    Bytes bytes;
} Value;

#define ARGS(...) ((const Value[]){__VA_ARGS__, {0}})

static inline Value db_null(void) {
    return (Value){.type = SQLITE_NULL};
}

static inline Value db_int(int64_t integer) {
    return (Value){.type = SQLITE_INTEGER, .integer = integer};
}

static inline Value db_real(double real) {
    return (Value){.type = SQLITE_FLOAT, .real = real};
}

static inline Value db_text(const char *text) {
    return text ? (Value){.type = SQLITE_TEXT, .bytes = bytes_of(text)} : db_null();
}

static inline Value db_blob(Bytes bytes) {
    return (Value){.type = SQLITE_BLOB, .bytes = bytes};
}

/* Runs one statement. `arguments` is ARGS(...) or NULL. A row that refers to a resource that was
 * deleted meanwhile fails with STATUS_NOT_FOUND. */
Status db_run(Task *task, Db *db, const char *sql, const Value *arguments);
int64_t db_last_key(Db *db);
int64_t db_changes(Db *db);

/*     Rows rows = db_query(task, db, "SELECT ...", ARGS(db_int(key)));
 *     while (rows_next(&rows))
 *         ... rows_int(&rows, 0) ...
 *     return rows.status;
 *
 * Leaving early is fine. The same SQL may not be running twice at once. */
typedef struct {
    Task *task;
    sqlite3_stmt *statement;
    Status status;
} Rows;

Rows db_query(Task *task, Db *db, const char *sql, const Value *arguments);
bool rows_next(Rows *rows);
bool rows_null(const Rows *rows, int column);
int64_t rows_int(const Rows *rows, int column);
double rows_real(const Rows *rows, int column);

/* A text or blob, valid until the next row. */
Status rows_bytes(const Rows *rows, int column, Bytes *bytes);

/* A copy in the task's arena, or NULL for NULL. */
Status rows_text(const Rows *rows, int column, const char **text);

/* For the store itself. */
Status db_open(Task *task, const char *path, bool writable, Db **db);
Status db_run_script(Task *task, Db *db, const char *sql);
bool db_in_transaction(Db *db);
void db_end_statements(Db *db);
bool db_empty_wal(Db *db, int wait_milliseconds);
void db_close(Db *db);
