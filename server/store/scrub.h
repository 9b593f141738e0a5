/* SQLite's secure_delete zeroes a record where it lies, but not the copies that it left in the
 * unused middle of a page when the tree was balanced: about one deleted record in 500 stays
 * readable so. This file system zeroes that part of each leaf on its way into the database file.
 *
 * Other pages cannot be told by their first byte. So no value that must be erased may be in an
 * index or a WITHOUT ROWID table, whose inner pages hold whole entries. */
#pragma once

/* Run on a connection that writes through it. Other pages start with a page number, which must stay
 * too low to pass for the mark of a leaf. That allows 640 GiB. */
#define SCRUB_PRAGMA "PRAGMA max_page_count = 167772159;"

/* The name to open a database with. */
const char *scrub_file_system(void);
