/* /v1/sessions. evidence.c has the log of reports. */
#include "server/api/resources.h"
#include "server/api/rows.h"
#include "server/api/session_insight.h"
#include "server/api/session_plan.h"
#include "server/api/session_state.h"
#include "server/base/clock.h"
#include "server/service/datasets.h"

static Status create(Call *call) {
    SessionPlan plan;
    TRY(session_plan_read(call, &plan));
    return session_create(call->task, call->service, call->id, &plan, call->origin);
}

static Status reply_state(Call *call) {
    return session_reply(call, NULL);
}

static Status reply_event(Call *call) {
    Id dataset;
    call_watch(call, &session_kind, call->id);
    TRY(session_dataset(call->task, call->service, call->id, &dataset));
    if (dataset.text[0])
        call_watch(call, &dataset_kind, dataset.text);
    return session_reply(call, NULL);
}

static Status summarise(Call *call, Db *db, const Resource *resource, json_t *item) {
    SessionPlan plan;
    SessionProgress progress;
    TRY(session_select(call->task, db, resource->key, false, &plan, &progress));
    json_object_update_new(item, json_pack("{ss? ss ss so}", "dataset", plan.dataset,
                                           "candidate_set", plan.candidate_set, "likelihood",
                                           session_likelihood_name(&plan.settings), "renewals",
                                           json_count(progress.renewals)));
    return STATUS_OK;
}

static Status reply_sessions(Call *call) {
    return call_list(call, &session_kind, summarise);
}

static Status delete_session(Call *call) {
    return call_delete(call, &session_kind);
}

static Status reply_settings(Call *call) {
    Resource session;
    SessionPlan plan;
    SessionProgress progress;
    SCOPED_READ read = {0};
    TRY(store_read(call->task, call->service->store, &read));
    TRY(resource_select(call->task, read.db, session_kind.name, call->id, &session));
    TRY(session_select(call->task, read.db, session.key, true, &plan, &progress));
    read_end(&read);
    return call_reply(call, session_plan_json(&plan));
}

static Status observe(Call *call) {
    Id dataset;
    TRY(session_dataset(call->task, call->service, call->id, &dataset));
    if (!dataset.text[0])
        return FAIL(call->task, INVALID,
                    "This session has no dataset to add rows to. Start one with a dataset.");
    return rows_append(call, dataset.text, (Sequel){call->id, session_print_ahead, call});
}

static Status reply_observed(Call *call) {
    return session_reply_batch(call);
}

static Status reply_checked(Call *call) {
    TRY(session_check(call->task, call->service, call->id));
    return session_reply(call, NULL);
}

static Status renew(Call *call) {
    return session_renew(call->task, call->service, call->id, call->origin);
}

static json_t *renewal_json(const Renewal *renewal) {
    return json_pack("{sI ss ss ss so ss ss?}", "number", (json_int_t)renewal->number, "former_set",
                     renewal->former_set, "candidate_set", renewal->candidate_set, "reason",
                     renewal->reason, "rows", json_count(renewal->rows), "created",
                     timestamp_of(renewal->created).text, "actor", renewal->actor);
}

static Status select_renewals(Call *call, Page page, Renewals *renewals) {
    Resource session;
    SCOPED_READ read = {0};
    TRY(store_read(call->task, call->service->store, &read));
    TRY(resource_select(call->task, read.db, session_kind.name, call->id, &session));
    return renewals_select(call->task, read.db, session.key, page.after, page.limit + 1, renewals);
}

static Status reply_renewals(Call *call) {
    Page page;
    Renewals renewals = {0};
    TRY(call_page(call, &page));
    TRY(select_renewals(call, page, &renewals));
    bool more = renewals.count > (size_t)page.limit;
    json_t *items = json_array();
    for (size_t i = 0; i < renewals.count - more; i++)
        json_array_append_new(items, renewal_json(&renewals.items[i]));
    return call_reply_page(call, items, more ? page.after + page.limit : 0);
}

const Route session_routes[] = {
    {"POST", "/v1/sessions", .schema = SESSION_PLAN_SCHEMA, .lane = LANE_SLOW, .creates = true,
     .write = create, .reply = reply_state},
    {"GET", "/v1/sessions", PAGE_PARAMETERS, .reply = reply_sessions},
    {"GET", "/v1/sessions/{id}", .reply = reply_state},
    {"DELETE", "/v1/sessions/{id}", .write = delete_session},
    {"GET", "/v1/sessions/{id}/settings", .reply = reply_settings},
    {"POST", "/v1/sessions/{id}/observations", ROW_PARAMETERS, .body = BODY_STREAMED,
     .write = observe, .reply = reply_observed},
    {"GET", "/v1/sessions/{id}/events", .events = true, .reply = reply_event},
    {"GET", "/v1/sessions/{id}/candidates", PAGE_PARAMETERS, .reply = session_reply_candidates},
    {"GET", "/v1/sessions/{id}/questions", .lane = LANE_SLOW, .reply = session_reply_questions},
    {"GET", "/v1/sessions/{id}/history", "top points", .lane = LANE_SLOW,
     .reply = session_reply_history},
    {"POST", "/v1/sessions/{id}/check", .lane = LANE_SLOW, .reply = reply_checked},
    {"POST", "/v1/sessions/{id}/renew", .lane = LANE_SLOW, .write = renew, .reply = reply_state},
    {"GET", "/v1/sessions/{id}/renewals", PAGE_PARAMETERS, .reply = reply_renewals},
    {0},
};
