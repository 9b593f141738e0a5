#include "server/api/routes.h"

#include <stdio.h>

#include "server/route_tables.h"

#define DECLARE(table) extern const Route table[];
#define ENLIST(table) table,
ROUTE_TABLES(DECLARE)
static const Route *const resources[] = {ROUTE_TABLES(ENLIST)};

static bool path_matches(const char *pattern, const char *path, Bytes segments[2]) {
    Bytes found[2] = {0};
    for (size_t count = 0; *pattern;) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        found[count] = (Bytes){path, strcspn(path, "/")};
        if (found[count].size == 0)
            return false;
        path += found[count++].size;
        pattern = strchr(pattern, '}') + 1;
    }
    memcpy(segments, found, sizeof found);
    return *path == '\0';
}

static void allow(Match *match, const char *method) {
    size_t used = strlen(match->methods);
    snprintf(match->methods + used, sizeof match->methods - used, "%s%s", used ? ", " : "", method);
}

Status routes_match(Task *task, const Request *request, Match *match) {
    *match = (Match){0};
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        for (const Route *route = resources[i]; route->path; route++, match->number++) {
            if (!path_matches(route->path, request->path, match->segments))
                continue;
            if (strcmp(route->method, method) == 0) {
                match->route = route;
                return STATUS_OK;
            }
            allow(match, strcmp(route->method, "GET") == 0 ? "GET, HEAD" : route->method);
        }
    if (match->methods[0]) {
        allow(match, "OPTIONS");
        return FAIL(task, WRONG_METHOD, "%s takes %s, not %s.", request->path, match->methods,
                    request->method);
    }
    return FAIL(task, NOT_FOUND, "There is no route %s. /openapi.yaml lists them.", request->path);
}

const Route *routes_at(size_t number) {
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        for (const Route *route = resources[i]; route->path; route++)
            if (number-- == 0)
                return route;
    return NULL;
}
