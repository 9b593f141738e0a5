/* Making and changing datasets, and reading them as they were sent. Each change is durable when it
 * returns, and is announced. */
#pragma once

#include "core/table/admission.h"
#include "server/service/datasets.h"
#include "server/store/datasets.h"
#include "server/store/origin.h"

/* Work that a request will wait for once its rows are stored, such as a session's new state. Where
 * appends share a commit, one of them may run it before waking the others of the same subject,
 * which would else wake only to queue for it. Zero is none. */
typedef struct {
    const char *subject;
    void (*run)(void *context);
    void *context;
} Sequel;

/* The rows of a request. A call that is given them may take their sheet. */
typedef struct {
    Upload upload;
    Numerals numerals;
    const char *charset; /* as the request named it, or NULL */
    Sequel sequel;
} Delivery;

/* One treatment for each of the upload's columns. `usual` is for a dataset that has none yet. */
Status dataset_create(Task *task, Service *service, const char *id, Delivery *delivery,
                      const Treatment *treatments, const Treatment *usual, Origin *origin);

/* The batch's number goes in the origin's receipt, and is 0 if there were no rows. The cost does
 * not depend on the rows that are stored. */
Status dataset_append(Task *task, Dataset *dataset, Delivery *delivery, Origin *origin,
                      Admission *admission);

/* These leave the dataset as if it had always been so, and erase the old values from the disk. A
 * replaced row keeps its place and its batch. O(chunks changed) on disk. In memory, one row costs
 * what core/table/correction.h says, and more rows O(cells). */
Status dataset_replace_row(Task *task, Dataset *dataset, const char *key, Delivery *delivery,
                           Origin *origin);
Status dataset_delete_row(Task *task, Dataset *dataset, const char *key, Origin *origin);
Status dataset_withdraw_batch(Task *task, Dataset *dataset, uint64_t batch, Origin *origin);

/* Changes some declarations among a copy of the table's treatments, and zeroes their rulings. */
typedef Status TreatmentEditor(Task *task, const Table *table, Treatment *treatments,
                               void *context);
Status dataset_treat(Task *task, Dataset *dataset, TreatmentEditor *edit, void *context,
                     Origin *origin);

/* The visitor runs under a lock that holds up appends, so it should copy what it needs and go. */
typedef Status TableVisitor(Task *task, const Table *table, DatasetStamp stamp, void *context);
Status dataset_visit(Task *task, Dataset *dataset, TableVisitor *visit, void *context);

/* The rows that there are now, as CSV. A slow sink holds nobody up. */
Status dataset_export(Task *task, Dataset *dataset, Sink sink);

int64_t dataset_created(const Dataset *dataset);
Dialect dataset_dialect(const Dataset *dataset);
