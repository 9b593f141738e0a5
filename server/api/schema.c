#include "server/api/schema.h"

#include <math.h>
#include <stdlib.h>

#include "server/base/embedded.h"

#define FOLDER "schema/"

struct Schemas {
    Arena arena;
    json_t *files;
};

static json_t *resolve(json_t *files, json_t *file, const char *reference) {
    size_t length = strcspn(reference, "#");
    json_t *target = length ? json_object_getn(files, reference, length) : file;
    for (const char *at = strchr(reference + length, '/'); at; at = strchr(at + 1, '/'))
        target = json_object_getn(target, at + 1, strcspn(at + 1, "/"));
    return target;
}

/* Puts each reference's target beside it, under a key that no schema has. */
static Status link_references(Task *task, json_t *files, json_t *file, json_t *node) {
    for (size_t i = 0; i < json_array_size(node); i++)
        TRY(link_references(task, files, file, json_array_get(node, i)));
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        TRY(link_references(task, files, file, json_object_iter_value(at)));
    const char *reference = json_member_string(node, "$ref");
    if (reference && json_object_set(node, "$target", resolve(files, file, reference)) != 0)
        return FAIL(task, INTERNAL, "The schema reference %s leads nowhere.", reference);
    return STATUS_OK;
}

static Status load_files(Task *task, json_t *files) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        json_t *parsed;
        if (strncmp(file->path, FOLDER, strlen(FOLDER)) != 0)
            continue;
        TRY(json_parse(task, (Bytes){file->data, file->size}, &parsed));
        json_object_set_new(files, file->path + strlen(FOLDER), parsed);
    }
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
        TRY(link_references(task, files, json_object_iter_value(at), json_object_iter_value(at)));
    return STATUS_OK;
}

Status schemas_load(Task *task, Schemas **schemas) {
    NEED(task, *schemas = calloc(1, sizeof **schemas));
    JsonScope scope;
    json_scope_open(&scope);
    (*schemas)->files = json_object();
    Status status = load_files(task, (*schemas)->files);
    (*schemas)->arena = scope.arena;
    scope.arena = (Arena){0};
    json_scope_close(&scope);
    return status;
}

void schemas_free(Schemas *schemas) {
    if (schemas)
        arena_free(&schemas->arena);
    free(schemas);
}

typedef struct Place {
    const struct Place *parent;
    const char *key; /* NULL in an array */
    size_t index;
} Place;

static void prefix_place(Error *error, const Place *place) {
    if (!place)
        error_prefix(error, "The body");
    for (; place; place = place->parent)
        if (place->key)
            error_prefix(error, "%s%s", place->parent ? "." : "", place->key);
        else
            error_prefix(error, "[%zu]", place->index);
}

#define FAIL_AT(task, status, place, ...)                                                          \
    (error_set((task)->error, " " __VA_ARGS__), prefix_place((task)->error, place), STATUS_##status)

static bool has_type(const json_t *value, const char *type) {
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return strcmp(type, "object") == 0;
    case JSON_ARRAY:
        return strcmp(type, "array") == 0;
    case JSON_STRING:
        return strcmp(type, "string") == 0;
    case JSON_NULL:
        return strcmp(type, "null") == 0;
    case JSON_TRUE:
    case JSON_FALSE:
        return strcmp(type, "boolean") == 0;
    default:
        break;
    }
    double number = json_number_value(value);
    bool whole = json_is_integer(value) || (number == floor(number) && fabs(number) < 0x1p63);
    return strcmp(type, "number") == 0 || (whole && strcmp(type, "integer") == 0);
}

/* Whether the value is of a type that the schema could accept. Adds those types to `expected`. */
static bool fits_type(const json_t *schema, const json_t *value, json_t *expected) {
    json_t *type = json_object_get(schema, "type"), *branches = json_object_get(schema, "anyOf");
    json_t *target = json_object_get(schema, "$target");
    if (!type && !branches)
        return !target || fits_type(target, value, expected);
    for (size_t i = 0; !type && i < json_array_size(branches); i++)
        if (fits_type(json_array_get(branches, i), value, expected))
            return true;
    for (size_t i = 0; i < (json_is_string(type) ? 1 : json_array_size(type)); i++) {
        const char *name = json_string_value(json_is_string(type) ? type : json_array_get(type, i));
        if (has_type(value, name))
            return true;
        if (expected)
            json_object_set_new(expected, name, json_null());
    }
    return false;
}

static Status fail_type(Task *task, const json_t *schema, const json_t *value, const Place *place) {
    json_t *expected = json_object();
    Text types = {0};
    fits_type(schema, value, expected);
    TRY(text_append(task, &types, bytes_of("")));
    for (void *at = json_object_iter(expected); at; at = json_object_iter_next(expected, at)) {
        const char *name = json_object_iter_key(at);
        const char *article = strcmp(name, "null") == 0 ? "" : strchr("aio", *name) ? "an " : "a ";
        TRY(text_printf(task, &types, "%s%s%s", types.count ? " or " : "", article, name));
    }
    return FAIL_AT(task, INVALID, place, "must be %s.", types.items);
}

static Status check_choice(Task *task, const json_t *choices, const json_t *value,
                           const Place *place) {
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (json_equal(json_array_get(choices, i), value))
            return STATUS_OK;
    Text list = {0}, given = {0};
    TRY(json_print(task, choices, &list));
    TRY(json_print(task, value, &given));
    return FAIL_AT(task, INVALID, place, "must be one of %s, not %s.", list.items, given.items);
}

static Status check_number(Task *task, const json_t *schema, double number, const Place *place) {
    static const struct {
        const char *keyword, *words;
        double sign;
        bool strict;
    } bounds[] = {{"minimum", "at least", 1, false},
                  {"exclusiveMinimum", "above", 1, true},
                  {"maximum", "at most", -1, false},
                  {"exclusiveMaximum", "below", -1, true}};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        double bound = json_member_number(schema, bounds[i].keyword, NAN);
        double margin = bounds[i].sign * (number - bound);
        if (margin < 0 || (bounds[i].strict && margin == 0))
            return FAIL_AT(task, INVALID, place, "must be %s %.15g, not %.15g.", bounds[i].words,
                           bound, number);
    }
    return STATUS_OK;
}

static Status check_size(Task *task, const json_t *schema, bool is_string, size_t size,
                         const Place *place) {
    const char *unit = is_string ? "bytes" : "items";
    double least = json_member_number(schema, is_string ? "minLength" : "minItems", 0);
    double most = json_member_number(schema, is_string ? "maxLength" : "maxItems", INFINITY);
    if ((double)size < least && least == 1)
        return FAIL_AT(task, INVALID, place, "must not be empty.");
    if (least == most && (double)size != most)
        return FAIL_AT(task, INVALID, place, "must have %.0f %s, not %zu.", most, unit, size);
    if ((double)size < least)
        return FAIL_AT(task, INVALID, place, "needs %.0f %s or more, not %zu.", least, unit, size);
    if ((double)size > most)
        return FAIL_AT(task, LIMIT, place, "has %zu %s, and the limit is %.0f.", size, unit, most);
    return STATUS_OK;
}

static Status check(Task *task, const json_t *schema, json_t *value, const Place *place);

static Status fail_unknown(Task *task, json_t *properties, const Place *place) {
    Text known = {0};
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        TRY(text_printf(task, &known, "%s%s", known.count ? ", " : "", json_object_iter_key(at)));
    return FAIL_AT(task, INVALID, place, "is not a known field. The fields are: %s.",
                   known.count ? known.items : "none");
}

static void fill_defaults(json_t *properties, json_t *object) {
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at)) {
        json_t *schema = json_object_iter_value(at);
        while (schema && !json_object_get(schema, "default"))
            schema = json_object_get(schema, "$target");
        const char *key = json_object_iter_key(at);
        if (schema && !json_object_get(object, key))
            json_object_set_new(object, key, json_deep_copy(json_object_get(schema, "default")));
    }
}

static Status check_object(Task *task, const json_t *schema, json_t *object, const Place *place) {
    json_t *properties = json_object_get(schema, "properties");
    const json_t *others = json_object_get(schema, "additionalProperties");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        Place member = {place, json_object_iter_key(at)};
        const json_t *own = json_object_get(properties, member.key);
        if (!own && json_is_false(others))
            return fail_unknown(task, properties, &member);
        TRY(check(task, own ? own : others, json_object_iter_value(at), &member));
    }
    const json_t *required = json_object_get(schema, "required");
    for (size_t i = 0; i < json_array_size(required); i++) {
        Place member = {place, json_string_value(json_array_get(required, i))};
        if (!json_object_get(object, member.key))
            return FAIL_AT(task, INVALID, &member, "is required.");
    }
    fill_defaults(properties, object);
    return STATUS_OK;
}

static Status check_array(Task *task, const json_t *schema, json_t *array, const Place *place) {
    TRY(check_size(task, schema, false, json_array_size(array), place));
    const json_t *items = json_object_get(schema, "items");
    for (size_t i = 0; items && i < json_array_size(array); i++)
        TRY(check(task, items, json_array_get(array, i), &(Place){place, .index = i}));
    return STATUS_OK;
}

/* Branches differ by type, so the first that fits is the one that was meant. */
static Status check_branches(Task *task, const json_t *branches, json_t *value,
                             const Place *place) {
    for (size_t i = 0; i < json_array_size(branches); i++)
        if (fits_type(json_array_get(branches, i), value, NULL))
            return check(task, json_array_get(branches, i), value, place);
    return STATUS_OK;
}

static Status check(Task *task, const json_t *schema, json_t *value, const Place *place) {
    if (!json_is_object(schema))
        return STATUS_OK;
    if (!fits_type(schema, value, NULL))
        return fail_type(task, schema, value, place);
    TRY(check(task, json_object_get(schema, "$target"), value, place));
    TRY(check_branches(task, json_object_get(schema, "anyOf"), value, place));
    if (json_object_get(schema, "enum"))
        return check_choice(task, json_object_get(schema, "enum"), value, place);
    if (json_is_number(value))
        return check_number(task, schema, json_number_value(value), place);
    if (json_is_string(value))
        return check_size(task, schema, true, json_string_length(value), place);
    if (json_is_array(value))
        return check_array(task, schema, value, place);
    return json_is_object(value) ? check_object(task, schema, value, place) : STATUS_OK;
}

Status schemas_validate(Task *task, const Schemas *schemas, const char *reference, json_t *value) {
    const json_t *schema = resolve(schemas->files, NULL, reference);
    if (!schema)
        return FAIL(task, INTERNAL, "There is no schema %s.", reference);
    TRY(check(task, schema, value, NULL));
    return json_check_memory(task);
}
