/* /v1/graphs: tools that compute on the graph they are sent, and store nothing. */
#include "core/graph/compare.h"
#include "core/graph/dags.h"
#include "core/graph/edges.h"
#include "core/graph/pog.h"
#include "core/graph/separation.h"
#include "server/api/graph_json.h"
#include "server/api/graph_reply.h"
#include "server/api/graph_score.h"
#include "server/base/blame.h"

#define SCHEMA(name) "graphs.json#/$defs/" name

/* Up to these a request takes milliseconds, and stays on the quick lane. */
enum {
    QUICK_BODY_BYTES = 128 << 10,
    QUICK_REPLY_BYTES = 256 << 10,
    QUICK_OPEN_EDGES = 128,
};

static Status defer_if_large(Call *call) {
    return call->bytes.size > QUICK_BODY_BYTES ? call_defer(call) : STATUS_OK;
}

/* The body is JSON, or a model string or CSV that stands for {"graph": that text}. */
static Status parse_body(Call *call, const char *schema) {
    TRY(defer_if_large(call));
    Bytes body = bytes_without_bom(call->bytes);
    size_t at = 0;
    while (at < body.size && body.data[at] && strchr(" \t\r\n", body.data[at]))
        at++;
    if (at == body.size || body.data[at] == '{')
        return call_parse(call, schema);
    json_t *text = json_stringn(body.data + at, body.size - at);
    if (!text || memchr(body.data, '\0', body.size))
        return FAIL(call->task, MALFORMED, "The body is not text in UTF-8. Save the file as that.");
    call->body = json_pack("{so}", "graph", text);
    return call_validate(call, call->body, schema);
}

static Status read_pog(Call *call, const char *field, Graph *pog) {
    TRY(defer_if_large(call));
    TRY(graph_read(call, json_object_get(call->body, field), field, NULL, pog));
    return field_blame(call->task, pog_require_extension(call->task, pog), field);
}

/* For the routes that take one graph and give another. */
static Status read_request(Call *call, const char *schema, const GraphFormat **format, Graph *pog) {
    TRY(graph_format_choose(call, format));
    TRY(parse_body(call, schema));
    return read_pog(call, "graph", pog);
}

static Status reply_convert(Call *call) {
    const GraphFormat *format;
    Graph graph;
    TRY(graph_format_choose(call, &format));
    TRY(parse_body(call, SCHEMA("convert_request")));
    TRY(graph_read(call, json_object_get(call->body, "graph"), "graph", NULL, &graph));
    return graph_reply(call, format, &graph);
}

static Status reply_pog(Call *call) {
    const GraphFormat *format;
    Graph graph, pog;
    Knowledge knowledge;
    TRY(read_request(call, SCHEMA("pog_request"), &format, &graph));
    TRY(knowledge_read(call->task, call->body, graph.names, &knowledge));
    TRY(pog_complete(call->task, &graph, &pog));
    TRY(knowledge_narrow(call->task, &knowledge, &pog));
    return format ? graph_reply(call, format, &pog)
                  : graph_reply_member(call, json_object(), "pog", &pog);
}

static Status reply_close(Call *call) {
    const GraphFormat *format;
    Graph pog, closed;
    Comparison change;
    TRY(read_request(call, SCHEMA("pog_only_request"), &format, &pog));
    TRY(pog_closure(call->task, &pog, &closed));
    if (format)
        return graph_reply(call, format, &closed);
    TRY(graph_compare(call->task, &closed, &pog, &change));
    json_t *reply = json_pack("{so}", "forced", edges_json(pog.names, &change.wrong_orientation));
    return graph_reply_member(call, reply, "pog", &closed);
}

static Status reply_dag(Call *call) {
    const GraphFormat *format;
    Graph pog, dag;
    TRY(read_request(call, SCHEMA("pog_only_request"), &format, &pog));
    TRY(pog_extend(call->task, &pog, &dag));
    return format ? graph_reply(call, format, &dag)
                  : graph_reply_member(call, json_object(), "dag", &dag);
}

/* DAGs go out as they are found, so memory does not grow with their number. */
typedef struct {
    Sink sink;
    GraphPrinter printer;
    Text text;
    size_t sent;
} DagStream;

static Status stream_text(Task *task, DagStream *stream, const char *text) {
    TRY(text_append(task, &stream->text, bytes_of(text)));
    TRY(stream->sink.write(task, stream->sink.context, text_bytes(&stream->text)));
    stream->text.count = 0;
    return STATUS_OK;
}

static Status stream_dag(Task *task, void *context, const Graph *dag) {
    DagStream *stream = context;
    if (stream->sent++)
        PUSH(task, &stream->text, ',');
    TRY(graph_print(task, &stream->printer, dag, &stream->text));
    return stream_text(task, stream, "");
}

static Status stream_samples(Call *call, DagStream *stream, const DagCount *count, size_t samples) {
    Random random = random_new((uint64_t)json_member_integer(call->body, "seed", 0), 0);
    stream->sent = 0;
    TRY(stream_text(call->task, stream, "],\"samples\":["));
    return dags_sample(call->task, count, samples, &random, stream_dag, stream);
}

static Status defer_if_many(Call *call, const Graph *pog, size_t dags) {
    EdgeList open;
    TRY(graph_undirected_edges(call->task, pog, &open));
    bool many = open.count > QUICK_OPEN_EDGES || dags * call->bytes.size > QUICK_REPLY_BYTES;
    return many ? call_defer(call) : STATUS_OK;
}

static Status reply_dags(Call *call) {
    Task *task = call->task;
    Graph pog;
    DagCount count;
    TRY(parse_body(call, SCHEMA("dags_request")));
    TRY(read_pog(call, "graph", &pog));
    bool sampled = json_object_get(call->body, "samples");
    bool counted = sampled || json_member_true(call->body, "count");
    size_t samples = (size_t)json_member_integer(call->body, "samples", 0);
    size_t limit = (size_t)json_member_integer(call->body, "limit", sampled ? 0 : 100);
    TRY(defer_if_many(call, &pog, limit + samples));
    if (counted)
        TRY(dags_count(task, &pog, &count));
    DagStream stream = {call_sink(call, JSON_TYPE)};
    TRY(graph_printer_init(task, &stream.printer, pog.names));
    TRY(counted ? text_printf(task, &stream.text, "{\"count\":\"%s\",\"dags\":[", count.decimal)
                : text_printf(task, &stream.text, "{\"dags\":["));
    if (limit)
        TRY(dags_list(task, &pog, limit, stream_dag, &stream));
    if (sampled)
        TRY(stream_samples(call, &stream, &count, samples));
    return stream_text(task, &stream, "]}\n");
}

static Status reply_separation(Call *call) {
    Task *task = call->task;
    const json_t *between = json_object_get(call->body, "between");
    Graph pog;
    NodeSet a, b, given;
    Separation found;
    TRY(read_pog(call, "graph", &pog));
    TRY(node_set_read(task, json_array_get(between, 0), "between[0]", pog.names, &a));
    TRY(node_set_read(task, json_array_get(between, 1), "between[1]", pog.names, &b));
    TRY(node_set_read(task, json_object_get(call->body, "given"), "given", pog.names, &given));
    TRY(graph_separation(task, &pog, &a, &b, &given, &found));
    json_t *trail =
        found.separated ? NULL : nodes_json(pog.names, found.trail.items, found.trail.count);
    return call_reply(call, json_pack("{sb so*}", "separated", found.separated, "trail", trail));
}

static json_t *set_json(const Graph *graph, const NodeSet *set) {
    return nodes_json(graph->names, set->items, set->count);
}

static Status reply_blanket(Call *call) {
    Task *task = call->task;
    Graph pog;
    Node node;
    NodeSet blanket, spouses = {0};
    TRY(read_pog(call, "graph", &pog));
    const char *name = json_member_string(call->body, "node");
    TRY(field_blame(task, names_require(task, pog.names, name, &node), "node"));
    TRY(graph_blanket(task, &pog, node, &blanket));
    for (size_t i = 0; i < blanket.count; i++)
        if (!graph_adjacent(&pog, node, blanket.items[i]))
            PUSH(task, &spouses, blanket.items[i]);
    return call_reply(call, json_pack("{so so so so so}", "blanket", set_json(&pog, &blanket),
                                      "parents", set_json(&pog, &pog.parents[node]), "children",
                                      set_json(&pog, &pog.children[node]), "neighbours",
                                      set_json(&pog, &pog.neighbours[node]), "spouses",
                                      set_json(&pog, &spouses)));
}

static void add_figure(json_t *reply, json_t *behind, const char *key, Names names,
                       const EdgeList *edges) {
    json_object_set_new(reply, key, json_count(edges->count));
    json_object_set_new(behind, key, edges_json(names, edges));
}

static Status reply_compare(Call *call) {
    Task *task = call->task;
    Graph graph, truth;
    Names names;
    Comparison found;
    EdgeList differing;
    TRY(read_pog(call, "graph", &graph));
    TRY(read_pog(call, "truth", &truth));
    TRY(names_union(task, graph.names, truth.names, &names));
    TRY(graph_rename(task, &graph, names, &graph));
    TRY(graph_rename(task, &truth, names, &truth));
    TRY(graph_compare(task, &graph, &truth, &found));
    TRY(graph_class_difference(task, &graph, &truth, &differing));
    json_t *reply = json_object(), *behind = json_object();
    add_figure(reply, behind, "ce", names, &found.correct);
    add_figure(reply, behind, "me", names, &found.missing);
    add_figure(reply, behind, "wo", names, &found.wrong_orientation);
    add_figure(reply, behind, "wc", names, &found.wrong_connection);
    json_object_set_new(reply, "ge", json_count(comparison_errors(&found)));
    add_figure(reply, behind, "shd", names, &differing);
    json_object_set_new(reply, "edges", behind);
    return call_reply(call, reply);
}

const Route graph_routes[] = {
    {"POST", "/v1/graphs/convert", GRAPH_PARAMETERS, .body = BODY_FILE, .defers = true,
     .reply = reply_convert},
    {"POST", "/v1/graphs/pog", GRAPH_PARAMETERS, .body = BODY_FILE, .defers = true,
     .reply = reply_pog},
    {"POST", "/v1/graphs/close", GRAPH_PARAMETERS, .body = BODY_FILE, .defers = true,
     .reply = reply_close},
    {"POST", "/v1/graphs/dag", GRAPH_PARAMETERS, .body = BODY_FILE, .defers = true,
     .reply = reply_dag},
    {"POST", "/v1/graphs/dags", .body = BODY_FILE, .defers = true, .reply = reply_dags},
    {"POST", "/v1/graphs/separation", .schema = SCHEMA("separation_request"), .defers = true,
     .reply = reply_separation},
    {"POST", "/v1/graphs/blanket", .schema = SCHEMA("blanket_request"), .defers = true,
     .reply = reply_blanket},
    {"POST", "/v1/graphs/compare", .schema = SCHEMA("compare_request"), .defers = true,
     .reply = reply_compare},
    {"POST", "/v1/graphs/score", .schema = SCHEMA("score_request"), .lane = LANE_SLOW,
     .reply = graph_score_reply},
    {0},
};
