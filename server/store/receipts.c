#include "server/store/receipts.h"

#include <stdio.h>

static Value actor_of(const Origin *origin) {
    return db_text(origin->actor ? origin->actor : "");
}

Status receipt_insert(Task *task, Db *db, const Origin *origin) {
    return db_run(task, db, "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, unixepoch())",
                  ARGS(actor_of(origin), db_text(origin->key),
                       db_blob((Bytes){(const char *)origin->digest, sizeof origin->digest}),
                       db_text(origin->receipt.id), db_int(origin->receipt.number)));
}

Status receipt_select(Task *task, Db *db, const Origin *origin, Origin *earlier) {
    *earlier = (Origin){0};
    Rows rows =
        db_query(task, db, "SELECT digest, id, number FROM receipts WHERE actor = ? AND key = ?",
                 ARGS(actor_of(origin), db_text(origin->key)));
    if (!rows_next(&rows))
        return rows.status;
    Bytes digest;
    const char *id;
    TRY(rows_bytes(&rows, 0, &digest));
    TRY(rows_text(&rows, 1, &id));
    if (digest.size == sizeof earlier->digest)
        memcpy(earlier->digest, digest.data, digest.size);
    snprintf(earlier->receipt.id, sizeof earlier->receipt.id, "%s", id);
    earlier->receipt.number = rows_int(&rows, 2);
    earlier->recorded = true;
    return STATUS_OK;
}

Status receipts_delete_before(Task *task, Db *db, int64_t moment) {
    return db_run(task, db, "DELETE FROM receipts WHERE created < ?", ARGS(db_int(moment)));
}
