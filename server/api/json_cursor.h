/* Walks JSON of any length through a window, for readers that take it a value at a time. */
#pragma once

#include "core/format/window.h"

typedef struct {
    Task *task;
    Window *window;
    const char *at, *end; /* WINDOW_PADDING zeros follow the end */
    size_t line;
    char next; /* what json_cursor_peek found, or NUL at the end */
    Text scratch;
} JsonCursor;

typedef Status JsonStep(void *context);

/* It starts at the first sign, as after a peek. */
Status json_cursor_open(Task *task, Window *window, JsonCursor *cursor);

/* Runs a step, and again with more in the window for as long as it runs into the end. */
Status json_cursor_whole(JsonCursor *cursor, JsonStep *step, void *context);

/* Moves to the next sign, however far that is. */
Status json_cursor_peek(JsonCursor *cursor);

/* Reads each item of the array or object that starts here. */
Status json_cursor_items(JsonCursor *cursor, JsonStep *read_item, void *context);

/* MALFORMED unless nothing is left. */
Status json_cursor_finish(JsonCursor *cursor);

/* Returns MALFORMED, with the line. */
Status json_cursor_refuse(JsonCursor *cursor, const char *expected);

/* The same where an item should be, which may be for a comma too many. */
Status json_cursor_refuse_item(JsonCursor *cursor, const char *expected);

/* The rest see only what is in the window, so they belong in a step. */

static inline void json_cursor_skip_space(JsonCursor *cursor) {
    const char *at = cursor->at;
    for (; *at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'; at++)
        cursor->line += *at == '\n';
    cursor->at = at;
}

/* Passes this sign if it is the next. */
static inline bool json_cursor_skip(JsonCursor *cursor, char sign) {
    json_cursor_skip_space(cursor);
    bool found = *cursor->at == sign;
    cursor->at += found;
    return found;
}

/* A member's name with its quotes, and its colon. */
Status json_cursor_name(JsonCursor *cursor, Bytes *raw);

/* The string, with its quotes, or the bare word that starts here. */
Status json_cursor_scalar(JsonCursor *cursor, Bytes *raw);

/* The text of either, without outer spaces; none for null. It lasts until the next call. */
Status json_cursor_decode(JsonCursor *cursor, Bytes raw, Bytes *value);
