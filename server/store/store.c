#include "server/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/scoped.h"
#include "server/store/migrate.h"
#include "server/store/scrub.h"
#include "server/store/writer.h"

enum {
    IDLE_READERS = 16,
    ERASURE_LOOKS = 3000,
    ERASURE_MICROSECONDS = 10000 /* between them */
};

struct Store {
    char *path;
    int lock; /* closed last: closing any descriptor of the file drops SQLite's own locks */
    Db *db;
    Writer *writer;
    pthread_mutex_t mutex;
    Db *readers[IDLE_READERS];
    size_t reader_count;
};

static Status lock_file(Task *task, Store *store, const char *path) {
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock < 0)
        return FAIL(task, STORAGE, "%s.", strerror(errno));
    if (flock(store->lock, LOCK_EX | LOCK_NB) != 0)
        return FAIL(task, CONFLICT, "Another pogd is using it.");
    /* An absolute path is never one of SQLite's special names. */
    NEED(task, store->path = realpath(path, NULL));
    return STATUS_OK;
}

/* A file that was put in place, such as a restored copy, may have come with wider permissions. */
static Status make_private(Task *task, const char *path) {
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        Text name = {0};
        struct stat file;
        TRY(text_printf(task, &name, "%s%s", path, endings[i]));
        if (stat(name.items, &file) == 0 && file.st_mode & 0077 && chmod(name.items, 0600) != 0)
            return FAIL(task, STORAGE, "Others can read it, and that cannot be changed: %s.",
                        strerror(errno));
    }
    return STATUS_OK;
}

static Status start(Task *task, Store *store, const char *path) {
    TRY(lock_file(task, store, path));
    TRY(db_open(task, store->path, true, &store->db));
    TRY(db_run_script(task, store->db,
                      "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                      "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                      "PRAGMA journal_size_limit = 16777216;" SCRUB_PRAGMA));
    TRY(db_migrate(task, store->db));
    TRY(db_run_script(task, store->db, "PRAGMA journal_mode = WAL;"));
    TRY(make_private(task, store->path));
    /* The last daemon may have died between a deletion and the emptying of its log. */
    db_empty_wal(store->db, 0);
    return writer_new(task, store->db, &store->writer);
}

Status store_open(Task *task, const char *path, Store **store) {
    NEED(task, *store = malloc(sizeof **store));
    **store = (Store){.lock = -1, .mutex = PTHREAD_MUTEX_INITIALIZER};
    Status status = start(task, *store, path);
    if (status != STATUS_OK) {
        error_prefix(task->error, "Cannot open %s. ", path);
        store_close(*store);
        *store = NULL;
    }
    return status;
}

void store_close(Store *store) {
    if (!store)
        return;
    writer_free(store->writer);
    while (store->reader_count)
        db_close(store->readers[--store->reader_count]);
    db_close(store->db);
    if (store->lock >= 0)
        close(store->lock);
    free(store->path);
    free(store);
}

Status store_commit(Task *task, Store *store, const Change *change) {
    return writer_commit(task, store->writer, change);
}

StoreFigures store_figures(Store *store) {
    return writer_figures(store->writer);
}

Status store_await_erasure(Task *task, Store *store) {
    for (unsigned looks = 0; store_figures(store).erasing; looks++) {
        if (looks == ERASURE_LOOKS || task_poll(task) != STATUS_OK)
            return FAIL(task, UNAVAILABLE,
                        "The change is stored, but a backup or another long read keeps the old "
                        "values in the database's log. They are erased as soon as it ends.");
        usleep(ERASURE_MICROSECONDS);
    }
    return STATUS_OK;
}

static Db *take_reader(Store *store) {
    SCOPED_LOCK(&store->mutex);
    return store->reader_count ? store->readers[--store->reader_count] : NULL;
}

static bool keep_reader(Store *store, Db *db) {
    SCOPED_LOCK(&store->mutex);
    if (store->reader_count == IDLE_READERS)
        return false;
    store->readers[store->reader_count++] = db;
    return true;
}

Status store_read(Task *task, Store *store, Read *read) {
    *read = (Read){store, take_reader(store)};
    if (!read->db)
        TRY(db_open(task, store->path, false, &read->db));
    return db_run(task, read->db, "BEGIN", NULL);
}

void read_end(Read *read) {
    if (!read->db)
        return;
    Error ignored;
    db_end_statements(read->db);
    if (db_run(&(Task){.error = &ignored}, read->db, "COMMIT", NULL) != STATUS_OK ||
        !keep_reader(read->store, read->db))
        db_close(read->db);
    read->db = NULL;
}
