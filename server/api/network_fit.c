#include "server/api/network_fit.h"

#include "core/graph/edges.h"
#include "core/graph/pog.h"
#include "core/network/elimination.h"
#include "server/api/graph_json.h"
#include "server/base/blame.h"
#include "server/service/datasets.h"
#include "server/service/session_query.h"

typedef struct {
    Call *call;
    json_t *source, *warnings;
    const char *dataset;
    Graph graph; /* as it was given */
} Fitting;

static Status read_spec(Task *task, const json_t *body, FitSpec *spec) {
    bool smoothed = strcmp(json_member_string(body, "method"), "dirichlet") == 0;
    if (!smoothed && json_object_get(body, "ess"))
        return FAIL(task, INVALID, "\"ess\" needs the \"dirichlet\" method.");
    *spec = (FitSpec){
        .ess = smoothed ? json_member_number(body, "ess", 1) : 0,
        .em = strcmp(json_member_string(body, "missing"), "em") == 0,
        .max_iterations = (uint32_t)json_member_integer(body, "max_iterations", 1),
    };
    return STATUS_OK;
}

static Status take_decision(Fitting *fitting, const char *session) {
    Task *task = fitting->call->task;
    SessionChoice choice;
    TRY(field_blame(task, session_choice(task, fitting->call->service, session, &choice),
                    "session"));
    fitting->graph = choice.dag;
    if (!fitting->dataset)
        fitting->dataset = choice.dataset;
    json_object_set_new(fitting->source, "session",
                        json_pack("{ss so ss}", "id", session, "version",
                                  json_count(choice.version), "candidate", choice.name));
    return STATUS_OK;
}

static Status find_graph(Fitting *fitting) {
    Call *call = fitting->call;
    const char *session = json_member_string(call->body, "session");
    const json_t *graph = json_object_get(call->body, "graph");
    if (!session == !graph)
        return FAIL(call->task, INVALID,
                    "Give either a \"graph\" or a \"session\" whose decision to fit, or else the "
                    "network's own \"variables\".");
    fitting->dataset = json_member_string(call->body, "dataset");
    TRY(session ? take_decision(fitting, session)
                : graph_read(call, graph, "graph", NULL, &fitting->graph));
    if (!fitting->dataset)
        return FAIL(call->task, INVALID, "Give the \"dataset\" to fit the tables to.");
    return STATUS_OK;
}

/* Every variable that learning uses is a node, unless it has neither a state nor an edge. */
static Status find_view(Fitting *fitting, View *view, DatasetStamp *stamp) {
    Task *task = fitting->call->task;
    View whole;
    TRY(field_blame(task,
                    dataset_snapshot(task, fitting->call->service, fitting->dataset, &whole, stamp),
                    "dataset"));
    Graph *graph = &fitting->graph;
    TRY(field_blame(task, graph_rename(task, graph, whole.names, graph), "graph"));
    for (Node v = 0; v < whole.names.count; v++) {
        const Variable *variable = &whole.variables[v];
        const char *name = whole.names.items[v];
        if (!variable->state_count &&
            graph->parents[v].count + graph->children[v].count + graph->neighbours[v].count)
            return refuse_stateless(task, name);
        if (!variable->state_count || (whole.rows && variable->missing == whole.rows))
            json_array_append_new(
                fitting->warnings,
                json_sprintf("No row has a value for \"%s\", so %s.", name,
                             variable->state_count ? "its table is uniform" : "it is left out"));
    }
    return view_with_states(task, &whole, view);
}

static Status find_dag(Fitting *fitting, Names names, Graph *dag) {
    Task *task = fitting->call->task;
    const Graph *graph = &fitting->graph;
    Graph extension;
    EdgeList edges, chosen = {0};
    TRY(field_blame(task, pog_extend(task, graph, &extension), "graph"));
    TRY(graph_directed_edges(task, &extension, &edges));
    TRY(graph_init(task, dag, names));
    for (size_t i = 0; i < edges.count; i++) {
        Edge edge = edges.items[i];
        if (graph_link(graph, edge.from, edge.to) == LINK_UNDIRECTED)
            PUSH(task, &chosen, edge);
        TRY(graph_set_link(task, dag, names_find(names, graph->names.items[edge.from]),
                           names_find(names, graph->names.items[edge.to]), LINK_FORWARD));
    }
    json_object_set_new(fitting->source, "extension", edges_json(graph->names, &chosen));
    if (chosen.count)
        json_array_append_new(fitting->warnings,
                              json_string("The graph is a pog, and source.extension lists the "
                                          "directions that were chosen for it. A query with \"do\" "
                                          "depends on that choice."));
    return STATUS_OK;
}

json_t *fit_report_json(const FitReport *report) {
    return json_pack("{so si sb}", "incomplete_rows", json_count(report->incomplete_rows),
                     "iterations", report->iterations, "converged", report->converged);
}

static void describe_fit(Fitting *fitting, FitSpec spec, const FitReport *report) {
    json_object_set(fitting->source, "method", json_object_get(fitting->call->body, "method"));
    json_object_set(fitting->source, "missing", json_object_get(fitting->call->body, "missing"));
    if (spec.ess > 0)
        json_object_set_new(fitting->source, "ess", json_double(spec.ess));
    if (report->iterations)
        json_object_set_new(fitting->source, "em", fit_report_json(report));
    if (!report->converged)
        json_array_append_new(fitting->warnings,
                              json_sprintf("EM had not converged after %u iterations. Raise "
                                           "\"max_iterations\".",
                                           report->iterations));
    if (report->unseen_rows)
        json_array_append_new(fitting->warnings,
                              json_sprintf("The data reach all but %zu of the tables' rows. Those "
                                           "are uniform.",
                                           report->unseen_rows));
}

Status network_fit_request(Call *call, Network *network, json_t *source, json_t *warnings) {
    Fitting fitting = {call, source, warnings};
    FitSpec spec;
    View view;
    DatasetStamp stamp;
    Graph dag;
    FitReport report;
    TRY(read_spec(call->task, call->body, &spec));
    TRY(find_graph(&fitting));
    TRY(find_view(&fitting, &view, &stamp));
    json_object_set_new(source, "dataset", json_string(fitting.dataset));
    json_object_set_new(source, "dataset_version", json_count(stamp.version));
    json_object_set_new(source, "rows", json_count(view.total));
    TRY(find_dag(&fitting, view.names, &dag));
    TRY(network_fit(call->task, &view, &dag, spec, network, &report));
    describe_fit(&fitting, spec, &report);
    return network_compile(call->task, network);
}
