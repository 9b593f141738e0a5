/* A fuzz target takes any bytes, and aborts if the product crashes or breaks a promise. It runs
 * under libFuzzer (libfuzzer.c), or as a test on its corpus and seeded changes to it (replay.c). */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "core/base/text.h"

void fuzz_one(Task *task, Bytes input);

#define DEMAND(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not %s. %s\n", __FILE__, __LINE__, #condition,                 \
                    task->error->message);                                                         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* Bad input may be refused, with a reason, but it is never the server's fault. */
static inline bool accepted(Task *task, Status status) {
    DEMAND(status != STATUS_INTERNAL && status != STATUS_STORAGE);
    DEMAND(status == STATUS_OK || task->error->message[0]);
    return status == STATUS_OK;
}

static inline bool texts_equal(const Text *a, const Text *b) {
    return bytes_equal(text_bytes(a), text_bytes(b));
}

/* Runs the target on an exact copy, so that a read past its end is caught. */
static inline void fuzz_run(const void *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    Task task = {.arena = &arena, .error = &error, .memory_limit = 256 << 20};
    char *copy = arena_take(&arena, size, 1);
    if (copy)
        fuzz_one(&task, (Bytes){memcpy(copy, data, size), size});
    arena_free(&arena);
}
