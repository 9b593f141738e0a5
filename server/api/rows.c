/* /v1/datasets/{id}/rows and /batches. */
#include "server/api/rows.h"

#include <stdlib.h>

#include "server/api/delivery.h"
#include "server/api/resources.h"
#include "server/base/clock.h"

typedef struct {
    uint64_t batch;
    size_t added, rows;
    Admission admission;
    Notes notes;
} Appended;

static Status append(Call *call, const char *id, Sequel sequel, Appended *appended) {
    SCOPED_DATASET *dataset = NULL;
    SCOPED_DELIVERY delivery = {.sequel = sequel};
    TRY(dataset_acquire(call->task, call->service, id, &dataset));
    TRY(delivery_read(call, dataset_dialect(dataset), NULL, &delivery));
    appended->added = delivery.upload.sheet.rows;
    TRY(dataset_append(call->task, dataset, &delivery, call->origin, &appended->admission));
    appended->notes = delivery.upload.notes;
    appended->rows = dataset_stamp(dataset).rows;
    return STATUS_OK;
}

Status rows_append(Call *call, const char *dataset, Sequel sequel) {
    return append(call, dataset, sequel, &(Appended){0});
}

static Status append_rows(Call *call) {
    Appended *appended;
    ALLOC(call->task, appended, 1);
    call->written = appended;
    return append(call, call->id, (Sequel){0}, appended);
}

static Status visit(Call *call, TableVisitor *visitor, void *context) {
    SCOPED_DATASET *dataset = NULL;
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    return dataset_visit(call->task, dataset, visitor, context);
}

static Status recall_batch(Task *task, const Table *table, DatasetStamp stamp, void *context) {
    Appended *appended = context;
    Batch batch = batches_from(&table->sheet.batches, appended->batch);
    appended->rows = stamp.rows;
    if (!batch.rows || batch.number != appended->batch)
        return STATUS_OK;
    appended->added = batch.rows;
    return table_recall_new_states(task, table, batch, &appended->admission);
}

/* A receipt holds no cell values, so a repeat is answered from the stored batch. */
static Status reply_appended(Call *call) {
    int64_t batch = call->origin->receipt.number;
    Appended *appended = call->written ? call->written : &(Appended){(uint64_t)batch};
    if (!call->written)
        TRY(visit(call, recall_batch, appended));
    json_t *new_states = json_object();
    for (size_t i = 0; i < appended->admission.new_states.count; i++) {
        const NewStates *news = &appended->admission.new_states.items[i];
        json_object_set_new(new_states, news->variable,
                            json_strings(news->states.items, news->states.count));
    }
    return call_reply(
        call, json_pack("{so so so so so}", "batch", batch ? json_integer(batch) : json_null(),
                        "added", json_count(appended->added), "rows", json_count(appended->rows),
                        "new_states", new_states, "warnings",
                        notes_json(&appended->notes, &appended->admission.notes)));
}

static Status export_rows(Call *call) {
    static const char *const switches[] = {"false", "true"};
    SCOPED_DATASET *dataset = NULL;
    unsigned bom = false;
    TRY(call_choice_parameter(call, "bom", WORDS_OF(switches), &bom));
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    Sink sink = call_sink(call, "text/csv; charset=utf-8");
    TRY(sink.write(call->task, sink.context, bytes_of(bom ? "\uFEFF" : "")));
    return dataset_export(call->task, dataset, sink);
}

static Status print_row(Task *task, const Table *table, DatasetStamp stamp, void *context) {
    (void)stamp;
    Call *call = context;
    const Sheet *sheet = &table->sheet;
    size_t row;
    TRY(table_find_row(task, table, bytes_of(call->item), &row));
    json_t *values = json_object();
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Bytes cell = sheet_cell(&sheet->columns.items[i], row);
        if (*sheet->columns.items[i].name)
            json_object_set_new(values, sheet->columns.items[i].name,
                                cell.size ? json_string(cell.data) : json_null());
    }
    uint64_t batch = batches_at_row(&sheet->batches, row).number;
    return call_reply(call, json_pack("{ss so so}", "key", call->item, "batch", json_count(batch),
                                      "values", values));
}

static Status reply_row(Call *call) {
    return visit(call, print_row, call);
}

static Status replace_row(Call *call) {
    SCOPED_DATASET *dataset = NULL;
    SCOPED_DELIVERY delivery = {0};
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    TRY(delivery_read(call, dataset_dialect(dataset), NULL, &delivery));
    return dataset_replace_row(call->task, dataset, call->item, &delivery, call->origin);
}

/* The row may be gone by the time of a repeat, so this does not show it. */
static Status reply_replaced(Call *call) {
    SCOPED_DATASET *dataset = NULL;
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    DatasetStamp stamp = dataset_stamp(dataset);
    return call_reply(call, json_pack("{ss so so}", "key", call->item, "version",
                                      json_count(stamp.version), "rows", json_count(stamp.rows)));
}

static Status delete_row(Call *call) {
    SCOPED_DATASET *dataset = NULL;
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    return dataset_delete_row(call->task, dataset, call->item, call->origin);
}

static Status print_batches(Task *task, const Table *table, DatasetStamp stamp, void *context) {
    (void)task, (void)stamp;
    Call *call = context;
    const BatchLog *log = &table->sheet.batches;
    Page page;
    TRY(call_page(call, &page));
    json_t *items = json_array();
    Batch batch = batches_from(log, (uint64_t)page.after + 1);
    for (; batch.rows && page.limit > 0; batch = batches_next(log, batch), page.limit--) {
        json_array_append_new(items,
                              json_pack("{so so ss ss?}", "batch", json_count(batch.number), "rows",
                                        json_count(batch.rows), "created",
                                        timestamp_of(batch.time).text, "token", batch.author));
        page.after = (int64_t)batch.number;
    }
    return call_reply_page(call, items, batch.rows ? page.after : 0);
}

static Status reply_batches(Call *call) {
    return visit(call, print_batches, call);
}

static Status withdraw_batch(Call *call) {
    SCOPED_DATASET *dataset = NULL;
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    if (call->item[strspn(call->item, "0123456789")])
        return FAIL(call->task, NOT_FOUND, "The dataset has no batch \"%s\".", call->item);
    return dataset_withdraw_batch(call->task, dataset, strtoull(call->item, NULL, 10),
                                  call->origin);
}

const Route row_routes[] = {
    {"POST", "/v1/datasets/{id}/rows", ROW_PARAMETERS, .body = BODY_STREAMED, .write = append_rows,
     .reply = reply_appended},
    {"GET", "/v1/datasets/{id}/rows", "bom", .lane = LANE_TRANSFER, .reply = export_rows},
    {"GET", "/v1/datasets/{id}/rows/{key}", .reply = reply_row},
    {"PUT", "/v1/datasets/{id}/rows/{key}", ROW_PARAMETERS, .body = BODY_FILE,
     .lane = LANE_TRANSFER, .write = replace_row, .reply = reply_replaced},
    {"DELETE", "/v1/datasets/{id}/rows/{key}", .lane = LANE_TRANSFER, .write = delete_row},
    {"GET", "/v1/datasets/{id}/batches", PAGE_PARAMETERS, .reply = reply_batches},
    {"DELETE", "/v1/datasets/{id}/batches/{batch}", .lane = LANE_TRANSFER, .write = withdraw_batch},
    {0},
};
