/* The daemon's own limits. docs/limits.md lists them beside those of the mathematics. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MEBIBYTE ((size_t)1 << 20)

#define LIMIT_UNUSED_BODY ((size_t)4 << 10) /* on a route that reads none */
#define LIMIT_JSON_BODY (16 * MEBIBYTE)     /* parsed, it takes up to 80 times as much */
#define LIMIT_FILE_BODY (64 * MEBIBYTE)
#define LIMIT_STREAMED_BODY (8192 * MEBIBYTE)
#define LIMIT_JOB_RESULT (256 * MEBIBYTE)

/* The bodies of all requests and unfinished jobs may take the memory limit, kept between these. */
#define LIMIT_BODIES_LEAST (2 * LIMIT_FILE_BODY)
#define LIMIT_BODIES_MOST (512 * MEBIBYTE)

/* The working memory of all calls may take the memory limit, or this if it is more. The first few
 * mebibytes of each are not counted, so that small calls never wait for large ones. */
#define LIMIT_WORK_LEAST (32 * MEBIBYTE)
#define LIMIT_WORK_UNCOUNTED (2 * MEBIBYTE)

enum {
    LIMIT_OPEN_REQUESTS = 4000,
    LIMIT_CONNECTIONS = 4096, /* a few more, so that the excess can be told why */
    LIMIT_SILENT_SECONDS = 60,
    LIMIT_SLOWEST_BODY = 100, /* bytes a second */
    LIMIT_QUEUED_WORK = 256,
    LIMIT_ID_LENGTH = 64,
    LIMIT_KEY_LENGTH = 255,
    LIMIT_PAGE = 1000,
    LIMIT_IDLE_SECONDS = 600,              /* then an unused resource leaves memory */
    LIMIT_KEPT_SECONDS = 7 * 24 * 60 * 60, /* of idempotency keys and finished jobs */
};
