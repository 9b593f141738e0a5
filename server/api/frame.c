#include "server/api/frame.h"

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

/* Caches and threads take memory only to save time, so work does without them before it is
 * refused. False if nothing is left to give up. */
static bool economise(Frame *frame) {
    Task *task = &frame->task;
    if (!task->frugal)
        task->frugal = true;
    else if (task_threads(task) > 1)
        task->team = frame->call.service->soloist;
    else
        return false;
    return true;
}

Status frame_run(Frame *frame) {
    const Call call = frame->call;
    const Origin origin = frame->origin;
    /* Quick threads must not wait, and a streamed body cannot be read twice. */
    frame->account.patient = frame->task.team && call.route->body != BODY_STREAMED;
    for (frame->task.arena = &frame->work;;) {
        Status status = attempt(&frame->call);
        if (status == STATUS_OK || !frame->account.refused || has_taken_effect(frame))
            return status;
        if (!frame->account.patient)
            return call.route->defers ? call_defer(&frame->call) : status;
        free_work(frame);
        json_scope_open(&frame->json);
        frame->call = call;
        frame->origin = origin;
        if (account_never_fits(&frame->account) && economise(frame))
            frame->account.refused = 0;
        TRY(account_await_room(&frame->task, &frame->account));
    }
}
