/* /v1/jobs, and turning a call into one. */
#include "server/service/jobs.h"

#include <stdio.h>

#include "server/api/json_text.h"
#include "server/api/resources.h"
#include "server/api/visit.h"
#include "server/base/clock.h"
#include "server/http/problem.h"

static Status run_route(Frame *frame, const Visit *visit) {
    TRY(call_read_address(&frame->call, &visit->match));
    return frame_run(frame);
}

/* A job keeps its exchange, for the request and the visit, after the connection is done with it. */
static void run_detached(Task *task, void *exchange, JobResult *result) {
    const Visit *visit = ((Exchange *)exchange)->context;
    Frame frame;
    frame_open(&frame, visit->api, visit->match.route, &visit->exchange->request);
    frame.task.team = task->team;
    frame.task.control = task->control;
    frame.task.error = task->error;
    frame.origin.actor = visit->actor;
    frame.call.bytes = visit->body;
    Status status = run_route(&frame, visit);
    Bytes body =
        status == STATUS_OK ? text_bytes(&frame.call.output) : bytes_of(task->error->message);
    *result = (JobResult){status_name(status), frame.call.content_type, body};
    *task->arena = frame.output;
    frame.output = (Arena){0};
    frame_close(&frame);
}

static void release_detached(void *exchange) {
    exchange_release(exchange);
}

static Status write_job(Call *call) {
    exchange_share(call->exchange);
    Receipt *receipt = &call->origin->receipt;
    snprintf(receipt->id, sizeof receipt->id, "%s", id_random().text);
    call->id = receipt->id;
    const Visit *visit = call->exchange->context;
    JobPlan plan = {call->route->path, run_detached, release_detached, call->exchange,
                    visit->deadline};
    return job_start(call->task, call->service, call->id, &plan, call->origin);
}

/* How an ended job ended, with the message in `error` if it failed. */
static Status outcome_of(const JobResult *result, Error *error) {
    if (!result->outcome) {
        error_set(error, "The job was interrupted: the server stopped, or could not store its "
                         "result. Start it again.");
        return STATUS_UNAVAILABLE;
    }
    Status status = STATUS_OK;
    while (status < STATUS_INTERNAL && strcmp(status_name(status), result->outcome) != 0)
        status++;
    if (status != STATUS_OK)
        error_set(error, "%s", result->body.data);
    return status;
}

static Status describe(const JobReport *report, json_t *job, Error *error) {
    static const char *const phases[] = {"queued", "running", "done"};
    Status status = report->phase == JOB_ENDED ? outcome_of(&report->result, error) : STATUS_OK;
    const char *word = status == STATUS_OK          ? phases[report->phase]
                       : status == STATUS_CANCELLED ? "cancelled"
                                                    : "failed";
    bool done = report->phase == JOB_ENDED && status == STATUS_OK;
    json_object_update_new(job, json_pack("{ss ss sf}", "route", report->route, "status", word,
                                          "progress", done ? 1.0 : report->progress));
    return status;
}

/* Adds a member that is JSON already, without parsing it again. */
static Status reply_with_member(Call *call, json_t *job, const char *name, Bytes value) {
    Text text = {0};
    TRY(json_print(call->task, job, &text));
    json_text_reopen(&text);
    TRY(text_printf(call->task, &text, "\"%s\":%.*s}\n", name, reply_length(value), value.data));
    return call_reply_bytes(call, JSON_TYPE, text_bytes(&text));
}

static Status reply_job(Call *call) {
    JobReport report;
    Error error;
    TRY(job_report(call->task, call->service, call->id, true, &report));
    json_t *job =
        json_pack("{ss ss}", "id", call->id, "created", timestamp_of(report.resource.created).text);
    Status status = describe(&report, job, &error);
    if (status != STATUS_OK) {
        Problem problem;
        problem_print(&problem, status, &error);
        return reply_with_member(call, job, "error", (Bytes){problem.text, problem.size});
    }
    const char *type = report.result.content_type;
    if (report.phase == JOB_ENDED && type && strcmp(type, JSON_TYPE) == 0)
        return reply_with_member(call, job, "result", report.result.body);
    return call_reply(call, job);
}

Status call_start_job(Call *call) {
    /* Bad input is refused now, and not in a job that the client must poll. */
    if (call->route->schema)
        TRY(call_parse(call, call->route->schema));
    TRY(keys_write_once(&call->api->keys, call, write_job));
    call->http_status = 202;
    TRY(call_add_location(call, "/v1/jobs"));
    TRY(call_add_header(call, "Preference-Applied", "respond-async"));
    return reply_job(call);
}

static Status reply_result(Call *call) {
    JobReport report;
    TRY(job_report(call->task, call->service, call->id, true, &report));
    if (report.phase != JOB_ENDED)
        return FAIL(call->task, CONFLICT, "The job \"%s\" has not ended yet.", call->id);
    TRY(outcome_of(&report.result, call->task->error));
    return call_reply_bytes(call, report.result.content_type, report.result.body);
}

static Status summarise_job(Call *call, Db *db, const Resource *resource, json_t *item) {
    (void)db; /* its snapshot may be older than the end of the job */
    JobReport report;
    Error ignored;
    TRY(job_report(call->task, call->service, resource->id, false, &report));
    describe(&report, item, &ignored);
    return STATUS_OK;
}

static Status reply_jobs(Call *call) {
    return call_list(call, &job_kind, summarise_job);
}

static Status cancel_or_delete(Call *call) {
    call->origin->receipt.number = job_cancel(call->service, call->id);
    return call->origin->receipt.number ? STATUS_OK : call_delete(call, &job_kind);
}

static Status reply_cancelled(Call *call) {
    return call->origin->receipt.number ? reply_job(call) : STATUS_OK;
}

const Route job_routes[] = {
    {"GET", "/v1/jobs", PAGE_PARAMETERS, .reply = reply_jobs},
    {"GET", "/v1/jobs/{id}", .reply = reply_job},
    {"DELETE", "/v1/jobs/{id}", .write = cancel_or_delete, .reply = reply_cancelled},
    {"GET", "/v1/jobs/{id}/result", .reply = reply_result},
    {0},
};
