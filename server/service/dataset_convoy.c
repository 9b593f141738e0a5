/* Small appends that arrive while the writer is busy travel to the disk together: as one sheet, one
 * chunk and one change. The first leads, and the others add their rows to its sheet and sleep. Each
 * keeps a batch and a receipt of its own. */
#include <semaphore.h>

#include "core/table/chunk.h"
#include "server/service/dataset_state.h"
#include "server/store/receipts.h"

/* On the stack of its request's thread. */
typedef struct Rider {
    struct Rider *next;
    Task *task;
    Origin *origin;
    const Admission *admission;
    const char *subject; /* of its sequel */
    Status status;
    sem_t arrived;
} Rider;

/* On the stack of its leader, who holds the gate for all. */
struct Convoy {
    Convoy *next;
    Dataset *dataset;
    Sheet *rows; /* a batch for each rider, numbered from 0 until they are written */
    Rider *leader, *last;
    bool departed;
    Chunk merged;            /* the dataset's tail as one chunk, if it has rows */
    uint64_t merged_through; /* its last batch */
    size_t merged_end;       /* and the row after it */
};

/* Whether rows that the table admits are sure to fit beside those on their way to it, too. */
static bool fits_beside_convoys(const Dataset *dataset, const Admission *admission) {
    size_t rows = dataset->stamp.rows + admission->rows;
    uint64_t weight = dataset->stamp.total + admission->weight;
    for (const Convoy *convoy = dataset->convoys; convoy; convoy = convoy->next) {
        for (const Rider *rider = convoy->leader; rider; rider = rider->next) {
            if (keys_may_meet(&admission->keys, &rider->admission->keys))
                return false;
            rows += rider->admission->rows;
            weight += rider->admission->weight;
        }
    }
    return rows <= SHEET_MAX_ROWS && weight <= TABLE_MAX_WEIGHT;
}

static Status convoy_join(Convoy *convoy, Rider *rider, Sheet *rows) {
    TRY(rows_sign(rider->task, rows, convoy->rows->batches.last_number + 1, rider->origin));
    TRY(sheet_append(rider->task, convoy->rows, rows, 0, rows->rows));
    convoy->last = convoy->last->next = rider;
    return STATUS_OK;
}

/* It takes the tail along if that is long enough. A tail whose merge fails stays as it is. */
static Status convoy_start(Convoy *convoy, Rider *leader, Sheet *rows) {
    Dataset *dataset = convoy->dataset;
    TRY(rows_sign(leader->task, rows, 0, leader->origin));
    *convoy = (Convoy){dataset->convoys, dataset, rows, leader, leader};
    dataset->convoys = convoy;
    if (dataset->tail.rows >= SMALL_CHUNK) {
        convoy->merged = (Chunk){dataset->tail.batch, 0, dataset->tail.rows};
        convoy->merged_through = dataset->stamp.version;
        convoy->merged_end = dataset->stamp.rows;
        dataset->tail = (Tail){0};
    }
    return STATUS_OK;
}

/* Checks the rows, and joins the newest convoy or starts `own`. */
static Status board(Convoy *own, Rider *rider, Upload *upload, Admission *admission, bool *aboard) {
    Dataset *dataset = own->dataset;
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_rdlock(memory.lock);
    if (dataset->stale)
        return STATUS_OK;
    TRY(table_admit(rider->task, dataset->shared->table, upload, 0, admission));
    SCOPED_LOCK(&dataset->boarding);
    if (admission->revisions.count || !fits_beside_convoys(dataset, admission))
        return STATUS_OK;
    *aboard = true;
    Convoy *newest = dataset->convoys;
    if (newest && !newest->departed && newest->rows->rows + upload->sheet.rows < SMALL_CHUNK)
        return convoy_join(newest, rider, &upload->sheet);
    return convoy_start(own, rider, &upload->sheet);
}

static Status encode_tail(Task *task, Convoy *convoy) {
    Dataset *dataset = convoy->dataset;
    Chunk *merged = &convoy->merged;
    size_t end = convoy->merged_end;
    SCOPED_HOLD memory = {&dataset->memory};
    pthread_rwlock_rdlock(memory.lock);
    return chunk_encode(task, &dataset->shared->table->sheet, end - merged->rows, end,
                        merged->batch, &merged->body);
}

static void depart(Convoy *convoy) {
    SCOPED_LOCK(&convoy->dataset->boarding);
    convoy->departed = true;
}

/* Batches are numbered here, so that the order of the numbers is that of the commits. */
static Status write_convoy(Task *task, Db *db, void *context) {
    Convoy *convoy = context;
    Dataset *dataset = convoy->dataset;
    depart(convoy);
    if (convoy->merged.rows) {
        TRY(dataset_chunks_delete(task, db, dataset->key, convoy->merged.batch,
                                  convoy->merged_through));
        TRY(dataset_chunk_put(task, db, dataset->key, &convoy->merged));
    }
    Chunk chunk = {dataset->next_batch, 0, convoy->rows->rows};
    batches_renumber(&convoy->rows->batches, chunk.batch);
    for (Rider *rider = convoy->leader; rider; rider = rider->next) {
        rider->origin->receipt.number = (int64_t)dataset->next_batch++;
        if (rider->origin->key)
            TRY(receipt_insert(task, db, rider->origin));
    }
    TRY(chunk_encode(task, convoy->rows, 0, chunk.rows, chunk.batch, &chunk.body));
    return dataset_chunk_put(task, db, dataset->key, &chunk);
}

static void publish_convoy(void *context) {
    const Convoy *convoy = context;
    dataset_absorb(convoy->dataset, convoy->rows, &(RevisionList){0});
}

/* The leader's client may leave, but the others' rows must still arrive. */
static Status travel(const Task *leader, Convoy *convoy) {
    Task task = *leader;
    task.control = NULL;
    if (convoy->merged.rows)
        TRY(encode_tail(&task, convoy));
    return store_commit(&task, convoy->dataset->service->store,
                        &(Change){write_convoy, publish_convoy, convoy});
}

/* Takes the convoy off the road, and gives each rider the outcome. */
static void arrive(Convoy *convoy, Status status) {
    SCOPED_LOCK(&convoy->dataset->boarding);
    Convoy **link = &convoy->dataset->convoys;
    while (*link != convoy)
        link = &(*link)->next;
    *link = convoy->next;
    for (Rider *rider = convoy->leader; rider; rider = rider->next) {
        rider->status = status;
        rider->origin->recorded = status == STATUS_OK;
        if (status != STATUS_OK && rider != convoy->leader)
            *rider->task->error = *convoy->leader->task->error;
    }
}

/* Wakes the leader's followers, except those who wait for `subject` (if it is not NULL). */
static void wake_followers(Rider *leader, const char *subject) {
    for (Rider **link = &leader->next, *rider; (rider = *link);) {
        if (subject && rider->subject && strcmp(rider->subject, subject) == 0) {
            link = &rider->next;
        } else {
            *link = rider->next;
            sem_post(&rider->arrived);
        }
    }
}

static void lead(Convoy *convoy, Hold *gate, const Sequel *sequel) {
    Rider *leader = convoy->leader;
    arrive(convoy, travel(leader->task, convoy));
    hold_end(gate);
    if (leader->status == STATUS_OK) {
        dataset_tell_change(convoy->dataset);
        wake_followers(leader, sequel->subject);
        if (leader->next)
            sequel->run(sequel->context);
    }
    wake_followers(leader, NULL);
}

/* The rows are freed first, while they are still in this core's cache. */
static void follow(Rider *rider, Hold *gate, Sheet *rows) {
    hold_end(gate);
    sheet_free(rows);
    while (sem_wait(&rider->arrived) != 0)
        continue;
}

Status convoy_append(Task *task, Dataset *dataset, Delivery *delivery, Origin *origin,
                     Admission *admission, bool *done) {
    Convoy own = {.dataset = dataset};
    Rider rider = {NULL, task, origin, admission, delivery->sequel.subject};
    SCOPED_HOLD gate = {&dataset->gate};
    pthread_rwlock_rdlock(gate.lock);
    sem_init(&rider.arrived, 0, 0);
    TRY(board(&own, &rider, &delivery->upload, admission, done));
    if (own.leader)
        lead(&own, &gate, &delivery->sequel);
    else if (*done)
        follow(&rider, &gate, &delivery->upload.sheet);
    return rider.status;
}
