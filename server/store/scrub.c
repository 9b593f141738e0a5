#include "server/store/scrub.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdint.h>
#include <string.h>

/* From https://www.sqlite.org/fileformat.html#b_tree_pages */
enum {
    LARGEST_PAGE = 65536,
    INDEX_LEAF = 0x0A,
    TABLE_LEAF = 0x0D,
    CELL_COUNT_AT = 3,
    CONTENT_START_AT = 5,
    LEAF_HEADER_SIZE = 8,
};

/* SQLite's own file system, and copies of its tables with one function replaced. */
static sqlite3_vfs *plain;
static sqlite3_vfs scrubbing;
static const sqlite3_io_methods *plain_methods;
static sqlite3_io_methods scrubbing_methods;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static size_t read_16(const uint8_t *at) {
    return (size_t)at[0] << 8 | at[1];
}

/* A database file is written in whole pages. */
static int write_page(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    const uint8_t *page = data;
    if (page[0] != TABLE_LEAF && page[0] != INDEX_LEAF)
        return plain_methods->xWrite(file, data, size, offset);
    uint8_t copy[LARGEST_PAGE];
    size_t first = LEAF_HEADER_SIZE + 2 * read_16(page + CELL_COUNT_AT);
    size_t end = read_16(page + CONTENT_START_AT);
    end = end ? end : LARGEST_PAGE;
    memcpy(copy, page, (size_t)size);
    if (first < end && end <= (size_t)size)
        memset(copy + first, 0, end - first);
    return plain_methods->xWrite(file, copy, size, offset);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted) {
    (void)vfs;
    int code = plain->xOpen(plain, name, file, flags, granted);
    if (code != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return code;
    pthread_mutex_lock(&mutex);
    if (!plain_methods) {
        plain_methods = file->pMethods;
        scrubbing_methods = *plain_methods;
        scrubbing_methods.xWrite = write_page;
    }
    pthread_mutex_unlock(&mutex);
    if (file->pMethods == plain_methods)
        file->pMethods = &scrubbing_methods;
    return code;
}

const char *scrub_file_system(void) {
    static const char name[] = "scrubbing";
    pthread_mutex_lock(&mutex);
    if (!plain && (plain = sqlite3_vfs_find(NULL))) {
        scrubbing = *plain;
        scrubbing.zName = name;
        scrubbing.xOpen = open_file;
        sqlite3_vfs_register(&scrubbing, 0);
    }
    pthread_mutex_unlock(&mutex);
    return name;
}
