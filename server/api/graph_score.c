#include "server/api/graph_score.h"

#include "core/graph/pog.h"
#include "core/learn/completion.h"
#include "core/score/scorer.h"
#include "server/api/graph_json.h"
#include "server/api/graph_reply.h"
#include "server/api/score_json.h"
#include "server/base/blame.h"
#include "server/service/datasets.h"

static json_t *list_warnings(const View *view, ScoreSpec spec, bool extended) {
    bool intervened = false;
    for (Node v = 0; v < view->names.count; v++)
        intervened |= view->variables[v].intervened != NULL;
    json_t *warnings = json_array();
    if (view_has_missing(view))
        json_array_append_new(warnings,
                              json_string("Missing cells were filled in from the rest of "
                                          "their rows, in the same way for every graph."));
    if (extended && (intervened || !spec.rule->equivalent))
        json_array_append_new(warnings, json_string("The pog's DAGs need not all score the same "
                                                    "here. This is the score of the one in dag."));
    return warnings;
}

Status graph_score_reply(Call *call) {
    Task *task = call->task;
    ScoreSpec spec = {&score_bic, 1};
    View view, completed;
    Graph graph, dag;
    Score score;
    TRY(score_spec_read(task, call->body, &spec));
    const char *id = json_member_string(call->body, "dataset");
    TRY(field_blame(task, dataset_snapshot(task, call->service, id, &view, NULL), "dataset"));
    TRY(graph_read(call, json_object_get(call->body, "graph"), "graph", &view.names, &graph));
    TRY(field_blame(task, pog_extend(task, &graph, &dag), "graph"));
    TRY(view_complete(task, &view, 0, &completed));
    if (!completed.total)
        return FAIL(task, INVALID, "dataset: \"%s\" has no rows to score. Add some first.", id);
    TRY(score_dag(task, &completed, spec, &dag, &score));
    bool extended = !graph_equal(&graph, &dag);
    json_t *reply =
        json_pack("{so ss so so}", "score", json_double(score_to_double(score)), "score_name",
                  spec.rule->name, "rows_used", json_count(completed.total), "warnings",
                  list_warnings(&view, spec, extended));
    return extended ? graph_reply_member(call, reply, "dag", &dag) : call_reply(call, reply);
}
