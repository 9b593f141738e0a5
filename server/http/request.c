#include "server/http/request.h"

#include <microhttpd.h>
#include <strings.h>
#include <unistr.h>

const char *request_header(const Request *request, const char *name) {
    for (size_t i = 0; i < request->headers.count; i++)
        if (strcasecmp(request->headers.items[i].name, name) == 0)
            return request->headers.items[i].value;
    return NULL;
}

Status url_decode(Task *task, Bytes encoded, const char **decoded) {
    Text text = {0};
    TRY(text_append(task, &text, encoded));
    size_t size = MHD_http_unescape(text.items);
    if (size != strlen(text.items) || u8_check((const uint8_t *)text.items, size))
        return FAIL(task, MALFORMED, "The address holds a NUL, or text that is not UTF-8.");
    *decoded = text.items;
    return STATUS_OK;
}
