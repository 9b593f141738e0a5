#include "server/api/schema.h"

#include <math.h>
#include <stdlib.h>
#include <unistr.h>

#include "server/api/schema_rules.h"

struct Schemas {
    Arena arena;
    Properties definitions;
};

Status schemas_load(Task *task, Schemas **schemas) {
    NEED(task, *schemas = calloc(1, sizeof **schemas));
    JsonScope scope;
    json_scope_open(&scope);
    Task lasting = task_using(task, &scope.arena);
    Status status = rules_compile(&lasting, &(*schemas)->definitions);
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

static unsigned type_of(const json_t *value) {
    static const unsigned types[] = {
        [JSON_OBJECT] = TYPE_OBJECT,   [JSON_ARRAY] = TYPE_ARRAY, [JSON_STRING] = TYPE_STRING,
        [JSON_INTEGER] = TYPE_INTEGER, [JSON_REAL] = TYPE_NUMBER, [JSON_TRUE] = TYPE_BOOLEAN,
        [JSON_FALSE] = TYPE_BOOLEAN,   [JSON_NULL] = TYPE_NULL};
    if (!json_is_real(value))
        return types[json_typeof(value)];
    double number = json_real_value(value);
    return number == floor(number) && fabs(number) < 0x1p63 ? TYPE_INTEGER : TYPE_NUMBER;
}

static Status fail_type(Task *task, unsigned types, const Place *place) {
    static const char *const names[] = {SCHEMA_TYPES};
    Text list = {0};
    if (types & TYPE_NUMBER)
        types &= ~(unsigned)TYPE_INTEGER;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *article = 1U << i == TYPE_NULL ? "" : strchr("aio", *names[i]) ? "an " : "a ";
        if (types >> i & 1)
            TRY(text_printf(task, &list, "%s%s%s", list.count ? " or " : "", article, names[i]));
    }
    return FAIL_AT(task, INVALID, place, "must be %s.", types ? list.items : "left out");
}

/* To jansson, 1 and 1.0 differ. */
static bool is_same(const json_t *a, const json_t *b) {
    return json_is_number(a) && json_is_number(b) ? json_number_value(a) == json_number_value(b)
                                                  : json_equal(a, b);
}

static Status check_choice(Task *task, const json_t *choices, const json_t *value,
                           const Place *place) {
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (is_same(json_array_get(choices, i), value))
            return STATUS_OK;
    Text list = {0}, given = {0};
    TRY(json_print(task, choices, &list));
    TRY(json_print(task, value, &given));
    return FAIL_AT(task, INVALID, place, "must be one of %s, not %s.", list.items, given.items);
}

static Status check_number(Task *task, const Rule *rule, double number, const Place *place) {
    const struct {
        bool holds;
        const char *words;
        double bound;
    } bounds[] = {{number >= rule->closed.least, "at least", rule->closed.least},
                  {number > rule->open.least, "above", rule->open.least},
                  {number <= rule->closed.most, "at most", rule->closed.most},
                  {number < rule->open.most, "below", rule->open.most}};
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (!bounds[i].holds)
            return FAIL_AT(task, INVALID, place, "must be %s %.15g, not %.15g.", bounds[i].words,
                           bounds[i].bound, number);
    return STATUS_OK;
}

static Status check_size(Task *task, Range range, size_t size, const char *unit,
                         const Place *place) {
    if ((double)size < range.least && range.least == 1)
        return FAIL_AT(task, INVALID, place, "must not be empty.");
    if (range.least == range.most && (double)size != range.most)
        return FAIL_AT(task, INVALID, place, "must have %.0f %s, not %zu.", range.most, unit, size);
    if ((double)size < range.least)
        return FAIL_AT(task, INVALID, place, "needs %.0f %s or more, not %zu.", range.least, unit,
                       size);
    if ((double)size > range.most)
        return FAIL_AT(task, LIMIT, place, "has %zu %s, and the limit is %.0f.", size, unit,
                       range.most);
    return STATUS_OK;
}

static Status check_string(Task *task, const Rule *rule, const json_t *string, const Place *place) {
    size_t size = json_string_length(string);
    if (rule->length.least > 1 || (double)size > rule->length.most)
        size = u8_mbsnlen((const uint8_t *)json_string_value(string), size);
    return check_size(task, rule->length, size, "characters", place);
}

static Status check(Task *task, const Rule *rule, json_t *value, const Place *place);

static Status fail_unknown(Task *task, const Properties *properties, const Place *place) {
    Text known = {0};
    for (size_t i = 0; i < properties->count; i++)
        TRY(text_printf(task, &known, "%s%s", i ? ", " : "", properties->items[i].name));
    return FAIL_AT(task, INVALID, place, "is not a known field. The fields are: %s.",
                   known.count ? known.items : "none");
}

static void fill_defaults(const Properties *properties, json_t *object) {
    for (size_t i = 0; i < properties->count; i++) {
        const Property *property = &properties->items[i];
        if (property->rule->preset && !json_object_get(object, property->name))
            json_object_set_new(object, property->name, json_deep_copy(property->rule->preset));
    }
}

static Status check_object(Task *task, const Rule *rule, json_t *object, const Place *place) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        Place member = {place, json_object_iter_key(at)};
        const Rule *own = rules_find(&rule->properties, member.key);
        if (!own && rule->others && !rule->others->types)
            return fail_unknown(task, &rule->properties, &member);
        TRY(check(task, own ? own : rule->others, json_object_iter_value(at), &member));
    }
    for (size_t i = 0; i < json_array_size(rule->required); i++) {
        Place member = {place, json_string_value(json_array_get(rule->required, i))};
        if (!json_object_get(object, member.key))
            return FAIL_AT(task, INVALID, &member, "is required.");
    }
    fill_defaults(&rule->properties, object);
    return STATUS_OK;
}

static Status check_array(Task *task, const Rule *rule, json_t *array, const Place *place) {
    size_t count = json_array_size(array);
    TRY(check_size(task, rule->count, count, "items", place));
    for (size_t i = 0; rule->items && i < count; i++)
        TRY(check(task, rule->items, json_array_get(array, i), &(Place){place, .index = i}));
    return STATUS_OK;
}

/* If none holds, the fault is that of the last one of the value's type. */
static Status check_branches(Task *task, const Rule *rule, json_t *value, const Place *place) {
    Status status = STATUS_OK;
    for (size_t i = 0; i < rule->branch_count; i++)
        if (rule->branches[i]->types & type_of(value) &&
            (status = check(task, rule->branches[i], value, place)) == STATUS_OK)
            break;
    return status;
}

static Status check(Task *task, const Rule *rule, json_t *value, const Place *place) {
    if (!rule)
        return STATUS_OK;
    if (rule->unchecked)
        return FAIL(task, INTERNAL, "A request's schema may not use \"%s\".", rule->unchecked);
    if (!(rule->types & type_of(value)))
        return fail_type(task, rule->types, place);
    TRY(check(task, rule->target, value, place));
    TRY(check_branches(task, rule, value, place));
    if (rule->choices)
        TRY(check_choice(task, rule->choices, value, place));
    if (json_is_number(value))
        return check_number(task, rule, json_number_value(value), place);
    if (json_is_string(value))
        return check_string(task, rule, value, place);
    if (json_is_array(value))
        return check_array(task, rule, value, place);
    return json_is_object(value) ? check_object(task, rule, value, place) : STATUS_OK;
}

Status schemas_validate(Task *task, const Schemas *schemas, const char *reference, json_t *value) {
    const Rule *rule = rules_find(&schemas->definitions, reference);
    if (!rule)
        return FAIL(task, INTERNAL, "There is no schema %s.", reference);
    TRY(check(task, rule, value, NULL));
    return json_check_memory(task);
}
