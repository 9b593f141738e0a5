#include "server/store/policies.h"

Status policy_upsert(Task *task, Db *db, const char *id, const PolicyRecord *record) {
    Resource resource;
    Status status = resource_select(task, db, POLICY_KIND, id, &resource);
    TRY(status == STATUS_NOT_FOUND ? resource_insert(task, db, POLICY_KIND, id, &resource.key)
                                   : status);
    return db_run(task, db,
                  "INSERT OR REPLACE INTO policies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  ARGS(db_int(resource.key), db_int(record->candidates), db_int(record->pairs),
                       db_int(record->loss), db_real(record->cheapest), db_real(record->dearest),
                       db_real(record->reliability), db_int(record->sources), db_int(record->order),
                       db_int(record->prepared), db_blob(record->plans)));
}

Status policy_select(Task *task, Db *db, int64_t key, PolicyRecord *record) {
    Rows rows = db_query(task, db,
                         "SELECT candidates, pairs, loss, cheapest, dearest, reliability, sources,"
                         " question_order, prepared, plans FROM policies WHERE resource = ?",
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
    };
    return rows_bytes(&rows, 9, &record->plans);
}

Status policies_evict(Task *task, Db *db, int64_t most, const char **evicted) {
    *evicted = NULL;
    Rows rows = db_query(
        task, db, "SELECT id FROM resources WHERE kind = ? ORDER BY key DESC LIMIT 1 OFFSET ?",
        ARGS(db_text(POLICY_KIND), db_int(most)));
    while (rows_next(&rows))
        TRY(rows_text(&rows, 0, evicted));
    TRY(rows.status);
    return *evicted ? resource_delete(task, db, POLICY_KIND, *evicted) : STATUS_OK;
}
