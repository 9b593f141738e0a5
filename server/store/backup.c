#include "server/store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/store/db.h"

static Status sync_with_folder(Task *task, int file, const char *path) {
    Text copy = {0};
    TRY(text_append(task, &copy, bytes_of(path)));
    int folder = open(dirname(copy.items), O_RDONLY | O_CLOEXEC);
    bool synced = folder >= 0 && fsync(file) == 0 && fsync(folder) == 0;
    Status status = synced ? STATUS_OK : FAIL(task, STORAGE, "%s.", strerror(errno));
    if (folder >= 0)
        close(folder);
    return status;
}

/* Debian's SQLite reads a name such as file:x as a URI, and an absolute path as a path. */
static Status copy_database(Task *task, const char *path, const char *copy) {
    char from[PATH_MAX], to[PATH_MAX];
    if (!realpath(path, from) || !realpath(copy, to))
        return FAIL(task, STORAGE, "%s.", strerror(errno));
    Db *db;
    TRY(db_open(task, from, false, &db));
    Status status = db_run(task, db, "VACUUM INTO ?", ARGS(db_text(to)));
    db_close(db);
    return status;
}

Status backup_write(Task *task, const char *path, const char *copy) {
    int file = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return FAIL(task, STORAGE, "Cannot create %s: %s.", copy, strerror(errno));
    Status status = copy_database(task, path, copy);
    /* VACUUM INTO syncs neither what it writes nor the folder. */
    if (status == STATUS_OK)
        status = sync_with_folder(task, file, copy);
    close(file);
    if (status != STATUS_OK) {
        error_prefix(task->error, "Cannot back up %s. ", path);
        unlink(copy);
    }
    return status;
}
