#include "server/api/schema_rules.h"

#include <math.h>

#include "server/base/embedded.h"

#define FOLDER "schema/"

/* The keywords that are checked, and then those that only describe. */
#define KNOWN                                                                                      \
    "$ref anyOf type enum default required properties additionalProperties items minimum maximum " \
    "exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems "                     \
    "description title examples format deprecated"

typedef struct {
    Task *task;
    json_t *files;
    Properties *definitions;
} Compiler;

const Rule *rules_find(const Properties *properties, const char *name) {
    for (size_t i = 0; i < properties->count; i++)
        if (strcmp(properties->items[i].name, name) == 0)
            return properties->items[i].rule;
    return NULL;
}

static unsigned types_of(const json_t *type) {
    static const char *const names[] = {SCHEMA_TYPES};
    unsigned types = 0;
    for (size_t i = 0; i < json_array_size(type); i++)
        types |= types_of(json_array_get(type, i));
    for (size_t i = 0; json_is_string(type) && i < COUNT_OF(names); i++)
        types |= strcmp(json_string_value(type), names[i]) == 0 ? 1U << i : 0;
    return !type ? TYPE_ANY : types & TYPE_NUMBER ? types | TYPE_INTEGER : types;
}

static Range range_of(const json_t *schema, const char *least, const char *most) {
    return (Range){json_member_number(schema, least, -INFINITY),
                   json_member_number(schema, most, INFINITY)};
}

static void read_plain_keywords(json_t *schema, Rule *rule) {
    *rule = (Rule){.types = json_is_false(schema) ? 0 : types_of(json_object_get(schema, "type")),
                   .choices = json_object_get(schema, "enum"),
                   .preset = json_object_get(schema, "default"),
                   .required = json_object_get(schema, "required"),
                   .closed = range_of(schema, "minimum", "maximum"),
                   .open = range_of(schema, "exclusiveMinimum", "exclusiveMaximum"),
                   .length = range_of(schema, "minLength", "maxLength"),
                   .count = range_of(schema, "minItems", "maxItems")};
    for (void *at = json_object_iter(schema); at; at = json_object_iter_next(schema, at))
        if (!words_contain(KNOWN, " ", json_object_iter_key(at)))
            rule->unchecked = json_object_iter_key(at);
}

static Status compile(Compiler *compiler, const char *file, json_t *schema, const Rule **result);

/* Each is compiled once. None may refer to itself. */
static Status define(Compiler *compiler, const char *file, const char *reference,
                     const Rule **rule) {
    Task *task = compiler->task;
    Text name = {0};
    TRY(text_printf(task, &name, "%s%s", *reference == '#' ? file : "", reference));
    if ((*rule = rules_find(compiler->definitions, name.items)))
        return STATUS_OK;
    TRY(string_copy(task, (Bytes){name.items, strcspn(name.items, "#")}, &file));
    json_t *schema = json_object_get(compiler->files, file);
    for (const char *at = strchr(name.items, '/'); at; at = strchr(at + 1, '/'))
        schema = json_object_getn(schema, at + 1, strcspn(at + 1, "/"));
    if (!schema)
        return FAIL(task, INTERNAL, "The schema reference %s leads nowhere.", name.items);
    TRY(compile(compiler, file, schema, rule));
    PUSH(task, compiler->definitions, (Property){name.items, *rule});
    return STATUS_OK;
}

static Status compile_branches(Compiler *compiler, const char *file, const json_t *branches,
                               Rule *rule) {
    unsigned types = branches ? 0 : TYPE_ANY;
    ALLOC(compiler->task, rule->branches, json_array_size(branches));
    for (; rule->branch_count < json_array_size(branches); rule->branch_count++) {
        const Rule **branch = &rule->branches[rule->branch_count];
        TRY(compile(compiler, file, json_array_get(branches, rule->branch_count), branch));
        types |= (*branch)->types;
    }
    rule->types &= types;
    return STATUS_OK;
}

static Status compile_members(Compiler *compiler, const char *file, json_t *schema, Rule *rule) {
    json_t *properties = json_object_get(schema, "properties");
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at)) {
        Property property = {json_object_iter_key(at)};
        TRY(compile(compiler, file, json_object_iter_value(at), &property.rule));
        PUSH(compiler->task, &rule->properties, property);
    }
    TRY(compile(compiler, file, json_object_get(schema, "additionalProperties"), &rule->others));
    return compile(compiler, file, json_object_get(schema, "items"), &rule->items);
}

static Status compile(Compiler *compiler, const char *file, json_t *schema, const Rule **result) {
    Rule *rule;
    if (!schema)
        return STATUS_OK;
    ALLOC(compiler->task, rule, 1);
    *result = rule;
    read_plain_keywords(schema, rule);
    const char *reference = json_member_string(schema, "$ref");
    if (reference) {
        TRY(define(compiler, file, reference, &rule->target));
        rule->types &= rule->target->types;
        rule->preset = rule->preset ? rule->preset : rule->target->preset;
    }
    TRY(compile_branches(compiler, file, json_object_get(schema, "anyOf"), rule));
    return compile_members(compiler, file, schema, rule);
}

static Status define_all(Compiler *compiler, const char *file, json_t *schemas) {
    for (void *at = json_object_iter(schemas); at; at = json_object_iter_next(schemas, at)) {
        Text reference = {0};
        const Rule *rule;
        TRY(text_printf(compiler->task, &reference, "#/$defs/%s", json_object_iter_key(at)));
        TRY(define(compiler, file, reference.items, &rule));
    }
    return STATUS_OK;
}

Status rules_compile(Task *task, Properties *definitions) {
    json_t *files = json_object(), *parsed;
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (strncmp(file->path, FOLDER, strlen(FOLDER)) != 0)
            continue;
        TRY(json_parse(task, (Bytes){file->data, file->size}, &parsed));
        json_object_set_new(files, file->path + strlen(FOLDER), parsed);
    }
    TRY(json_check_memory(task));
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
        TRY(define_all(&(Compiler){task, files, definitions}, json_object_iter_key(at),
                       json_object_get(json_object_iter_value(at), "$defs")));
    return STATUS_OK;
}
