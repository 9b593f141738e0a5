/* What can be decided from a request's head. */
#include "server/api/body.h"
#include "server/api/visit.h"

static Status add_standard_headers(Task *task, Visit *visit) {
    TRY(exchange_add_header(task, visit->exchange, "X-Request-Id", visit->id));
    TRY(exchange_add_header(task, visit->exchange, "X-Content-Type-Options", "nosniff"));
    return exchange_add_header(task, visit->exchange, "Cache-Control", "no-store");
}

static Status authorise(Task *task, Visit *visit) {
    const Token *token;
    TRY(access_check_token(task, visit->api->access, visit->exchange, &token));
    if (!token)
        return STATUS_OK;
    TRY(string_copy(task, bytes_of(token->name), &visit->actor));
    if (token->read_only && visit->match.route && visit->match.route->write)
        return FAIL(task, FORBIDDEN, "The token \"%s\" may only read.", token->name);
    return STATUS_OK;
}

static Status read_time_limit(Task *task, Visit *visit) {
    const Field *field = fields_find(&visit->exchange->request.parameters, "time_limit");
    if (!field || !route_may_be_slow(visit->match.route))
        return STATUS_OK;
    const char *text;
    char *end;
    TRY(url_decode(task, bytes_of(field->value), &text));
    visit->time_limit = strtod(text, &end);
    if (*end || !(visit->time_limit > 0))
        return FAIL(task, INVALID, "?time_limit= must be seconds above 0, not \"%s\".", text);
    return STATUS_OK;
}

/* No reply has an entity tag, so none can match. A write that went ahead regardless could undo what
 * its client meant to protect. */
static Status check_conditions(Task *task, const Route *route, const Request *request) {
    const char *match = request_header(request, "If-Match");
    const char *none = request_header(request, "If-None-Match");
    if ((match && strcmp(match, "*") != 0) || (route->write && none && strcmp(none, "*") == 0))
        return FAIL(task, PRECONDITION,
                    "Resources here have no entity tags, so %s cannot hold. To repeat a write "
                    "safely, send an Idempotency-Key.",
                    match ? "If-Match" : "If-None-Match");
    return STATUS_OK;
}

static Status check_room(Task *task, const Route *route, const Exchange *exchange) {
    if (route->lane != LANE_LOOP && http_open_exchanges(exchange->http) > LIMIT_OPEN_REQUESTS)
        return FAIL(task, UNAVAILABLE,
                    "The limit of %d open requests and event streams is reached. Try again later.",
                    LIMIT_OPEN_REQUESTS);
    return STATUS_OK;
}

static Status reply_empty(Task *task, Exchange *exchange) {
    return exchange_send(task, exchange, 204, bytes_of(""), REPLY_COMPLETE);
}

static Status admit_to_route(Task *task, Visit *visit) {
    const Route *route = visit->match.route;
    TRY(check_room(task, route, visit->exchange));
    TRY(check_conditions(task, route, &visit->exchange->request));
    TRY(read_time_limit(task, visit));
    return body_admit(task, route, visit->exchange);
}

Status visit_admit(Task *task, Visit *visit) {
    Exchange *exchange = visit->exchange;
    const Request *request = &exchange->request;
    bool asks_options = strcmp(request->method, "OPTIONS") == 0;
    TRY(add_standard_headers(task, visit));
    if (request->fault)
        return FAIL(task, MALFORMED, "%s", request->fault);
    TRY(access_check_site(task, visit->api->access, exchange));
    if (asks_options && request_header(request, "Access-Control-Request-Method")) {
        TRY(access_allow_preflight(task, exchange));
        return reply_empty(task, exchange);
    }
    if (asks_options && strcmp(request->path, "*") == 0)
        return reply_empty(task, exchange);
    Status matched = routes_match(task, request, &visit->match);
    if (matched != STATUS_OK || !visit->match.route->open)
        TRY(authorise(task, visit));
    if (matched != STATUS_WRONG_METHOD)
        return matched == STATUS_OK ? admit_to_route(task, visit) : matched;
    TRY(exchange_add_header(task, exchange, "Allow", visit->match.methods));
    return asks_options ? reply_empty(task, exchange) : matched;
}
