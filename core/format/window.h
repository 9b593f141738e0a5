/* The part of a stream that a parser is looking at. A record that is cut off by the window's end
 * is parsed again after a refill, which at least doubles what there is of it. */
#pragma once

#include "core/base/text.h"

enum {
    WINDOW_PADDING = 64, /* zeros after the end, so that whole words can be loaded anywhere */
    WINDOW_MAX_RECORD = 16 << 20,
};

typedef struct {
    Source source;
    Bytes pending; /* the rest of the source's last piece */
    Text buffer;
    size_t at;  /* what comes before this is done with */
    bool ended; /* the buffer holds all that is left */
} Window;

/* Fills the window and skips a byte order mark. How much it holds does not depend on the sizes of
 * the source's pieces. */
Status window_open(Task *task, Window *window, Source source);

/* Drops what is done with and reads more. LIMIT once WINDOW_MAX_RECORD bytes are unread. */
Status window_refill(Task *task, Window *window);

static inline Bytes window_rest(const Window *window) {
    return (Bytes){window->buffer.items + window->at, window->buffer.count - window->at};
}

/* All that is still unread, as a stream again. */
Source window_source(Window *window);
