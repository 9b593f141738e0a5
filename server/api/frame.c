#include "server/api/frame.h"

#include <malloc.h>
#include <stdio.h>

#include "server/api/body.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/http/problem.h"

static bool has_taken_effect(const void *context) {
    const Frame *frame = context;
    return frame->origin.recorded || frame->call.flushed;
}

void frame_open(Frame *frame, Api *api, const Route *route, const Request *request) {
    frame->address = frame->work = frame->output = (Arena){0};
    frame->origin = (Origin){0};
    frame->task = task_using(&api->service->model, &frame->address);
    frame->task.error = &frame->error;
    frame->call = (Call){.task = &frame->task,
                         .service = api->service,
                         .origin = &frame->origin,
                         .route = route,
                         .request = request,
                         .api = api,
                         .http_status = route->creates ? 201 : 200,
                         .output_arena = &frame->output};
    account_open(&frame->account, &api->service->budget, has_taken_effect, frame);
    json_scope_open(&frame->json);
}

static void free_work(Frame *frame) {
    json_scope_close(&frame->json);
    arena_free(&frame->output);
    arena_free(&frame->work);
}

void frame_close(Frame *frame) {
    free_work(frame);
    arena_free(&frame->address);
    account_close(&frame->account);
}

static Status check_parameter(Call *call, const char *name) {
    const Route *route = call->route;
    if (call_parameter(call, name))
        return FAIL(call->task, INVALID, "The parameter \"%s\" is given twice.", name);
    Text known = {0};
    TRY(text_printf(call->task, &known, "%s%s%s%s", route->creates ? " id" : "",
                    route_may_be_slow(route) ? " time_limit" : "", route->parameters ? " " : "",
                    route->parameters ? route->parameters : ""));
    if (words_contain(known.items, " ", name))
        return STATUS_OK;
    return FAIL(call->task, INVALID, "The parameter \"%s\" is not known. This route takes:%s.",
                name, known.count ? known.items : " none");
}

static Status read_parameters(Call *call) {
    const FieldList *encoded = &call->request->parameters;
    for (size_t i = 0; i < encoded->count; i++) {
        Field field;
        TRY(url_decode(call->task, bytes_of(encoded->items[i].name), &field.name));
        TRY(url_decode(call->task, bytes_of(encoded->items[i].value), &field.value));
        if (!*field.name && !*field.value)
            continue;
        TRY(check_parameter(call, field.name));
        PUSH(call->task, &call->parameters, field);
    }
    return STATUS_OK;
}

static Status choose_id(Call *call) {
    const char *id = call_parameter(call, "id");
    if (!id)
        return string_copy(call->task, bytes_of(id_random().text), &call->id);
    size_t length = strspn(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-");
    if (length == 0 || id[length] || length > LIMIT_ID_LENGTH || id[0] == '.')
        return FAIL(call->task, INVALID,
                    "?id= must be 1 to %d ASCII letters, digits, dots, hyphens or underscores, and "
                    "not start with a dot.",
                    LIMIT_ID_LENGTH);
    call->id = id;
    return STATUS_OK;
}

Status frame_read_address(Call *call, const Match *match) {
    if (match->segments[0].size)
        TRY(url_decode(call->task, match->segments[0], &call->id));
    if (match->segments[1].size)
        TRY(url_decode(call->task, match->segments[1], &call->item));
    TRY(read_parameters(call));
    if (call->route->creates && !call->id)
        TRY(choose_id(call));
    snprintf(call->origin->receipt.id, sizeof call->origin->receipt.id, "%s",
             call->id ? call->id : "");
    return STATUS_OK;
}

static Status attempt(Call *call) {
    const Route *route = call->route;
    TRY(task_poll(call->task));
    if (route->schema)
        TRY(call_parse(call, route->schema));
    if (route->write) {
        TRY(keys_write_once(&call->api->keys, call, route->write));
        /* What is stored must be reported, whatever the time limit. */
        call->task->control->deadline = 0;
        if (call->origin->erased)
            TRY(store_await_erasure(call->task, call->service->store));
    }
    if (route->creates && !strchr(route->path, '{'))
        TRY(call_add_location(call, route->path));
    if (route->reply)
        TRY(route->reply(call));
    if (!call->content_type)
        call->http_status = 204;
    return STATUS_OK;
}

/* Quick threads must not wait, and a streamed body cannot be read twice. */
static bool may_start_again(const Frame *frame) {
    return frame->task.team && frame->call.route->body != BODY_STREAMED && !has_taken_effect(frame);
}

Status frame_run(Frame *frame) {
    const Call call = frame->call;
    const Origin origin = frame->origin;
    for (frame->task.arena = &frame->work;;) {
        Status status = attempt(&frame->call);
        if (status == STATUS_OK || !frame->account.refused || !may_start_again(frame))
            return status;
        free_work(frame);
        json_scope_open(&frame->json);
        frame->call = call;
        frame->origin = origin;
        TRY(account_await_room(&frame->task, &frame->account));
    }
}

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

static Status send_problem(Task *task, const Visit *visit, const Problem *problem) {
    Exchange *exchange = visit->exchange;
    TRY(exchange_add_header(task, exchange, "Content-Type", PROBLEM_TYPE));
    if (problem->http_status == 401)
        TRY(exchange_add_header(task, exchange, "WWW-Authenticate", "Bearer"));
    if (problem->http_status == 405)
        TRY(exchange_add_header(task, exchange, "Allow", visit->match.methods));
    if (problem->http_status == 429 || problem->http_status == 503)
        TRY(exchange_add_header(task, exchange, "Retry-After", "1"));
    return exchange_send(task, exchange, problem->http_status,
                         (Bytes){problem->text, problem->size}, REPLY_COMPLETE);
}

void visit_refuse(Visit *visit, Status status, const Error *error) {
    Problem problem;
    Error ignored;
    problem_print(&problem, status, error);
    if (send_problem(&(Task){.error = &ignored}, visit, &problem) != STATUS_OK)
        exchange_end(visit->exchange, REPLY_BROKEN);
    record(visit, problem.http_status, status);
}

static Status answer(Visit *visit, Frame *frame, Body *body) {
    Call *call = &frame->call;
    TRY(frame_read_address(call, &visit->match));
    if (call->route->write || call_is_job(call))
        call->origin->key = call_header(call, "Idempotency-Key");
    if (visit->body.data)
        call->bytes = visit->body;
    else
        TRY(body_open(call, body));
    visit->body = call->bytes;
    TRY(call_is_job(call) ? call_start_job(call) : frame_run(frame));
    if (call->route->events)
        return feeds_subscribe(visit->api->feeds, call, visit->began);
    return call_flush(call, text_bytes(&call->output), REPLY_COMPLETE);
}

void visit_serve(Visit *visit) {
    Exchange *exchange = visit->exchange;
    bool uploads = visit->lane == LANE_TRANSFER && visit->match.route->write;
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
    if (status != STATUS_OK && frame.account.refused)
        status = account_explain(&frame.task, &frame.account);
    if (frame.call.deferred) {
        visit_submit(visit, LANE_SLOW);
    } else if (status != STATUS_OK && !frame.call.flushed) {
        visit_refuse(visit, status, &frame.error);
    } else {
        if (status != STATUS_OK)
            exchange_end(exchange, REPLY_BROKEN);
        record(visit, frame.call.http_status, status);
    }
    body_close(&body);
    frame_close(&frame);
    exchange_release(exchange);
    /* An upload leaves its buffers free between the rows that stay. */
    if (uploads)
        malloc_trim(0);
}
