#include "server/http/fields.h"

#include <stdlib.h>
#include <strings.h>

static Bytes header_bytes(const Request *request, const char *name) {
    const char *value = request_header(request, name);
    return bytes_of(value ? value : "");
}

static bool is_word(Bytes text, const char *word) {
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

/* Takes what comes before the next separator that is not inside quotes. */
static Bytes take_until(Bytes *rest, char separator) {
    size_t size = 0;
    for (bool quoted = false; size < rest->size && (quoted || rest->data[size] != separator);
         size++)
        if (rest->data[size] == '"')
            quoted = !quoted;
        else if (quoted && rest->data[size] == '\\' && size + 1 < rest->size)
            size++;
    Bytes taken = {rest->data, size};
    size += size < rest->size;
    *rest = (Bytes){rest->data + size, rest->size - size};
    return field_trim(taken);
}

/* Without its quotes, and empty if it is absent. */
static Bytes find_parameter(Bytes parameters, const char *name) {
    while (parameters.size) {
        Bytes value = take_until(&parameters, ';');
        if (is_word(take_until(&value, '='), name))
            return value.size >= 2 && *value.data == '"' ? (Bytes){value.data + 1, value.size - 2}
                                                         : value;
    }
    return parameters;
}

bool request_prefers(const Request *request, const char *preference) {
    for (Bytes rest = header_bytes(request, "Prefer"); rest.size;) {
        Bytes item = take_until(&rest, ','), pair = take_until(&item, ';');
        if (is_word(take_until(&pair, '='), preference))
            return true;
    }
    return false;
}

bool request_type_holds(const Request *request, const char *word) {
    const char *type = header_bytes(request, "Content-Type").data, *found = strcasestr(type, word);
    return found && found < strchrnul(type, ';');
}

Status request_charset(Task *task, const Request *request, const char **charset) {
    Bytes value = find_parameter(header_bytes(request, "Content-Type"), "charset");
    return value.size ? string_copy(task, value, charset) : STATUS_OK;
}

/* 3 if the range is the type, 2 if it is its family, 1 if it is everything, and else 0. */
static unsigned closeness(Bytes range, const char *type) {
    size_t family = strcspn(type, "/") + 1, size = strcspn(type, ";");
    if (range.size == size && strncasecmp(range.data, type, size) == 0)
        return 3;
    if (range.size == family + 1 && range.data[family] == '*' &&
        strncasecmp(range.data, type, family) == 0)
        return 2;
    return is_word(range, "*/*");
}

double request_accepts(const Request *request, const char *type) {
    unsigned closest = 0;
    double want = 0;
    for (Bytes rest = header_bytes(request, "Accept"); rest.size;) {
        Bytes item = take_until(&rest, ',');
        unsigned close = closeness(take_until(&item, ';'), type);
        if (close <= closest)
            continue;
        closest = close;
        Bytes given = find_parameter(item, "q");
        double weight = given.size ? strtod(given.data, NULL) : 1;
        want = weight > 0 ? weight + 1e-4 * close : 0; /* a weight has three decimals */
    }
    return want;
}
