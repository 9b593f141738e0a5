#include "server/api/call.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/api/frame.h"

enum {
    FLUSH_BYTES = 256 << 10
};

const char *call_header(const Call *call, const char *name) {
    return request_header(call->request, name);
}

bool call_is_job(const Call *call) {
    return route_may_be_slow(call->route) && call->route->body != BODY_STREAMED &&
           request_prefers(call->request, "respond-async");
}

Status call_defer(Call *call) {
    call->deferred = !call->task->team;
    return call->deferred ? FAIL(call->task, BUSY, "The work needs the slow lane.") : STATUS_OK;
}

Status call_validate(Call *call, json_t *value, const char *schema) {
    return schemas_validate(call->task, call->api->schemas, schema, value);
}

Status call_parse(Call *call, const char *schema) {
    if (call->bytes.size > LIMIT_JSON_BODY)
        return FAIL(call->task, TOO_LARGE, "The body is larger than JSON's limit of %zu MiB.",
                    LIMIT_JSON_BODY / MEBIBYTE);
    TRY(json_parse(call->task, call->bytes.size ? call->bytes : bytes_of("{}"), &call->body));
    return call_validate(call, call->body, schema);
}

Status call_add_header(Call *call, const char *name, const char *value) {
    return call->exchange ? exchange_add_header(call->task, call->exchange, name, value)
                          : STATUS_OK;
}

Status call_add_location(Call *call, const char *collection) {
    Text location = {0};
    TRY(text_printf(call->task, &location, "%s/%s", collection, call->id));
    return call_add_header(call, "Location", location.items);
}

Status call_flush(Call *call, Bytes piece, ReplyState state) {
    if (!call->flushed && call->content_type)
        TRY(call_add_header(call, "Content-Type", call->content_type));
    TRY(exchange_send(call->task, call->exchange, call->http_status, piece, state));
    call->flushed = true;
    call->output.count = 0;
    return STATUS_OK;
}

static Status write_piece(Task *task, void *context, Bytes piece) {
    Call *call = context;
    if (call->exchange && call->output.count >= FLUSH_BYTES)
        TRY(call_flush(call, text_bytes(&call->output), REPLY_GROWING));
    /* Once a reply is under way, a large piece is not worth gathering with others. */
    if (call->flushed && !call->output.count && piece.size >= FLUSH_BYTES / 4)
        return call_flush(call, piece, REPLY_GROWING);
    if (!call->exchange && call->output.count + piece.size > LIMIT_JOB_RESULT)
        return FAIL(task, LIMIT,
                    "A job's result may have at most %zu MiB. Ask without Prefer: respond-async.",
                    LIMIT_JOB_RESULT / MEBIBYTE);
    Task output = task_using(task, call->output_arena);
    return text_append(&output, &call->output, piece);
}

static Status lend_room(Task *task, void *context, size_t size, char **room) {
    return exchange_lend(task, ((Call *)context)->exchange, size, room);
}

Sink call_sink(Call *call, const char *content_type) {
    call->content_type = content_type;
    return (Sink){write_piece, call, call->exchange ? lend_room : NULL};
}

Status call_reply_bytes(Call *call, const char *content_type, Bytes bytes) {
    Sink sink = call_sink(call, content_type);
    return sink.write(call->task, sink.context, bytes);
}

Status call_reply(Call *call, json_t *value) {
    Task output = task_using(call->task, call->output_arena);
    call->content_type = JSON_TYPE;
    TRY(json_print(&output, value, &call->output));
    return text_append(&output, &call->output, bytes_of("\n"));
}

void call_watch(Call *call, const Kind *kind, const char *id) {
    if (call->topic_count == COUNT_OF(call->topics))
        abort(); /* a route's fault, whatever the request */
    Topic *topic = &call->topics[call->topic_count++];
    topic->kind = kind;
    snprintf(topic->id.text, sizeof topic->id.text, "%s", id);
}
