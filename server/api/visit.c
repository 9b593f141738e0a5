#include "server/api/visit.h"

#include <malloc.h>

#include "server/api/body.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/http/problem.h"

/* Quick threads mostly wait for a commit, and the more that wait, the more share it. */
const PoolOptions lane_options[LANE_LOOP] = {
    [LANE_QUICK] = {.threads = 128, .queue_limit = LIMIT_CONNECTIONS},
    [LANE_SLOW] = {.threads = 16, .queue_limit = LIMIT_QUEUED_WORK, .yields = true},
    [LANE_TRANSFER] = {.threads = 64, .queue_limit = LIMIT_QUEUED_WORK, .yields = true},
};

static void record(const Visit *visit, unsigned http_status, Status status) {
    const Route *route = visit->match.route;
    double seconds = clock_seconds() - visit->began;
    metrics_record(visit->api->metrics, &visit->match, http_status, seconds);
    if (route && route->lane == LANE_LOOP && status == STATUS_OK)
        return;
    /* The route and not the path, and the code and not the message: those can hold cell values. */
    log_event(http_status >= 500 ? "error" : "info", "request",
              "\"id\":\"%s\",\"method\":\"%s\",\"route\":\"%s\",\"status\":%u,\"code\":\"%s\","
              "\"token\":\"%.64s\",\"seconds\":%.6f",
              visit->id, route ? route->method : "", route ? route->path : "", http_status,
              status_name(status), visit->actor ? visit->actor : "", seconds);
}

static Status send_problem(Task *task, Exchange *exchange, const Problem *problem) {
    TRY(exchange_add_header(task, exchange, "Content-Type", PROBLEM_TYPE));
    if (problem->http_status == 429 || problem->http_status == 503)
        TRY(exchange_add_header(task, exchange, "Retry-After", "1"));
    return exchange_send(task, exchange, problem->http_status,
                         (Bytes){problem->text, problem->size}, REPLY_COMPLETE);
}

void visit_refuse(Visit *visit, Status status, const Error *error) {
    Problem problem;
    Error ignored;
    problem_print(&problem, status, error);
    if (send_problem(&(Task){.error = &ignored}, visit->exchange, &problem) != STATUS_OK)
        exchange_end(visit->exchange, REPLY_BROKEN);
    record(visit, problem.http_status, status);
}

/* An upload leaves its buffers free between the rows that stay. Most are free before its reply. */
static bool is_upload(const Visit *visit) {
    return visit->lane == LANE_TRANSFER && visit->match.route->write;
}

static Status prepare_reply(Visit *visit, Frame *frame, Body *body) {
    Call *call = &frame->call;
    TRY(call_read_address(call, &visit->match));
    if (call->route->write || call_is_job(call))
        call->origin->key = call_header(call, "Idempotency-Key");
    if (visit->body.data)
        call->bytes = visit->body;
    else
        TRY(body_open(call, body));
    visit->body = call->bytes;
    return call_is_job(call) ? call_start_job(call) : frame_run(frame);
}

static Status answer(Visit *visit, Frame *frame, Body *body) {
    Call *call = &frame->call;
    Status status = prepare_reply(visit, frame, body);
    account_insist(&frame->account); /* sending takes a little memory, even for a refusal */
    if (status != STATUS_OK)
        return frame->account.refused ? account_explain(call->task, &frame->account) : status;
    if (call->route->events)
        return feeds_subscribe(visit->api->feeds, call, visit->began);
    if (is_upload(visit))
        malloc_trim(0);
    return call_flush(call, text_bytes(&call->output), REPLY_COMPLETE);
}

static void submit(Visit *visit, Lane lane);

static void serve(Visit *visit) {
    Exchange *exchange = visit->exchange;
    bool uploads = is_upload(visit);
    Frame frame;
    Body body = {0};
    frame_open(&frame, visit->api, visit->match.route, &exchange->request);
    frame.task.control = &exchange->control;
    exchange->control.deadline = visit->deadline;
    if (visit->lane == LANE_SLOW || visit->lane == LANE_TRANSFER)
        frame.task.team = visit->api->service->team;
    frame.origin.actor = visit->actor;
    frame.call.exchange = exchange;
    Status status = answer(visit, &frame, &body);
    if (frame.call.deferred) {
        submit(visit, LANE_SLOW);
    } else if (status != STATUS_OK && !frame.call.flushed) {
        visit_refuse(visit, status, &frame.error);
    } else {
        if (status != STATUS_OK)
            exchange_end(exchange, REPLY_BROKEN);
        record(visit, frame.call.http_status, status);
    }
    body_close(&body);
    frame_close(&frame);
    if (uploads)
        malloc_trim(0);
}

static void take_turn(void *context) {
    Visit *visit = context;
    Exchange *exchange = visit->exchange;
    if (atomic_exchange(&visit->waiting, false))
        serve(visit);
    exchange_release(exchange);
}

static void turn_away(Visit *visit, Status status, const Error *error) {
    if (atomic_exchange(&visit->waiting, false))
        visit_refuse(visit, status, error);
}

static void submit(Visit *visit, Lane lane) {
    visit->work = (Work){take_turn, visit};
    visit->lane = lane;
    exchange_share(visit->exchange);
    visit->waiting = true;
    if (lane == LANE_LOOP) {
        take_turn(visit);
    } else if (!pool_submit(visit->api->lanes[lane], &visit->work)) {
        Error error;
        error_set(&error, "The limit of %zu waiting requests is reached. Try again later.",
                  lane_options[lane].queue_limit);
        turn_away(visit, STATUS_BUSY, &error);
        exchange_release(visit->exchange);
    }
}

static Lane lane_of(const Visit *visit) {
    const Route *route = visit->match.route;
    const Exchange *exchange = visit->exchange;
    if (call_is_job(&(Call){.route = route, .request = &exchange->request}))
        return LANE_QUICK;
    if (route->body != BODY_STREAMED || route->lane == LANE_SLOW)
        return route->lane;
    /* One row must not queue behind uploads, nor an upload hold a quick thread. */
    return exchange->body_ended ? LANE_QUICK : LANE_TRANSFER;
}

void visit_start(Visit *visit) {
    if (visit->time_limit > 0)
        visit->deadline = clock_seconds() + visit->time_limit;
    submit(visit, lane_of(visit));
}

void visit_tend(Visit *visit, double now) {
    if (visit->deadline == 0 || now < visit->deadline || !visit->waiting)
        return;
    Error error;
    error_set(&error, "The work passed its time_limit while it waited behind other long calls.");
    turn_away(visit, STATUS_TIME_LIMIT, &error);
}
