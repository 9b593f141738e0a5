#pragma once

#include "server/store/db.h"

/* Brings the database to this binary's format, all in one transaction. The format's version is
 * the number of files in migrations/. Leaves a foreign or newer database untouched. */
Status db_migrate(Task *task, Db *db);

/* A write that changes nothing. */
Status db_touch(Task *task, Db *db);
