/* A dataset's tallies, which its sessions and their queries share. They are only ever a cache. */
#pragma once

#include "core/decide/tally.h"
#include "server/service/datasets.h"
#include "server/service/service.h"

/* Reads a dataset as it is in one epoch. Once that has passed, reads fail and `stale` is set. */
typedef struct {
    Dataset *dataset;
    uint64_t epoch;
    bool stale;
} RowReader;

/* Borrows the reader. */
RowSource row_reader_source(RowReader *reader);

/* `key` is the dataset's as a resource, which a later dataset of the same id does not share. */
Status counts_lease(Task *task, Service *service, int64_t key, Lease *lease);

typedef struct {
    Tallies *tallies;    /* advanced to the stamp's rows */
    uint64_t generation; /* from 1; when it rises, every earlier tally is gone */
    DatasetStamp stamp;
} Counted;

/* Calls `use` with the tallies to itself, and again if the epoch passes meanwhile. */
typedef Status CountsUser(Task *task, void *context, const Counted *counted);
Status counts_use(Task *task, const Lease *lease, Dataset *dataset, CountsUser *use, void *context);
