/* Finds a request's route. server/meson.build lists the arrays of routes, each ended by {0}. */
#pragma once

#include "server/api/call.h"

typedef struct {
    const Route *route;
    size_t number;     /* its place among all routes */
    Bytes segments[2]; /* those that its {...} stand for, still encoded */
    char methods[48];  /* on STATUS_WRONG_METHOD: those that the path takes */
} Match;

Status routes_match(Task *task, const Request *request, Match *match);

/* NULL past the last. O(number). */
const Route *routes_at(size_t number);
