#include "server/http/request.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <strings.h>
#include <unistr.h>

Field *fields_find(const FieldList *fields, const char *name) {
    for (size_t i = 0; i < fields->count; i++)
        if (strcasecmp(fields->items[i].name, name) == 0)
            return &fields->items[i];
    return NULL;
}

const char *request_header(const Request *request, const char *name) {
    const Field *header = fields_find(&request->headers, name);
    return header ? header->value : NULL;
}

uint64_t request_length(const Request *request) {
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

Bytes field_trim(Bytes text) {
    while (text.size && strchr(" \t", text.data[text.size - 1]))
        text.size--;
    while (text.size && strchr(" \t", *text.data))
        text = (Bytes){text.data + 1, text.size - 1};
    return text;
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
