#include "core/base/text.h"

#include <stdarg.h>
#include <stdio.h>

bool words_contain(const char *words, const char *separators, const char *word) {
    while (words && *(words += strspn(words, separators))) {
        size_t length = strcspn(words, separators);
        if (length == strlen(word) && memcmp(words, word, length) == 0)
            return true;
        words += length;
    }
    return false;
}

Status text_append(Task *task, Text *text, Bytes bytes) {
    RESERVE(task, text, bytes.size + 1);
    if (bytes.size)
        memcpy(text->items + text->count, bytes.data, bytes.size);
    text->count += bytes.size;
    text->items[text->count] = '\0';
    return STATUS_OK;
}

Status text_printf(Task *task, Text *text, const char *format, ...) {
    for (size_t length = 0;;) {
        RESERVE(task, text, length + 1);
        size_t room = text->capacity - text->count;
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)vsnprintf(text->items + text->count, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->count += length;
            return STATUS_OK;
        }
    }
}

Status string_copy(Task *task, Bytes bytes, const char **copy) {
    char *string;
    ALLOC_RAW(task, string, bytes.size + 1);
    if (bytes.size)
        memcpy(string, bytes.data, bytes.size);
    string[bytes.size] = '\0';
    *copy = string;
    return STATUS_OK;
}

static Status read_bytes(Task *task, void *context, Bytes *piece) {
    (void)task;
    Bytes *rest = context;
    *piece = *rest;
    rest->size = 0;
    return STATUS_OK;
}

Source source_of_bytes(Bytes *rest) {
    return (Source){read_bytes, rest};
}

Status sink_room(Task *task, Sink sink, size_t size, char **room) {
    if (sink.lend)
        return sink.lend(task, sink.context, size, room);
    if (!*room)
        ALLOC_RAW(task, *room, size);
    return STATUS_OK;
}
