/* /v1/candidate-sets */
#include "server/service/candidate_sets.h"

#include <stdlib.h>

#include "server/api/candidate_set_read.h"
#include "server/api/graph_json.h"
#include "server/api/graph_reply.h"
#include "server/api/json_text.h"
#include "server/api/resources.h"

static Status create_set(Call *call) {
    CandidateSet set;
    TRY(candidate_set_read(call, &set));
    return candidate_set_create(call->task, call->service, call->id, &set, call->origin);
}

static void add_summary(json_t *object, const CandidateSetRecord *record) {
    json_object_set_new(object, "count", json_count(record->count));
    json_object_set_new(object, "node_count", json_count(record->nodes));
    json_object_set_new(object, "class_count", json_count(record->classes));
    json_object_set_new(object, "disputed_pairs", json_count(record->disputed_pairs));
    json_object_set_new(object, "sampled", json_boolean(record->sampled));
    json_object_set_new(object, "transient", json_boolean(record->transient));
}

static json_t *list_warnings(const CandidateSet *set) {
    json_t *warnings = json_array();
    for (uint32_t k = 0; k < set->class_count; k++)
        if (set->classes[k].sampled)
            json_array_append_new(
                warnings, json_sprintf("Class %u has %s DAGs, and the set holds a uniform sample "
                                       "of %u of them.",
                                       k, set->classes[k].size, set->classes[k].members));
    return warnings;
}

static Status print_candidate(Task *task, const GraphPrinter *printer, const CandidateSet *set,
                              uint32_t candidate, Text *text) {
    Graph dag;
    TRY(candidate_graph(task, set, candidate, &dag));
    json_t *head = json_pack("{ss sf si}", "name", set->names[candidate], "prior",
                             set->priors[candidate], "class", set->class_of[candidate]);
    TRY(json_print(task, head, text));
    return graph_print_merged(task, printer, &dag, text);
}

/* One at a time, since a page of large graphs has tens of megabytes. */
static Status send_candidates(Task *task, Sink sink, const CandidateSet *set, uint32_t first,
                              uint32_t end) {
    GraphPrinter printer;
    TRY(graph_printer_init(task, &printer, set->nodes));
    for (uint32_t candidate = first; candidate < end; candidate++) {
        ArenaMark mark = arena_mark(task->arena);
        Text text = {0};
        if (candidate > first)
            PUSH(task, &text, ',');
        TRY(print_candidate(task, &printer, set, candidate, &text));
        TRY(sink.write(task, sink.context, text_bytes(&text)));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static Status print_head(Call *call, const StoredCandidates *stored, uint32_t end, Text *text) {
    json_t *head = json_pack("{ss}", "id", call->id);
    CandidateSetRecord summary = candidate_set_summary(&stored->set, stored->transient);
    add_summary(head, &summary);
    json_object_set_new(head, "warnings", list_warnings(&stored->set));
    json_object_set_new(head, "next", end < stored->set.count ? json_count(end) : json_null());
    TRY(json_print(call->task, head, text));
    json_text_reopen(text);
    return text_append(call->task, text, bytes_of("\"candidates\":["));
}

static Status get_set(Call *call) {
    int64_t after = 0, limit = LIMIT_PAGE;
    TRY(call_integer_parameter(call, "after", 0, CANDIDATES_MAX, &after));
    TRY(call_integer_parameter(call, "limit", 1, LIMIT_PAGE, &limit));
    SCOPED_LEASE lease = {0};
    const StoredCandidates *stored;
    TRY(candidate_set_lease(call->task, call->service, call->id, &lease, &stored));
    uint32_t end =
        after + limit < stored->set.count ? (uint32_t)(after + limit) : stored->set.count;
    Text head = {0};
    TRY(print_head(call, stored, end, &head));
    Sink sink = call_sink(call, JSON_TYPE);
    TRY(sink.write(call->task, sink.context, text_bytes(&head)));
    TRY(send_candidates(call->task, sink, &stored->set, (uint32_t)after, end));
    return sink.write(call->task, sink.context, bytes_of("]}\n"));
}

static Status get_candidate(Call *call) {
    const GraphFormat *format;
    TRY(graph_format_choose(call, &format));
    SCOPED_LEASE lease = {0};
    const StoredCandidates *stored;
    TRY(candidate_set_lease(call->task, call->service, call->id, &lease, &stored));
    unsigned long index = strtoul(call->item, NULL, 10);
    if (call->item[strspn(call->item, "0123456789")] || index >= stored->set.count)
        return FAIL(call->task, NOT_FOUND,
                    "There is no candidate \"%s\". This set's are numbered 0 to %u.", call->item,
                    stored->set.count - 1);
    if (format) {
        Graph dag;
        TRY(candidate_graph(call->task, &stored->set, (uint32_t)index, &dag));
        return graph_reply(call, format, &dag);
    }
    Sink sink = call_sink(call, JSON_TYPE);
    TRY(send_candidates(call->task, sink, &stored->set, (uint32_t)index, (uint32_t)index + 1));
    return sink.write(call->task, sink.context, bytes_of("\n"));
}

static Status summarise_set(Call *call, Db *db, const Resource *resource, json_t *item) {
    CandidateSetRecord record;
    TRY(candidate_set_select(call->task, db, resource->key, false, &record));
    add_summary(item, &record);
    return STATUS_OK;
}

static Status list_sets(Call *call) {
    return call_list(call, &candidate_set_kind, summarise_set);
}

static Status delete_set(Call *call) {
    return call_delete(call, &candidate_set_kind);
}

const Route candidate_set_routes[] = {
    {"POST", "/v1/candidate-sets", .schema = "candidate_sets.json#/$defs/create", .lane = LANE_SLOW,
     .creates = true, .write = create_set, .reply = get_set},
    {"GET", "/v1/candidate-sets", PAGE_PARAMETERS, .reply = list_sets},
    {"GET", "/v1/candidate-sets/{id}", PAGE_PARAMETERS, .lane = LANE_TRANSFER, .reply = get_set},
    {"DELETE", "/v1/candidate-sets/{id}", .write = delete_set},
    {"GET", "/v1/candidate-sets/{id}/candidates/{index}", GRAPH_PARAMETERS, .defers = true,
     .reply = get_candidate},
    {0},
};
