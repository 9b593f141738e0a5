#include "core/base/names.h"

#include <stdlib.h>

#include "core/base/text.h"

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Names names_of(const char **strings, size_t count) {
    if (count)
        qsort(strings, count, sizeof *strings, compare_strings);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || strcmp(strings[kept - 1], strings[i]) != 0)
            strings[kept++] = strings[i];
    return (Names){strings, kept};
}

Node names_find(Names names, const char *name) {
    if (!names.count)
        return NODE_NONE;
    const char *const *found =
        bsearch(&name, names.items, names.count, sizeof *names.items, compare_strings);
    return found ? (Node)(found - names.items) : NODE_NONE;
}

Status names_require(Task *task, Names names, const char *name, Node *node) {
    *node = names_find(names, name);
    if (*node != NODE_NONE)
        return STATUS_OK;
    if (!names.count)
        return FAIL(task, INVALID, "There is no variable \"%s\", nor any other.", name);
    Text known = {0};
    for (Node i = 0; i < names.count && known.count < sizeof(Error); i++)
        TRY(text_printf(task, &known, "%s\"%s\"", i ? ", " : "", names.items[i]));
    return FAIL(task, INVALID, "There is no variable \"%s\". The variables are %s.", name,
                known.items);
}

Status names_copy(Task *task, Names names, Names *copy) {
    const char **items;
    ALLOC(task, items, names.count);
    for (Node i = 0; i < names.count; i++)
        TRY(string_copy(task, bytes_of(names.items[i]), &items[i]));
    *copy = (Names){items, names.count};
    return STATUS_OK;
}

bool names_within(Names some, Names all) {
    for (Node node = 0; node < some.count; node++)
        if (names_find(all, some.items[node]) == NODE_NONE)
            return false;
    return true;
}

bool names_equal(Names a, Names b) {
    return a.count == b.count && names_within(a, b);
}
