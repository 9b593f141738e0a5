#include "server/http/problem.h"

#include <microhttpd.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

static unsigned http_status_of(Status status) {
    static const unsigned statuses[STATUS_INTERNAL + 1] = {
        [STATUS_MALFORMED] = 400, [STATUS_UNAUTHORIZED] = 401, [STATUS_FORBIDDEN] = 403,
        [STATUS_NOT_FOUND] = 404, [STATUS_WRONG_METHOD] = 405, [STATUS_CONFLICT] = 409,
        [STATUS_TOO_LARGE] = 413, [STATUS_UNSUPPORTED] = 415,  [STATUS_INVALID] = 422,
        [STATUS_LIMIT] = 422,     [STATUS_TIME_LIMIT] = 422,   [STATUS_BUSY] = 429,
        [STATUS_CANCELLED] = 409, [STATUS_UNAVAILABLE] = 503,  [STATUS_NO_MEMORY] = 503,
        [STATUS_STORAGE] = 503,   [STATUS_PRECONDITION] = 412,
    };
    return statuses[status] ? statuses[status] : 500;
}

/* A message may quote a user's bytes that are not UTF-8; those become U+FFFD. */
static char *print_escaped(char *out, const char *message) {
    for (size_t left = strlen(message); left;) {
        ucs4_t letter;
        size_t size = (size_t)u8_mbtouc(&letter, (const uint8_t *)message, left);
        if (letter == '"' || letter == '\\')
            out += sprintf(out, "\\%c", *message);
        else if (letter < ' ' || letter == 0xFFFD)
            out += sprintf(out, "\\u%04x", letter);
        else
            out = mempcpy(out, message, size);
        message += size;
        left -= size;
    }
    return out;
}

void problem_print(Problem *problem, Status status, const Error *error) {
    problem->http_status = http_status_of(status);
    char *out = problem->text;
    out += sprintf(out,
                   "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%u,\"code\":\"%s\","
                   "\"detail\":\"",
                   MHD_get_reason_phrase_for(problem->http_status), problem->http_status,
                   status_name(status));
    out = stpcpy(print_escaped(out, error->message), "\"}\n");
    problem->size = (size_t)(out - problem->text);
}
