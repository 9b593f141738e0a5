#pragma once

#include "core/base/text.h"

static inline Status write_text(Task *writer, void *context, Bytes piece) {
    return text_append(writer, context, piece);
}

/* Appends to `text`, in the arena of the task that writes. */
static inline Sink sink_to_text(Text *text) {
    return (Sink){write_text, text};
}
