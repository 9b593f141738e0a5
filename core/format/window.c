#include "core/format/window.h"

#include <sys/param.h>

enum {
    USUAL_SIZE = 128 << 10
};

static Status take_some(Task *task, Window *window, size_t most) {
    if (window->pending.size == 0)
        TRY(window->source.read(task, window->source.context, &window->pending));
    window->ended = window->pending.size == 0;
    if (window->ended)
        return STATUS_OK;
    Bytes piece = {window->pending.data, MIN(window->pending.size, most)};
    window->pending = (Bytes){piece.data + piece.size, window->pending.size - piece.size};
    RESERVE(task, &window->buffer, piece.size + WINDOW_PADDING);
    return text_append(task, &window->buffer, piece);
}

Status window_refill(Task *task, Window *window) {
    Text *buffer = &window->buffer;
    size_t kept = buffer->count - window->at;
    if (kept >= WINDOW_MAX_RECORD)
        return FAIL(task, LIMIT, "A row is longer than the limit of %d MiB.",
                    WINDOW_MAX_RECORD >> 20);
    if (window->at)
        memmove(buffer->items, buffer->items + window->at, kept);
    buffer->count = kept;
    window->at = 0;
    size_t wanted = 2 * kept > USUAL_SIZE ? 2 * kept : USUAL_SIZE;
    while (!window->ended && buffer->count < wanted)
        TRY(take_some(task, window, wanted - buffer->count));
    RESERVE(task, buffer, WINDOW_PADDING);
    memset(buffer->items + buffer->count, 0, WINDOW_PADDING);
    return task_poll(task);
}

Status window_open(Task *task, Window *window, Source source) {
    *window = (Window){.source = source};
    TRY(window_refill(task, window));
    window->at = window->buffer.count - bytes_without_bom(window_rest(window)).size;
    return STATUS_OK;
}

static Status read_rest(Task *task, void *context, Bytes *piece) {
    Window *window = context;
    if (window_rest(window).size == 0)
        TRY(window_refill(task, window));
    *piece = window_rest(window);
    window->at = window->buffer.count;
    return STATUS_OK;
}

Source window_source(Window *window) {
    return (Source){read_rest, window};
}
