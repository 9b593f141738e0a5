/* /v1/sessions/{id}/query */
#include "server/service/session_query.h"

#include "server/api/call.h"
#include "server/api/network_fit.h"
#include "server/api/query_json.h"

static Status find_model(Call *call, const Inquiry *inquiry, SessionModel *model) {
    const char *missing = json_member_string(call->body, "missing");
    SessionEm em = !missing || strcmp(missing, "em") == 0 ? SESSION_EM_IF_QUICK : SESSION_EM_NEVER;
    TRY(session_model(call->task, call->service, call->id, inquiry, em, model));
    if (!model->postponed)
        return STATUS_OK;
    TRY(call_defer(call));
    return session_model(call->task, call->service, call->id, inquiry, SESSION_EM_ALWAYS, model);
}

static Status query_session(Call *call) {
    Inquiry inquiry;
    SessionModel model;
    TRY(inquiry_read(call->task, call->body, &inquiry));
    TRY(find_model(call, &inquiry, &model));
    json_t *head =
        json_pack("{so so so}", "version", json_count(model.version), "rows",
                  json_count(model.rows), "rows_used", json_count(model.ensemble.rows_used));
    if (model.em.iterations)
        json_object_set_new(head, "em", fit_report_json(&model.em));
    return inquiry_reply(call, &inquiry, &model.ensemble.mixture, model.queries, true, head);
}

const Route query_routes[] = {
    {"POST", "/v1/sessions/{id}/query", .schema = "networks.json#/$defs/query", .defers = true,
     .reply = query_session},
    {0},
};
