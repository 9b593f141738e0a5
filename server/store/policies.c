#include "server/store/policies.h"

Status policy_find(Task *task, Db *db, const char *digest, int64_t *key, const char **id) {
    Rows rows = db_query(task, db,
                         "SELECT key, id FROM policies JOIN resources ON key = resource"
                         " WHERE digest = ? ORDER BY resource LIMIT 1",
                         ARGS(db_text(digest)));
    if (!rows_next(&rows))
        return rows.status != STATUS_OK ? rows.status
                                        : FAIL(task, NOT_FOUND, "The policy is not cached.");
    *key = rows_int(&rows, 0);
    return rows_text(&rows, 1, id);
}

static Status policy_insert(Task *task, Db *db, const char *id, const PolicyRecord *record) {
    int64_t key;
    TRY(resource_insert(task, db, POLICY_KIND, id, &key));
    return db_run(task, db, "INSERT INTO policies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  ARGS(db_int(key), db_text(record->digest), db_int(record->walks),
                       db_int(record->candidates), db_int(record->pairs), db_int(record->loss),
                       db_real(record->cheapest), db_real(record->dearest),
                       db_real(record->reliability), db_int(record->sources), db_int(record->order),
                       db_int(record->prepared), db_blob(record->plans)));
}

Status policy_upsert(Task *task, Db *db, const char *name, const PolicyRecord *record,
                     const char **id) {
    int64_t key;
    TRY(db_run(task, db, "UPDATE policies SET prepared = ?, plans = ? WHERE digest = ?",
               ARGS(db_int(record->prepared), db_blob(record->plans), db_text(record->digest))));
    if (db_changes(db) && !name)
        return policy_find(task, db, record->digest, &key, id);
    *id = name ? name : record->digest;
    return policy_insert(task, db, *id, record);
}

Status policy_select(Task *task, Db *db, int64_t key, PolicyRecord *record) {
    Rows rows = db_query(task, db,
                         "SELECT candidates, pairs, loss, cheapest, dearest, reliability, sources,"
                         " question_order, prepared, plans, walks, digest FROM policies"
                         " WHERE resource = ?",
                         ARGS(db_int(key)));
    if (!rows_next(&rows)) {
        TRY(rows.status);
        return FAIL(task, STORAGE, "The policy's record is missing from the database.");
    }
    *record = (PolicyRecord){
        .candidates = (uint32_t)rows_int(&rows, 0),
        .pairs = (uint32_t)rows_int(&rows, 1),
        .loss = (LossKind)rows_int(&rows, 2),
        .cheapest = rows_real(&rows, 3),
        .dearest = rows_real(&rows, 4),
        .reliability = rows_real(&rows, 5),
        .sources = (uint32_t)rows_int(&rows, 6),
        .order = (QuestionOrder)rows_int(&rows, 7),
        .prepared = (uint32_t)rows_int(&rows, 8),
        .walks = rows_int(&rows, 10),
    };
    TRY(rows_text(&rows, 11, &record->digest));
    return rows_bytes(&rows, 9, &record->plans);
}

Status policies_evict(Task *task, Db *db, int64_t most, const char **evicted) {
    const char *id = *evicted = NULL;
    Rows rows = db_query(task, db,
                         "SELECT id, digest FROM policies JOIN resources ON key = resource"
                         " ORDER BY resource DESC LIMIT 1 OFFSET ?",
                         ARGS(db_int(most)));
    while (rows_next(&rows)) {
        TRY(rows_text(&rows, 0, &id));
        TRY(rows_text(&rows, 1, evicted));
    }
    TRY(rows.status);
    return id ? resource_delete(task, db, POLICY_KIND, id) : STATUS_OK;
}
