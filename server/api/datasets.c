/* /v1/datasets: making, describing, treating and deleting them. */
#include "core/table/report.h"
#include "core/table/ruling.h"
#include "server/api/declarations.h"
#include "server/api/delivery.h"
#include "server/api/resources.h"
#include "server/api/rows.h"
#include "server/base/clock.h"

static Status create_dataset(Call *call) {
    SCOPED_DELIVERY delivery = {0};
    json_t *variables = NULL;
    Treatment *treatments, usual;
    Notes *notes;
    TRY(delivery_read(call, (Dialect){0}, &variables, &delivery));
    TRY(declarations_read(call, variables, &delivery.upload, &treatments, &usual));
    ALLOC(call->task, notes, 1);
    *notes = delivery.upload.notes;
    call->written = notes;
    return dataset_create(call->task, call->service, call->id, &delivery, treatments, &usual,
                          call->origin);
}

static Status patch_dataset(Call *call) {
    SCOPED_DATASET *dataset = NULL;
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    return dataset_treat(call->task, dataset, declarations_patch, call->body, call->origin);
}

static void add_respellings(json_t *variable, const ColumnReport *column) {
    json_t *missing = json_object(), *read_as = json_object();
    for (size_t i = 0; i < column->respellings.count; i++) {
        const Respelling *other = &column->respellings.items[i];
        if (other->state == VIEW_MISSING)
            json_object_set_new(missing, other->spelling, json_count(other->weight));
        else
            json_object_set_new(read_as, other->spelling,
                                json_string(column->states.items[other->state]));
    }
    if (json_object_size(missing))
        json_object_set_new(variable, "missing_words", missing);
    if (json_object_size(read_as))
        json_object_set_new(variable, "read_as", read_as);
}

static json_t *variable_json(const ColumnReport *column) {
    const Ruling *ruling = &column->treatment.ruling;
    json_t *variable =
        json_pack("{ss ss so so sb sb}", "name", column->name, "role", role_names[ruling->role],
                  "states", json_strings(column->states.items, column->states.count), "missing",
                  json_count(column->missing), "declared",
                  !ruling_needs_rows(&column->treatment.declared), "provisional", !ruling->settled);
    if (ruling->role == ROLE_NUMBER)
        json_object_set_new(variable, "cuts", json_doubles(ruling->cuts.items, ruling->cuts.count));
    if (ruling->reason != REASON_NONE)
        json_object_set_new(variable, "reason", json_string(reason_names[ruling->reason]));
    add_respellings(variable, column);
    return variable;
}

typedef struct {
    TableReport report;
    DatasetStamp stamp;
} Description;

static Status describe(Task *task, const Table *table, DatasetStamp stamp, void *context) {
    Description *description = context;
    description->stamp = stamp;
    return table_report(task, table, &description->report);
}

static Status reply_dataset(Call *call) {
    SCOPED_DATASET *dataset = NULL;
    Description found;
    TRY(dataset_acquire(call->task, call->service, call->id, &dataset));
    TRY(dataset_visit(call->task, dataset, describe, &found));
    json_t *variables = json_array();
    for (size_t i = 0; i < found.report.columns.count; i++)
        json_array_append_new(variables, variable_json(&found.report.columns.items[i]));
    json_t *warnings =
        notes_json(call->written ? call->written : &(Notes){0}, &found.report.warnings);
    return call_reply(call, json_pack("{ss ss so so so so so}", "id", call->id, "created",
                                      timestamp_of(dataset_created(dataset)).text, "version",
                                      json_count(found.stamp.version), "rows",
                                      json_count(found.stamp.rows), "total_weight",
                                      json_count(found.stamp.total), "variables", variables,
                                      "warnings", warnings));
}

static Status summarise_dataset(Call *call, Db *db, const Resource *resource, json_t *item) {
    int64_t rows, columns;
    TRY(dataset_count(call->task, db, resource->key, &rows, &columns));
    json_object_set_new(item, "rows", json_integer(rows));
    json_object_set_new(item, "columns", json_integer(columns));
    return STATUS_OK;
}

static Status reply_datasets(Call *call) {
    return call_list(call, &dataset_kind, summarise_dataset);
}

static Status delete_dataset(Call *call) {
    return call_delete(call, &dataset_kind);
}

const Route dataset_routes[] = {
    {"POST", "/v1/datasets", ROW_PARAMETERS " " DECLARATION_PARAMETERS, .body = BODY_STREAMED,
     .creates = true, .write = create_dataset, .reply = reply_dataset},
    {"GET", "/v1/datasets", PAGE_PARAMETERS, .reply = reply_datasets},
    {"GET", "/v1/datasets/{id}", .reply = reply_dataset},
    {"PATCH", "/v1/datasets/{id}", .schema = "datasets.json#/$defs/patch", .lane = LANE_TRANSFER,
     .write = patch_dataset, .reply = reply_dataset},
    {"DELETE", "/v1/datasets/{id}", .write = delete_dataset},
    {0},
};
