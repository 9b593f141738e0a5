#include "server/store/candidate_sets.h"

#include "server/store/resources.h"

Status candidate_set_insert(Task *task, Db *db, const char *id, const CandidateSetRecord *record,
                            int64_t *key) {
    TRY(resource_insert(task, db, CANDIDATE_SET_KIND, id, key));
    return db_run(task, db, "INSERT INTO candidate_sets VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  ARGS(db_int(*key), db_int(record->count), db_int(record->nodes),
                       db_int(record->classes), db_int(record->disputed_pairs),
                       db_int(record->sampled), db_int(record->transient),
                       db_blob(record->packed)));
}

Status candidate_set_select(Task *task, Db *db, int64_t key, bool whole,
                            CandidateSetRecord *record) {
    Rows rows = db_query(task, db,
                         "SELECT count, nodes, classes, disputed_pairs, sampled, transient,"
                         " iif(?, packed, NULL) FROM candidate_sets WHERE resource = ?",
                         ARGS(db_int(whole), db_int(key)));
    if (!rows_next(&rows)) {
        TRY(rows.status);
        return FAIL(task, STORAGE, "The candidate set's record is missing from the database.");
    }
    *record = (CandidateSetRecord){
        .count = (uint32_t)rows_int(&rows, 0),
        .nodes = (uint32_t)rows_int(&rows, 1),
        .classes = (uint32_t)rows_int(&rows, 2),
        .disputed_pairs = (uint32_t)rows_int(&rows, 3),
        .sampled = rows_int(&rows, 4),
        .transient = rows_int(&rows, 5),
    };
    return rows_bytes(&rows, 6, &record->packed);
}
