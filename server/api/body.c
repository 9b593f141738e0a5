#include "server/api/body.h"

#include <strings.h>

#include "server/http/exchange.h"

enum {
    INFLATED_PIECE = 256 << 10,
    GZIP_ONLY = 16 + MAX_WBITS,
    /* Tables shrink 5 to 50 times. Nothing but filler shrinks this much. */
    GREATEST_INFLATION = 400,
};

static size_t body_limit(const Route *route) {
    if (route->body == BODY_NONE)
        return route->schema ? LIMIT_JSON_BODY : LIMIT_UNUSED_BODY;
    return route->body == BODY_FILE ? LIMIT_FILE_BODY : LIMIT_STREAMED_BODY;
}

static bool is_gzip(const char *encoding) {
    return encoding && (strcasecmp(encoding, "gzip") == 0 || strcasecmp(encoding, "x-gzip") == 0);
}

Status body_admit(Task *task, const Route *route, Exchange *exchange) {
    exchange->body_limit = body_limit(route);
    exchange->streams_body = route->body == BODY_STREAMED;
    if (request_length(&exchange->request) > exchange->body_limit)
        return exchange_refuse_size(task, exchange);
    const char *encoding = request_header(&exchange->request, "Content-Encoding");
    if (!encoding || !*encoding || strcasecmp(encoding, "identity") == 0 || is_gzip(encoding) ||
        exchange->body_limit == LIMIT_UNUSED_BODY)
        return STATUS_OK;
    TRY(exchange_add_header(task, exchange, "Accept-Encoding", "gzip"));
    return FAIL(task, UNSUPPORTED, "The only Content-Encoding known here is gzip.");
}

static Status check_inflation(Task *task, const Body *body) {
    size_t limit = body_limit(body->call->route);
    if (body->produced > limit)
        return FAIL(task, TOO_LARGE, "The body inflates past this route's limit of %zu MiB.",
                    limit / MEBIBYTE);
    size_t consumed = body->received - body->gzip.avail_in;
    if (body->produced > LIMIT_JSON_BODY && body->produced / GREATEST_INFLATION > consumed)
        return FAIL(task, TOO_LARGE,
                    "The body inflates past the limit of %d times its size. Send it uncompressed.",
                    GREATEST_INFLATION);
    return STATUS_OK;
}

static Status inflate_some(Task *task, Body *body) {
    if (body->between_members)
        inflateReset(&body->gzip);
    int result = inflate(&body->gzip, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        return FAIL_NO_MEMORY(task);
    if (result != Z_OK && result != Z_STREAM_END)
        return FAIL(task, MALFORMED, "The body is not valid gzip, as its Content-Encoding says.");
    body->between_members = result == Z_STREAM_END;
    return STATUS_OK;
}

static Status read_inflated(Task *task, Body *body, Bytes *piece) {
    z_stream *gzip = &body->gzip;
    gzip->next_out = (Bytef *)body->inflated;
    for (gzip->avail_out = INFLATED_PIECE; gzip->avail_out == INFLATED_PIECE;) {
        if (gzip->avail_in == 0) {
            Bytes packed;
            TRY(exchange_read(task, body->call->exchange, &packed));
            if (packed.size == 0 && !body->between_members)
                return FAIL(task, MALFORMED, "The gzip body is cut off.");
            if (packed.size == 0)
                break;
            gzip->next_in = (Bytef *)packed.data;
            gzip->avail_in = (uInt)packed.size;
            body->received += packed.size;
        }
        TRY(inflate_some(task, body));
    }
    *piece = (Bytes){body->inflated, INFLATED_PIECE - gzip->avail_out};
    body->produced += piece->size;
    return check_inflation(task, body);
}

static void digest(Body *body, Bytes piece) {
    if (body->call->origin->key)
        crypto_generichash_update(&body->hash, (const uint8_t *)piece.data, piece.size);
}

static void end_digest(Body *body) {
    Origin *origin = body->call->origin;
    if (origin->key)
        crypto_generichash_final(&body->hash, origin->digest, sizeof origin->digest);
    body->ended = true;
}

static Status read_piece(Task *task, void *context, Bytes *piece) {
    Body *body = context;
    *piece = bytes_of("");
    if (body->ended)
        return STATUS_OK;
    TRY(body->inflated ? read_inflated(task, body, piece)
                       : exchange_read(task, body->call->exchange, piece));
    digest(body, *piece);
    if (piece->size == 0)
        end_digest(body);
    return STATUS_OK;
}

Source call_source(Call *call) {
    if (call->reader && call->route->body == BODY_STREAMED)
        return (Source){read_piece, call->reader};
    call->unread = call->bytes;
    return source_of_bytes(&call->unread);
}

/* A key stands for one request, so the digest covers its address too. */
static void begin_digest(Body *body) {
    const Request *request = body->call->request;
    if (!body->call->origin->key)
        return;
    crypto_generichash_init(&body->hash, NULL, 0, sizeof body->call->origin->digest);
    const char *head[] = {request->method, request->path, call_is_job(body->call) ? "job" : ""};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        digest(body, (Bytes){head[i], strlen(head[i]) + 1});
    for (size_t i = 0; i < request->parameters.count; i++) {
        const Field *field = &request->parameters.items[i];
        digest(body, (Bytes){field->name, strlen(field->name) + 1});
        digest(body, (Bytes){field->value, strlen(field->value) + 1});
    }
    digest(body, (Bytes){"", 1});
}

static Status begin_inflating(Task *task, Body *body) {
    if (!is_gzip(call_header(body->call, "Content-Encoding")) ||
        body_limit(body->call->route) == LIMIT_UNUSED_BODY)
        return STATUS_OK;
    if (inflateInit2(&body->gzip, GZIP_ONLY) != Z_OK)
        return FAIL_NO_MEMORY(task);
    ALLOC_RAW(task, body->inflated, INFLATED_PIECE);
    return STATUS_OK;
}

static Status read_whole(Task *task, Body *body, Bytes *whole) {
    TRY(read_piece(task, body, whole));
    if (!body->inflated) {
        if (!body->ended)
            end_digest(body);
        return STATUS_OK;
    }
    for (Bytes piece = *whole; piece.size;) {
        TRY(exchange_keep(task, body->call->exchange, piece, whole));
        TRY(read_piece(task, body, &piece));
    }
    return STATUS_OK;
}

Status body_open(Call *call, Body *body) {
    body->call = call;
    call->reader = body;
    begin_digest(body);
    TRY(begin_inflating(call->task, body));
    call->bytes = bytes_of("");
    return call->route->body == BODY_STREAMED ? STATUS_OK
                                              : read_whole(call->task, body, &call->bytes);
}

Status body_drain(Call *call) {
    for (Bytes piece; !call->reader->ended;)
        TRY(read_piece(call->task, call->reader, &piece));
    return STATUS_OK;
}

void body_close(Body *body) {
    inflateEnd(&body->gzip);
}
