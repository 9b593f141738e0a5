/* The thread that owns the writing connection. store.h describes its work. */
#pragma once

#include "server/store/store.h"

typedef struct Writer Writer;

/* Borrows `db` until the writer is freed. */
Status writer_new(Task *task, Db *db, Writer **result);
Status writer_commit(Task *task, Writer *writer, const Change *change);
StoreFigures writer_figures(Writer *writer);
void writer_free(Writer *writer);
