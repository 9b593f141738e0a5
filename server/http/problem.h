/* Errors as RFC 9457 problem details. */
#pragma once

#include <stddef.h>

#include "core/base/error.h"

#define PROBLEM_TYPE "application/problem+json"

/* Large enough for any message, so that running out of memory can still be reported. */
typedef struct {
    unsigned http_status;
    size_t size;
    char text[6 * sizeof(Error) + 256];
} Problem;

void problem_print(Problem *problem, Status status, const Error *error);
