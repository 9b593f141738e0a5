/* Datasets as the rest of the daemon reads them. Any worker may call these at any time; the loop
 * may not, since a dataset that is not in memory is read from the disk. */
#pragma once

#include "core/table/view.h"
#include "server/service/cache.h"

typedef struct Dataset Dataset;

/* Announced after every change. */
extern const Kind dataset_kind;

/* Says which rows a result belongs to. */
typedef struct {
    uint64_t version; /* rises with every durable change, and survives a restart */
    /* While this stays the same, so do the variables, their states and all earlier rows: rows are
     * only added at the end. It never returns to an old value, and may rise on a reload. */
    uint64_t epoch;
    size_t rows;    /* stored rows, which a view's range counts */
    uint64_t total; /* the sum of their weights */
} DatasetStamp;

/* NOT_FOUND if there is none. The dataset stays in memory until it is released. */
Status dataset_acquire(Task *task, Service *service, const char *id, Dataset **dataset);

/* Accepts NULL. */
void dataset_release(Dataset *dataset);

static inline void dataset_end_scope(Dataset **dataset) {
    dataset_release(*dataset);
}

/* `SCOPED_DATASET *dataset = NULL;` is released with its block. */
#define SCOPED_DATASET __attribute__((cleanup(dataset_end_scope))) Dataset

/* O(1). */
DatasetStamp dataset_stamp(Dataset *dataset);

#define DATASET_ALL_ROWS SIZE_MAX

/* A copy, names and states included, of up to `count` rows from `first` on, which lives in the
 * task's arena and outlasts the dataset. `names` picks the variables, and is itself borrowed; NULL
 * picks all that learning uses. A name that is unknown or left out of learning is INVALID. The
 * range is cut to the rows there are, and the states are those of the whole dataset, so a count of
 * 0 gives just the variables. `stamp`, which may be NULL, describes the whole dataset at the moment
 * of the copy. O(cells copied + states). */
Status dataset_view(Task *task, Dataset *dataset, const Names *names, size_t first, size_t count,
                    View *view, DatasetStamp *stamp);

/* Acquires, views every row of every variable that learning uses, and releases. */
Status dataset_snapshot(Task *task, Service *service, const char *id, View *view,
                        DatasetStamp *stamp);

/* Every row, with the columns of these names read as someone else's variables: each value goes
 * through variable_find_state, so a raw number falls by their cuts and not by the dataset's own.
 * Only their states and cuts are read, and the view borrows them. */
Status dataset_view_as(Task *task, Dataset *dataset, Names names, const Variable *variables,
                       View *view);

/* Deletes what interrupted uploads left behind. Call it before requests are served. */
Status datasets_sweep(Task *task, Service *service);
