/* Each resource's routes, ended by {0}. A new resource is a file, a line here and one in routes.c.
 */
#pragma once

#include "server/api/call.h"

extern const Route dataset_routes[];
extern const Route row_routes[];
extern const Route graph_routes[];
extern const Route candidate_set_routes[];
extern const Route learn_routes[];
extern const Route policy_routes[];
extern const Route session_routes[];
extern const Route evidence_routes[];
extern const Route network_routes[];
extern const Route query_routes[];
extern const Route job_routes[];
extern const Route operation_routes[];
extern const Route file_routes[];

typedef struct {
    const Route *route;
    size_t number;     /* its place among all routes */
    Bytes segments[2]; /* those that its {...} stand for, still encoded */
    char methods[48];  /* on STATUS_WRONG_METHOD: those that the path takes */
} Match;

Status routes_match(Task *task, const Request *request, Match *match);

/* NULL past the last. O(number). */
const Route *routes_at(size_t number);
