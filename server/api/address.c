/* The ids in a call's path, and the parameters in its query. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "server/api/frame.h"

const char *call_parameter(const Call *call, const char *name) {
    for (size_t i = 0; i < call->parameters.count; i++)
        if (strcmp(call->parameters.items[i].name, name) == 0)
            return call->parameters.items[i].value;
    return NULL;
}

Status call_integer_parameter(Call *call, const char *name, int64_t low, int64_t high,
                              int64_t *value) {
    const char *text = call_parameter(call, name);
    if (!text)
        return STATUS_OK;
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < low || number > high)
        return FAIL(call->task, INVALID,
                    "?%s= must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\".",
                    name, low, high, text);
    *value = number;
    return STATUS_OK;
}

static Status check_parameter(Call *call, const char *name) {
    const Route *route = call->route;
    if (call_parameter(call, name))
        return FAIL(call->task, INVALID, "The parameter \"%s\" is given twice.", name);
    Text known = {0};
    TRY(text_printf(call->task, &known, "%s%s%s%s", route->creates ? " id" : "",
                    route_may_be_slow(route) ? " time_limit" : "", route->parameters ? " " : "",
                    route->parameters ? route->parameters : ""));
    if (words_contain(known.items, " ", name))
        return STATUS_OK;
    return FAIL(call->task, INVALID, "The parameter \"%s\" is not known. This route takes:%s.",
                name, known.count ? known.items : " none");
}

static Status read_parameters(Call *call) {
    const FieldList *encoded = &call->request->parameters;
    for (size_t i = 0; i < encoded->count; i++) {
        Field field;
        TRY(url_decode(call->task, bytes_of(encoded->items[i].name), &field.name));
        TRY(url_decode(call->task, bytes_of(encoded->items[i].value), &field.value));
        if (!*field.name && !*field.value)
            continue;
        TRY(check_parameter(call, field.name));
        PUSH(call->task, &call->parameters, field);
    }
    return STATUS_OK;
}

static Status choose_id(Call *call) {
    const char *id = call_parameter(call, "id");
    if (!id)
        return string_copy(call->task, bytes_of(id_random().text), &call->id);
    size_t length = strspn(id, LETTERS_AND_DIGITS "._-");
    if (length == 0 || id[length] || length > LIMIT_ID_LENGTH || id[0] == '.')
        return FAIL(call->task, INVALID,
                    "?id= must be 1 to %d ASCII letters, digits, dots, hyphens or underscores, and "
                    "not start with a dot.",
                    LIMIT_ID_LENGTH);
    call->id = id;
    return STATUS_OK;
}

Status call_read_address(Call *call, const Match *match) {
    if (match->segments[0].size)
        TRY(url_decode(call->task, match->segments[0], &call->id));
    if (match->segments[1].size)
        TRY(url_decode(call->task, match->segments[1], &call->item));
    TRY(read_parameters(call));
    if (call->route->creates && !call->id)
        TRY(choose_id(call));
    snprintf(call->origin->receipt.id, sizeof call->origin->receipt.id, "%s",
             call->id ? call->id : "");
    return STATUS_OK;
}
