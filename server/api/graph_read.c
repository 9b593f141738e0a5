/* The reading half of graph_json.h. */
#include "core/format/edge_csv.h"
#include "core/format/model_string.h"
#include "core/graph/draft.h"
#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "server/api/graph_json.h"
#include "server/base/blame.h"
#include "server/service/networks.h"

static Bytes string_bytes(const json_t *string) {
    return (Bytes){json_string_value(string), json_string_length(string)};
}

static Status draft_edges(Task *task, const json_t *edges, bool directed, GraphDraft *draft) {
    for (size_t i = 0; i < json_array_size(edges); i++) {
        const json_t *edge = json_array_get(edges, i);
        TRY(draft_edge(task, draft, string_bytes(json_array_get(edge, 0)),
                       string_bytes(json_array_get(edge, 1)), directed));
    }
    return STATUS_OK;
}

static Status read_lists(Task *task, const json_t *object, Graph *graph) {
    GraphDraft draft = {0};
    const json_t *nodes = json_object_get(object, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        Node node;
        TRY(draft_node(task, &draft, string_bytes(json_array_get(nodes, i)), &node));
    }
    TRY(draft_edges(task, json_object_get(object, "directed"), true, &draft));
    TRY(draft_edges(task, json_object_get(object, "undirected"), false, &draft));
    return draft_finish(task, &draft, graph);
}

static Status read_text(Task *task, const json_t *string, Graph *graph) {
    Bytes text = string_bytes(string);
    return text.data[strspn(text.data, " \t\r\n")] == '[' ? model_string_read(task, text, graph)
                                                          : edge_csv_read(task, text, graph);
}

static Status read_any(Call *call, const json_t *value, Graph *graph) {
    Task *task = call->task;
    if (json_is_string(value))
        return read_text(task, value, graph);
    const json_t *model = json_object_get(value, "model"), *csv = json_object_get(value, "csv");
    const char *network = json_member_string(value, "network");
    bool lists = json_object_get(value, "nodes") || json_object_get(value, "directed") ||
                 json_object_get(value, "undirected");
    if (lists + !!model + !!csv + !!network > 1)
        return FAIL(task, INVALID,
                    "The graph is given in more than one way. Give nodes and edges, or one of "
                    "model, csv and network.");
    if (model)
        return model_string_read(task, string_bytes(model), graph);
    if (csv)
        return edge_csv_read(task, string_bytes(csv), graph);
    return network ? network_graph(task, call->service, network, graph)
                   : read_lists(task, value, graph);
}

static Status read_checked(Call *call, const json_t *value, const Names *names, Graph *graph) {
    TRY(read_any(call, value, graph));
    TRY(graph_require_acyclic(call->task, graph));
    return names ? graph_rename(call->task, graph, *names, graph) : STATUS_OK;
}

Status graph_read(Call *call, const json_t *value, const char *field, const Names *names,
                  Graph *graph) {
    return field_blame(call->task, read_checked(call, value, names, graph), field);
}

static Status read_node(Task *task, const json_t *array, size_t index, const char *field,
                        Names names, Node *node) {
    const char *name = json_string_value(json_array_get(array, index));
    return field_blame(task, names_require(task, names, name, node), field);
}

Status node_set_read(Task *task, const json_t *array, const char *field, Names names,
                     NodeSet *set) {
    *set = (NodeSet){0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        Node node;
        TRY(read_node(task, array, i, field, names, &node));
        TRY(node_set_add(task, set, node));
    }
    return STATUS_OK;
}

static Status read_edges(Task *task, const json_t *object, const char *field, Names names,
                         EdgeList *edges) {
    const json_t *array = json_object_get(object, field);
    for (size_t i = 0; i < json_array_size(array); i++) {
        Edge edge;
        TRY(read_node(task, json_array_get(array, i), 0, field, names, &edge.from));
        TRY(read_node(task, json_array_get(array, i), 1, field, names, &edge.to));
        PUSH(task, edges, edge);
    }
    return STATUS_OK;
}

Status knowledge_read(Task *task, const json_t *object, Names names, Knowledge *knowledge) {
    Constraints stated = {
        .limits_parents = json_is_number(json_object_get(object, "max_parents")),
        .max_parents = (uint32_t)json_member_integer(object, "max_parents", 0),
    };
    TRY(read_edges(task, object, "required", names, &stated.required));
    TRY(read_edges(task, object, "forbidden", names, &stated.forbidden));
    const json_t *tiers = json_object_get(object, "tiers");
    for (size_t i = 0; i < json_array_size(tiers); i++) {
        PUSH(task, &stated.tiers, (NodeSet){0});
        TRY(node_set_read(task, json_array_get(tiers, i), "tiers", names, &stated.tiers.items[i]));
    }
    return knowledge_init(task, knowledge, names, &stated);
}
