#include "server/http/head.h"

#include <stdlib.h>
#include <strings.h>

#define UNRESERVED LETTERS_AND_DIGITS "-._~"

typedef struct {
    Field *items;
    size_t count;
} Gathered;

static enum MHD_Result gather_field(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind;
    Gathered *gathered = context;
    gathered->items[gathered->count++] = (Field){name, value ? value : ""};
    return MHD_YES;
}

/* The texts are still the library's. */
static Status gather(Task *task, struct MHD_Connection *connection, enum MHD_ValueKind kind,
                     FieldList *list) {
    Gathered gathered = {0};
    ALLOC_RAW(task, gathered.items,
              (size_t)MHD_get_connection_values(connection, kind, NULL, NULL));
    MHD_get_connection_values(connection, kind, gather_field, &gathered);
    *list = (FieldList){gathered.items, gathered.count, gathered.count};
    return STATUS_OK;
}

/* libmicrohttpd lets all of these pass, and would then store a part of a body, wait for the end of
 * one for good, or lose a header. */
static const char *find_fault(const FieldList *headers, bool is_http_1_0) {
    unsigned framings = 0;
    for (const Field *line = headers->items; line < headers->items + headers->count; line++) {
        /* It adds a folded line to a copy of the name, which then lies past the value. */
        if (*line->value && (uintptr_t)line->value < (uintptr_t)line->name)
            return "A header is folded over several lines. Send it on one.";
        if (!*line->name || line->name[strcspn(line->name, " \t")])
            return "A header's name is empty or holds white space.";
        if (strchr(line->value, '\r'))
            return "A header holds a carriage return.";
        bool is_coding = strcasecmp(line->name, "Transfer-Encoding") == 0;
        if (is_coding && (is_http_1_0 || strcasecmp(line->value, "chunked") != 0))
            return "The only Transfer-Encoding known here is chunked, in HTTP/1.1.";
        framings += is_coding || strcasecmp(line->name, "Content-Length") == 0;
    }
    return framings > 1 ? "Send one Content-Length, or one Transfer-Encoding, and not both." : NULL;
}

/* A value has no white space at its end, and a repeated header is one list. */
static Status copy_headers(Task *task, FieldList *headers) {
    for (size_t i = 0; i < headers->count; i++) {
        Field *header = &headers->items[i];
        Bytes value = field_trim(bytes_of(header->value));
        Text joined = {0};
        size_t kept = i + 1;
        for (const Field *later = header + 1; later < headers->items + headers->count; later++) {
            if (strcasecmp(later->name, header->name) != 0) {
                headers->items[kept++] = *later;
                continue;
            }
            if (!joined.items)
                TRY(text_append(task, &joined, value));
            TRY(text_printf(task, &joined, ", %s", later->value));
        }
        headers->count = kept;
        TRY(string_copy(task, bytes_of(header->name), &header->name));
        TRY(string_copy(task, joined.items ? field_trim(text_bytes(&joined)) : value,
                        &header->value));
    }
    return STATUS_OK;
}

/* %74 is the same as t, but %2F is not the same as a slash. */
static Status copy_normalised(Task *task, const char **text) {
    char *out;
    const char *in = *text;
    ALLOC_RAW(task, out, strlen(in) + 1);
    for (*text = out; (*out = *in); out++, in++) {
        if (*in != '%' || strspn(in + 1, "0123456789ABCDEFabcdef") < 2)
            continue;
        char letter = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
        if (letter && strchr(UNRESERVED, letter)) {
            *out = letter;
            in += 2;
        }
    }
    return STATUS_OK;
}

static bool is_authority(const char *host) {
    return host[strspn(host, UNRESERVED "%!$&'()*+,;=:[]")] == '\0';
}

/* A target may be a whole address, whose host then stands in for the Host header. */
static Status find_host(Task *task, Request *request) {
    request->host = request_header(request, "Host");
    if (request->host ? !is_authority(request->host) : !request->is_http_1_0)
        request->fault = "Send one Host header, which names a host.";
    if (strncasecmp(request->path, "http://", strlen("http://")) != 0 &&
        strncasecmp(request->path, "https://", strlen("https://")) != 0)
        return STATUS_OK;
    const char *host = strchr(request->path, '/') + strlen("//");
    size_t length = strcspn(host, "/");
    request->path = host[length] ? host + length : "/";
    TRY(string_copy(task, (Bytes){host, length}, &request->host));
    if (length == 0 || !is_authority(request->host))
        request->fault = "The address must name a host, and no user.";
    return STATUS_OK;
}

Status head_copy(Task *task, struct MHD_Connection *connection, const char *version,
                 Request *request) {
    request->is_http_1_0 = strcmp(version, MHD_HTTP_VERSION_1_0) == 0;
    TRY(gather(task, connection, MHD_HEADER_KIND, &request->headers));
    request->fault = find_fault(&request->headers, request->is_http_1_0);
    TRY(copy_headers(task, &request->headers));
    TRY(gather(task, connection, MHD_GET_ARGUMENT_KIND, &request->parameters));
    for (size_t i = 0; i < request->parameters.count; i++) {
        TRY(copy_normalised(task, &request->parameters.items[i].name));
        TRY(copy_normalised(task, &request->parameters.items[i].value));
    }
    if (!request->fault)
        TRY(find_host(task, request));
    TRY(copy_normalised(task, &request->path));
    return string_copy(task, bytes_of(request->method), &request->method);
}
