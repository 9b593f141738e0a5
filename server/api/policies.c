/* /v1/policies: the cache of solved policies. */
#include "server/service/policies.h"

#include "server/api/resources.h"
#include "server/api/session_plan.h"
#include "server/base/clock.h"
#include "server/service/sessions.h"
#include "server/store/policies.h"

static Status summarise(Call *call, Db *db, const Resource *resource, json_t *item) {
    PolicyRecord record;
    TRY(policy_select(call->task, db, resource->key, &record));
    json_t *costs = json_pack("{sf sf}", "least", record.cheapest, "greatest", record.dearest);
    json_object_update_new(
        item,
        json_pack("{so so so ss sf so ss so sb}", "candidates", json_count(record.candidates),
                  "pairs", json_count(record.pairs), "evaluation_cost", costs, "decision_costs",
                  loss_names[record.loss], "reliability", record.reliability, "sources",
                  json_count(record.sources), "order", order_names[record.order], "situations",
                  json_count(record.prepared), "mutual_information", record.walks));
    return STATUS_OK;
}

static Status reply_described(Call *call, bool cached) {
    SCOPED_READ read = {0};
    Resource resource;
    TRY(store_read(call->task, call->service->store, &read));
    TRY(resource_select(call->task, read.db, POLICY_KIND, call->id, &resource));
    json_t *policy = json_pack("{ss ss sb}", "id", call->id, "created",
                               timestamp_of(resource.created).text, "cached", cached);
    TRY(summarise(call, read.db, &resource, policy));
    return call_reply(call, policy);
}

static Status solve_ahead(Task *task, void *context, const PolicyRequest *request) {
    Call *call = context;
    const char *name = call_parameter(call, "id") ? call->id : NULL;
    return policies_solve_ahead(task, call->service, request, name, call->origin);
}

static Status write_policy(Call *call) {
    SessionPlan plan;
    TRY(session_plan_read(call, &plan));
    TRY(session_rehearse(call->task, call->service, &plan, solve_ahead, call));
    call->id = call->origin->receipt.id;
    return STATUS_OK;
}

static Status reply_solved(Call *call) {
    return reply_described(call, call->origin->receipt.number);
}

static Status reply_policy(Call *call) {
    return reply_described(call, true);
}

static Status reply_policies(Call *call) {
    return call_list(call, &policy_kind, summarise);
}

static Status delete_policy(Call *call) {
    return policies_delete(call->task, call->service, call->id, call->origin);
}

const Route policy_routes[] = {
    {"POST", "/v1/policies", .schema = SESSION_PLAN_SCHEMA, .lane = LANE_SLOW, .creates = true,
     .write = write_policy, .reply = reply_solved},
    {"GET", "/v1/policies", PAGE_PARAMETERS, .reply = reply_policies},
    {"GET", "/v1/policies/{id}", .reply = reply_policy},
    {"DELETE", "/v1/policies/{id}", .write = delete_policy},
    {0},
};
