/* /v1/networks */
#include "core/format/network_file.h"
#include "core/format/network_sample.h"
#include "core/network/observations.h"
#include "core/table/spelling.h"
#include "server/api/graph_reply.h"
#include "server/api/network_fit.h"
#include "server/api/network_json.h"
#include "server/api/query_json.h"
#include "server/api/resources.h"
#include "server/base/blame.h"
#include "server/service/datasets.h"

typedef struct {
    const char *name;
    Status (*read)(Task *task, Bytes file, Network *network);
    Status (*write)(Task *task, const Network *network, Sink sink);
} FileFormat;

static const FileFormat file_formats[] = {
    {"bif", bif_read, bif_write},
    {"net", net_read, net_write},
};

static const FileFormat *file_format(const Call *call) {
    const char *name = call_parameter(call, "format");
    for (size_t i = 0; name && i < COUNT_OF(file_formats); i++)
        if (strcmp(name, file_formats[i].name) == 0)
            return &file_formats[i];
    return NULL;
}

static Status read_json(Call *call, Network *network, json_t *source, json_t *warnings) {
    const char *format = call_parameter(call, "format");
    if (format && strcmp(format, "json") != 0)
        return FAIL(call->task, INVALID, "?format= must be json, bif or net, not \"%s\".", format);
    Bytes body = spelling_trim(bytes_without_bom(call->bytes));
    if (!format && body.size && *body.data != '{')
        return FAIL(call->task, INVALID,
                    "The body is not a JSON object. For a file, add ?format=bif or ?format=net.");
    TRY(call_parse(call, "networks.json#/$defs/object"));
    if (!json_object_get(call->body, "variables")) {
        TRY(call_validate(call, call->body, "networks.json#/$defs/fit"));
        return network_fit_request(call, network, source, warnings);
    }
    TRY(call_validate(call, call->body, "networks.json#/$defs/import"));
    json_object_set_new(source, "format", json_string("json"));
    return network_read(call, call->body, network);
}

static Status create_network(Call *call) {
    const FileFormat *format = file_format(call);
    json_t *source = format ? json_pack("{ss}", "format", format->name) : json_object();
    json_t *warnings = json_array();
    Network network;
    Text account = {0};
    TRY(format ? format->read(call->task, call->bytes, &network)
               : read_json(call, &network, source, warnings));
    TRY(json_print(call->task, json_pack("{so so}", "source", source, "warnings", warnings),
                   &account));
    return network_create(call->task, call->service, call->id, &network, account.items,
                          call->origin);
}

static Status reply_created(Call *call) {
    SCOPED_LEASE lease = {0};
    const StoredNetwork *stored;
    TRY(network_lease(call->task, call->service, call->id, &lease, &stored));
    return network_reply(call, stored);
}

static Status get_network(Call *call) {
    const FileFormat *file = file_format(call);
    const GraphFormat *picture = NULL;
    Status status = file ? STATUS_OK : graph_format_choose(call, &picture);
    if (status == STATUS_INVALID)
        return FAIL(call->task, INVALID,
                    "?format= must be json, bif or net, or for the graph alone model, csv, dot or "
                    "svg, not \"%s\".",
                    call_parameter(call, "format"));
    TRY(status);
    SCOPED_LEASE lease = {0};
    const StoredNetwork *stored;
    TRY(network_lease(call->task, call->service, call->id, &lease, &stored));
    if (file)
        return file->write(call->task, &stored->network,
                           call_sink(call, "text/plain; charset=utf-8"));
    if (!picture)
        return network_reply(call, stored);
    Graph dag;
    TRY(network_dag(call->task, &stored->network, &dag));
    return graph_reply(call, picture, &dag);
}

static Status summarise_network(Call *call, Db *db, const Resource *resource, json_t *item) {
    NetworkSummary summary;
    json_t *account;
    TRY(network_select_summary(call->task, db, resource->key, &summary));
    TRY(json_parse(call->task, bytes_of(summary.account), &account));
    json_object_set_new(item, "variable_count", json_count(summary.variables));
    json_object_set_new(item, "edge_count", json_count(summary.edges));
    json_object_set_new(item, "cell_count", json_count(summary.cells));
    json_object_set(item, "source", json_object_get(account, "source"));
    return STATUS_OK;
}

static Status list_networks(Call *call) {
    return call_list(call, &network_kind, summarise_network);
}

static Status delete_network(Call *call) {
    return call_delete(call, &network_kind);
}

static Status query_network(Call *call) {
    SCOPED_LEASE lease = {0};
    const StoredNetwork *stored;
    Inquiry inquiry;
    Query *queries;
    TRY(network_lease(call->task, call->service, call->id, &lease, &stored));
    if (json_object_get(call->body, "missing"))
        return FAIL(call->task, INVALID,
                    "\"missing\" is for a session's query. A network's tables are fitted already.");
    TRY(inquiry_read(call->task, call->body, &inquiry));
    TRY(inquiry_queries(call->task, &inquiry, &stored->network, &queries));
    Mixture alone = {&(Member){stored->network, 1}, 1};
    return inquiry_reply(call, &inquiry, &alone, queries, false, json_object());
}

static Status sample_network(Call *call) {
    SCOPED_LEASE lease = {0};
    const StoredNetwork *stored;
    Case asked;
    Evidence forced;
    TRY(network_lease(call->task, call->service, call->id, &lease, &stored));
    TRY(case_read(call->task, call->body, &asked));
    TRY(case_evidence(call->task, &asked, &stored->network, &forced));
    return network_write_sample(call->task, &stored->network, forced,
                                (uint64_t)json_member_integer(call->body, "rows", 0),
                                (uint64_t)json_member_integer(call->body, "seed", 0),
                                call_sink(call, "text/csv; charset=utf-8"));
}

static Status view_held_out(Call *call, const Network *network, View *view) {
    SCOPED_DATASET *dataset = NULL;
    TRY(dataset_acquire(call->task, call->service, json_member_string(call->body, "dataset"),
                        &dataset));
    return dataset_view_as(call->task, dataset, network->names, network->variables, view);
}

static Status weigh_dataset(Call *call) {
    SCOPED_LEASE lease = {0};
    const StoredNetwork *stored;
    View view;
    uint64_t incomplete_rows;
    double total;
    TRY(network_lease(call->task, call->service, call->id, &lease, &stored));
    TRY(field_blame(call->task, view_held_out(call, &stored->network, &view), "dataset"));
    TRY(network_log_likelihood(call->task, &stored->network, &view, &total, &incomplete_rows));
    return call_reply(call, json_pack("{so so so so}", "log_likelihood", json_double(total),
                                      "per_row", json_double(total / (double)view.total), "rows",
                                      json_count(view.total), "incomplete_rows",
                                      json_count(incomplete_rows)));
}

const Route network_routes[] = {
    {"POST", "/v1/networks", "format", .body = BODY_FILE, .lane = LANE_SLOW, .creates = true,
     .write = create_network, .reply = reply_created},
    {"GET", "/v1/networks", PAGE_PARAMETERS, .reply = list_networks},
    {"GET", "/v1/networks/{id}", GRAPH_PARAMETERS, .lane = LANE_TRANSFER, .reply = get_network},
    {"DELETE", "/v1/networks/{id}", .write = delete_network},
    {"POST", "/v1/networks/{id}/query", .schema = "networks.json#/$defs/query", .defers = true,
     .reply = query_network},
    {"POST", "/v1/networks/{id}/sample", .schema = "networks.json#/$defs/sample",
     .lane = LANE_TRANSFER, .reply = sample_network},
    {"POST", "/v1/networks/{id}/log-likelihood", .schema = "networks.json#/$defs/held_out",
     .lane = LANE_SLOW, .reply = weigh_dataset},
    {0},
};
