#pragma once

#include "server/store/db.h"
#include "server/store/origin.h"

Status receipt_insert(Task *task, Db *db, const Origin *origin);

/* Looks up the origin's key. If it is there, fills `earlier` and sets its `recorded`. */
Status receipt_select(Task *task, Db *db, const Origin *origin, Origin *earlier);

Status receipts_delete_before(Task *task, Db *db, int64_t moment);
