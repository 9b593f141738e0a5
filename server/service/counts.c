#include "server/service/counts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/base/scoped.h"

enum {
    ATTEMPTS = 100
};

/* Tallies that nobody wants any more are dropped with all the rest, when their memory has doubled
 * since the last time and is above this. */
#define LEAST_BUDGET (64 * MEBIBYTE)

typedef struct {
    pthread_mutex_t mutex;
    RowReader reader;
    Tallies tallies;
    bool ready;
    uint64_t generation;
    size_t budget;
} Counts;

static Status read_rows(Task *task, void *context, const Names *names, size_t first, size_t count,
                        View *view) {
    RowReader *reader = context;
    DatasetStamp stamp;
    Status status = dataset_view(task, reader->dataset, names, first, count, view, &stamp);
    if (status != STATUS_OK)
        stamp = dataset_stamp(reader->dataset);
    if (stamp.epoch == reader->epoch)
        return status;
    reader->stale = true;
    return FAIL(task, BUSY,
                "The dataset's rows were corrected, or a variable gained a state, while they were "
                "being read. Try again.");
}

RowSource row_reader_source(RowReader *reader) {
    return (RowSource){read_rows, reader};
}

static Status counts_load(Task *task, Service *service, const char *id, void **object) {
    (void)service, (void)id;
    Counts *counts = malloc(sizeof *counts);
    NEED(task, counts);
    *counts = (Counts){PTHREAD_MUTEX_INITIALIZER, .budget = LEAST_BUDGET};
    *object = counts;
    return STATUS_OK;
}

static void counts_free(void *object) {
    Counts *counts = object;
    tallies_free(&counts->tallies);
    free(counts);
}

static size_t counts_bytes(const void *object) {
    const Counts *counts = object;
    return sizeof *counts + counts->tallies.arena.bytes;
}

static const Kind counts_kind = {"counts", counts_load, counts_free, counts_bytes};

Status counts_lease(Task *task, Service *service, int64_t key, Lease *lease) {
    Id id;
    snprintf(id.text, sizeof id.text, "%" PRId64, key);
    return cache_lease(task, service->cache, &counts_kind, id.text, lease);
}

static Status counts_restart(Task *task, Counts *counts, uint64_t epoch) {
    tallies_free(&counts->tallies);
    counts->ready = false;
    counts->generation++;
    counts->reader.epoch = epoch;
    TRY(tallies_init(task, &counts->tallies, row_reader_source(&counts->reader)));
    counts->ready = true;
    return STATUS_OK;
}

static Status counts_attempt(Task *task, Counts *counts, CountsUser *use, void *context) {
    DatasetStamp stamp = dataset_stamp(counts->reader.dataset);
    bool swollen = counts->tallies.arena.bytes > counts->budget;
    counts->reader.stale = false;
    if (!counts->ready || swollen || stamp.epoch != counts->reader.epoch)
        TRY(counts_restart(task, counts, stamp.epoch));
    TRY(tallies_advance(task, &counts->tallies, stamp.rows));
    TRY(use(task, context, &(Counted){&counts->tallies, counts->generation, stamp}));
    if (swollen)
        counts->budget = LEAST_BUDGET + 2 * counts->tallies.arena.bytes;
    return STATUS_OK;
}

Status counts_use(Task *task, const Lease *lease, Dataset *dataset, CountsUser *use,
                  void *context) {
    Counts *counts = lease->object;
    SCOPED_LOCK(&counts->mutex);
    counts->reader.dataset = dataset;
    for (int attempt = 1;; attempt++) {
        Status status = counts_attempt(task, counts, use, context);
        lease_report_bytes(lease, counts_bytes(counts));
        if (status == STATUS_OK || !counts->reader.stale || attempt == ATTEMPTS)
            return status;
    }
}
