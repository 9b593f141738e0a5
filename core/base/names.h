/* Variables are numbered in byte order of their names, everywhere. A tie that goes to the lower
 * number thus goes by name, and no result depends on the order of columns. */
#pragma once

#include "core/base/task.h"

typedef uint32_t Node;
#define NODE_NONE UINT32_MAX

typedef struct {
    const char *const *items; /* distinct, in byte order */
    uint32_t count;
} Names;

/* Sorts `strings` in place and drops repeats. The result points into it. */
Names names_of(const char **strings, size_t count);

/* The name's number, or NODE_NONE. O(log n). */
Node names_find(Names names, const char *name);

/* As names_find, but an unknown name is an error that lists the known ones. */
Status names_require(Task *task, Names names, const char *name, Node *node);

/* Whether each of `some` is one of `all`. O(n log n), like names_equal. */
bool names_within(Names some, Names all);
bool names_equal(Names a, Names b);

/* A deep copy. */
Status names_copy(Task *task, Names names, Names *copy);
