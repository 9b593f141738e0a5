#include "server/store/writer.h"

#include <semaphore.h>
#include <stdlib.h>

#include "server/base/clock.h"
#include "server/base/scoped.h"
#include "server/store/migrate.h"
#include "server/store/receipts.h"

#define RETRY_SECONDS 0.1

enum {
    READER_MILLISECONDS = 500
};

/* On the stack of the thread that waits for it. */
typedef struct Pending {
    struct Pending *next;
    Task *task;
    const Change *change;
    Status status;
    sem_t done;
} Pending;

struct Writer {
    pthread_mutex_t mutex;
    pthread_cond_t submitted;
    Pending *first, **last;
    bool stopping;
    StoreFigures figures;

    pthread_t thread;
    Db *db;
    bool wal_holds_erased, wal_is_held;
};

static Status apply(Db *db, Pending *pending) {
    const Change *change = pending->change;
    Status status = change->write ? change->write(pending->task, db, change->context) : STATUS_OK;
    if (status == STATUS_OK && change->origin && change->origin->key)
        status = receipt_insert(pending->task, db, change->origin);
    db_end_statements(db);
    return status;
}

/* Fails only if the whole transaction is lost. */
static Status apply_apart(Task *task, Db *db, Pending *pending) {
    TRY(db_run(task, db, "SAVEPOINT change", NULL));
    pending->status = apply(db, pending);
    if (!db_in_transaction(db)) {
        *task->error = *pending->task->error;
        return pending->status == STATUS_NO_MEMORY ? STATUS_NO_MEMORY : STATUS_STORAGE;
    }
    if (pending->status != STATUS_OK)
        TRY(db_run(task, db, "ROLLBACK TO change", NULL));
    return db_run(task, db, "RELEASE change", NULL);
}

static Status roll_back(Task *task, Db *db) {
    return db_in_transaction(db) ? db_run(task, db, "ROLLBACK", NULL) : STATUS_OK;
}

static Status transact(Task *task, Writer *writer, Pending *group) {
    Db *db = writer->db;
    TRY(roll_back(task, db));
    TRY(db_run(task, db, "BEGIN IMMEDIATE", NULL));
    /* A commit that writes nothing would succeed on a full disk, and pass for a recovery. */
    if (writer->figures.failing)
        TRY(db_touch(task, db));
    if (group->next)
        for (Pending *pending = group; pending; pending = pending->next)
            TRY(apply_apart(task, db, pending));
    else if ((group->status = apply(db, group)) != STATUS_OK)
        return roll_back(task, db);
    return db_run(task, db, "COMMIT", NULL);
}

static void publish(Writer *writer, const Change *change) {
    if (change->origin)
        change->origin->recorded = true;
    if (change->publish)
        change->publish(change->context);
    if (change->erases && change->origin)
        change->origin->erased = true;
    writer->wal_holds_erased |= change->erases;
}

/* Short reads are waited for. A long one, such as a backup, must not hold up every write, so later
 * groups try again without waiting. */
static void empty_wal(Writer *writer) {
    writer->wal_is_held = !db_empty_wal(writer->db, writer->wal_is_held ? 0 : READER_MILLISECONDS);
    writer->wal_holds_erased = writer->wal_is_held;
    SCOPED_LOCK(&writer->mutex);
    writer->figures.erasing = writer->wal_is_held;
}

static void commit_group(Writer *writer, Pending *group) {
    Error error, ignored;
    Status status = transact(&(Task){.error = &error}, writer, group);
    if (status != STATUS_OK)
        roll_back(&(Task){.error = &ignored}, writer->db);
    uint64_t changes = 0;
    bool failing = false;
    for (Pending *pending = group; pending; pending = pending->next) {
        if (status != STATUS_OK) {
            pending->status = status;
            *pending->task->error = error;
        } else if (pending->status == STATUS_OK) {
            publish(writer, pending->change);
            changes++;
        }
        failing |= pending->status == STATUS_STORAGE;
    }
    if (writer->wal_holds_erased)
        empty_wal(writer);
    SCOPED_LOCK(&writer->mutex);
    writer->figures.changes += changes;
    writer->figures.commits += changes > 0;
    writer->figures.failing = failing || (writer->figures.failing && changes == 0);
}

/* With the mutex held. The log is emptied soon after a long read ends, even if no write comes. */
static void idle(Writer *writer) {
    if (!writer->wal_holds_erased) {
        pthread_cond_wait(&writer->submitted, &writer->mutex);
        return;
    }
    if (condition_await(&writer->submitted, &writer->mutex, RETRY_SECONDS))
        return;
    pthread_mutex_unlock(&writer->mutex);
    empty_wal(writer);
    pthread_mutex_lock(&writer->mutex);
}

static Pending *take_group(Writer *writer) {
    SCOPED_LOCK(&writer->mutex);
    while (!writer->first && !writer->stopping)
        idle(writer);
    Pending *group = writer->first;
    writer->first = NULL;
    writer->last = &writer->first;
    return group;
}

static void *writer_main(void *argument) {
    for (Pending *group; (group = take_group(argument));) {
        commit_group(argument, group);
        for (Pending *next; group; group = next) {
            next = group->next;
            sem_post(&group->done);
        }
    }
    return NULL;
}

Status writer_commit(Task *task, Writer *writer, const Change *change) {
    Pending pending = {.task = task, .change = change};
    sem_init(&pending.done, 0, 0);
    pthread_mutex_lock(&writer->mutex);
    *writer->last = &pending;
    writer->last = &pending.next;
    pthread_mutex_unlock(&writer->mutex);
    pthread_cond_signal(&writer->submitted);
    if (change->meanwhile)
        change->meanwhile(change->context);
    while (sem_wait(&pending.done) != 0)
        continue;
    sem_destroy(&pending.done);
    return pending.status;
}

StoreFigures writer_figures(Writer *writer) {
    SCOPED_LOCK(&writer->mutex);
    return writer->figures;
}

Status writer_new(Task *task, Db *db, Writer **result) {
    Writer *writer = malloc(sizeof *writer);
    NEED(task, writer);
    *writer = (Writer){.mutex = PTHREAD_MUTEX_INITIALIZER,
                       .submitted = PTHREAD_COND_INITIALIZER,
                       .last = &writer->first,
                       .db = db};
    if (pthread_create(&writer->thread, NULL, writer_main, writer) != 0) {
        free(writer);
        return FAIL_NO_MEMORY(task);
    }
    *result = writer;
    return STATUS_OK;
}

void writer_free(Writer *writer) {
    if (!writer)
        return;
    pthread_mutex_lock(&writer->mutex);
    writer->stopping = true;
    pthread_cond_signal(&writer->submitted);
    pthread_mutex_unlock(&writer->mutex);
    pthread_join(writer->thread, NULL);
    free(writer);
}
