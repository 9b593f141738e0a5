#include "server/api/json.h"

#include <math.h>
#include <stdlib.h>

static _Thread_local JsonScope *current;

/* jansson's lexer ignores a failed allocation and then reads past its buffer, so it never sees
 * one: the allocator jumps out of it. Nothing leaks, since all its memory is the arena's. */
static void *scope_allocate(size_t size) {
    if (!current)
        return malloc(size);
    void *memory = arena_take(&current->arena, size, 1);
    current->failed |= !memory;
    if (!memory && current->escape)
        longjmp(*current->escape, 1);
    return memory;
}

static void scope_release(void *memory) {
    if (!current)
        free(memory);
}

void json_use_scopes(void) {
    json_set_alloc_funcs(scope_allocate, scope_release);
    json_object_seed(0);
}

void json_scope_open(JsonScope *scope) {
    *scope = (JsonScope){.outer = current};
    current = scope;
}

void json_scope_close(JsonScope *scope) {
    current = scope->outer;
    arena_free(&scope->arena);
}

Status json_check_memory(Task *task) {
    return current && current->failed ? FAIL_NO_MEMORY(task) : STATUS_OK;
}

ArenaMark json_mark(void) {
    return arena_mark(&current->arena);
}

void json_rewind(ArenaMark mark) {
    arena_rewind(&current->arena, mark);
}

json_t *json_double(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_doubles(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_double(values[i]));
    return array;
}

json_t *json_count(uint64_t count) {
    return json_integer((json_int_t)count);
}

json_t *json_strings(const char *const *strings, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(strings[i]));
    return array;
}

const char *json_member_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

double json_member_number(const json_t *object, const char *key, double otherwise) {
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : otherwise;
}

int64_t json_member_integer(const json_t *object, const char *key, int64_t otherwise) {
    const json_t *member = json_object_get(object, key);
    if (json_is_real(member))
        return (int64_t)json_real_value(member);
    return json_is_integer(member) ? json_integer_value(member) : otherwise;
}

bool json_member_true(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

Status json_parse_with(Task *task, Bytes bytes, size_t flags, json_t **value, json_error_t *fault) {
    jmp_buf escape;
    current->escape = &escape;
    *value = NULL;
    if (setjmp(escape) == 0)
        *value = json_loadb(bytes.data, bytes.size,
                            flags | JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, fault);
    current->escape = NULL;
    return json_check_memory(task);
}

/* What is wrong with text that is JSON all the same, or NULL. */
static const char *limit_behind(const json_error_t *fault) {
    switch (json_error_code(fault)) {
    case json_error_numeric_overflow:
        return "The number is too large. A whole one must be below 2^63.";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "A string may not hold \\u0000.";
    case json_error_stack_overflow:
        return "Values are nested too deeply.";
    default:
        return NULL;
    }
}

Status json_parse(Task *task, Bytes bytes, json_t **value) {
    json_error_t fault;
    TRY(json_parse_with(task, bytes_without_bom(bytes), 0, value, &fault));
    if (*value)
        return STATUS_OK;
    if (limit_behind(&fault))
        return FAIL(task, LIMIT, "Line %d, column %d: %s", fault.line, fault.column,
                    limit_behind(&fault));
    return FAIL(task, MALFORMED, "The JSON is broken at line %d, column %d: %s.", fault.line,
                fault.column, fault.text);
}

typedef struct {
    Task *task;
    Text *text;
    bool failed;
} Printer;

static int print_piece(const char *data, size_t size, void *context) {
    Printer *printer = context;
    printer->failed |= text_append(printer->task, printer->text, (Bytes){data, size}) != STATUS_OK;
    return printer->failed ? -1 : 0;
}

Status json_print(Task *task, const json_t *value, Text *text) {
    Printer printer = {task, text};
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    int result = json_dump_callback(value, print_piece, &printer, flags);
    TRY(json_check_memory(task));
    if (printer.failed)
        return FAIL_NO_MEMORY(task);
    return result == 0 ? STATUS_OK : FAIL(task, INTERNAL, "The reply could not be put into JSON.");
}
