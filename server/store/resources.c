#include "server/store/resources.h"

enum {
    USERS_NAMED = 10
};

Status resource_insert(Task *task, Db *db, const char *kind, const char *id, int64_t *key) {
    TRY(db_run(task, db,
               "INSERT INTO resources (kind, id, created) VALUES (?, ?, unixepoch())"
               " ON CONFLICT DO NOTHING",
               ARGS(db_text(kind), db_text(id))));
    if (db_changes(db) == 0)
        return FAIL(task, CONFLICT,
                    "There is already a %s \"%s\". Choose another id, or delete that one first.",
                    kind, id);
    *key = db_last_key(db);
    return STATUS_OK;
}

Status resource_select(Task *task, Db *db, const char *kind, const char *id, Resource *resource) {
    Rows rows = db_query(task, db, "SELECT key, created FROM resources WHERE kind = ? AND id = ?",
                         ARGS(db_text(kind), db_text(id)));
    if (!rows_next(&rows)) {
        TRY(rows.status);
        return FAIL(task, NOT_FOUND, "There is no %s \"%s\".", kind, id);
    }
    *resource = (Resource){rows_int(&rows, 0), id, rows_int(&rows, 1)};
    return STATUS_OK;
}

Status resources_select_page(Task *task, Db *db, const char *kind, int64_t after, int64_t limit,
                             ResourceList *page) {
    Rows rows = db_query(task, db,
                         "SELECT key, id, created FROM resources WHERE kind = ? AND key > ?"
                         " ORDER BY key LIMIT ?",
                         ARGS(db_text(kind), db_int(after), db_int(limit)));
    while (rows_next(&rows)) {
        Resource resource = {.key = rows_int(&rows, 0), .created = rows_int(&rows, 2)};
        TRY(rows_text(&rows, 1, &resource.id));
        PUSH(task, page, resource);
    }
    return rows.status;
}

static Status name_users(Task *task, Db *db, int64_t key, Text *users) {
    Rows rows = db_query(task, db,
                         "SELECT kind || ' \"' || id || '\"' FROM uses JOIN resources ON key = user"
                         " WHERE used = ? ORDER BY user",
                         ARGS(db_int(key)));
    for (int named = 0; rows_next(&rows); named++) {
        if (named == USERS_NAMED)
            return text_printf(task, users, " and more");
        const char *user;
        TRY(rows_text(&rows, 0, &user));
        TRY(text_printf(task, users, "%s%s", named ? ", " : "", user));
    }
    return rows.status;
}

Status resource_delete(Task *task, Db *db, const char *kind, const char *id) {
    Resource resource;
    Text users = {0};
    TRY(resource_select(task, db, kind, id, &resource));
    TRY(name_users(task, db, resource.key, &users));
    if (users.count)
        return FAIL(task, CONFLICT, "The %s \"%s\" is used by %s. Delete what uses it first.", kind,
                    id, users.items);
    return db_run(task, db, "DELETE FROM resources WHERE key = ?", ARGS(db_int(resource.key)));
}

Status resource_insert_use(Task *task, Db *db, int64_t user, int64_t used) {
    return db_run(task, db, "INSERT INTO uses VALUES (?, ?) ON CONFLICT DO NOTHING",
                  ARGS(db_int(user), db_int(used)));
}
