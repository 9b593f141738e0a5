#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *status_name(Status status) {
    static const char *const names[] = {
#define X(name, text) text,
        STATUS_TABLE(X)
#undef X
    };
    return names[status];
}

static void end_with_ellipsis(Error *error) {
    size_t end = sizeof error->message - sizeof "...";
    while (end > 0 && (error->message[end] & 0xC0) == 0x80)
        end--;
    memcpy(error->message + end, "...", sizeof "...");
}

void error_set(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof error->message)
        end_with_ellipsis(error);
}

void error_prefix(Error *error, const char *format, ...) {
    Error place;
    Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.message, sizeof place.message, format, arguments);
    va_end(arguments);
    error_set(error, "%s%s", place.message, cause.message);
}
