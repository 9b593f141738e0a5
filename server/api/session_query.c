/* /v1/sessions/{id}/query */
#include "server/service/session_query.h"

#include "server/api/call.h"
#include "server/api/query_json.h"

static Status query_session(Call *call) {
    Inquiry inquiry;
    SessionModel model;
    TRY(inquiry_read(call->task, call->body, &inquiry));
    TRY(session_model(call->task, call->service, call->id, &inquiry, &model));
    json_t *head = json_pack("{so so so}", "version", json_count(model.version), "rows",
                             json_count(model.rows), "rows_used", json_count(model.rows_used));
    return inquiry_reply(call, &inquiry, &model.mixture, model.queries, true, head);
}

const Route query_routes[] = {
    {"POST", "/v1/sessions/{id}/query", .schema = "networks.json#/$defs/query", .defers = true,
     .reply = query_session},
    {0},
};
