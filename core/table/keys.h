/* A record's key. 1 and 1.0 are one key, so keys are found by the hash of their plain form. */
#pragma once

#include "core/table/table.h"

typedef LIST(uint32_t) KeyHashes;

/* Adds the keys of rows from `first` on, of any sheet with the table's columns, and refuses one
 * that is missing or repeated. O(those rows). */
Status keys_index(Task *task, const Table *table, const Sheet *sheet, size_t first,
                  const Places *places, CodeIndex *index);

/* Checks an upload's keys against each other and the table's, and lists their hashes. */
Status keys_admit(Task *task, const Table *table, const Upload *upload, KeyHashes *hashes);

/* False only if no key is in both. O(their product). */
bool keys_may_meet(const KeyHashes *a, const KeyHashes *b);

/* NOT_FOUND if no row has this key. O(log rows). */
Status table_find_row(Task *task, const Table *table, Bytes key, size_t *row);
