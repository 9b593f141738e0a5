/* What a computation gets from its caller: memory, a place for its error, threads, and the word
 * to stop. It is the first argument of every function that can fail. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/arena.h"
#include "core/base/error.h"

typedef struct Team Team;

/* Shared with whoever watches the work from another thread. */
typedef struct {
    atomic_int stop; /* a Status, once the work should end */
    _Atomic float progress;
    double deadline; /* by clock_seconds, set before the work starts; 0: none */
} Control;

typedef struct {
    Arena *arena; /* results live here, unless a function says otherwise */
    Error *error;
    Team *team;          /* NULL: one thread */
    Control *control;    /* NULL: never stopped */
    size_t memory_limit; /* for any one structure; 0: none */
    unsigned cpu_level;  /* a CpuLevel that kernels keep to; 0: the best there is */
    unsigned slot;       /* inside task_parallel: which of task_threads() this is */
    bool frugal;         /* the work did not fit beside caches of their usual size */
    bool quiet;          /* a part of larger work, whose own progress says nothing */
} Task;

/* `return FAIL(task, INVALID, "...")`. The message names the cause and says what to do. */
#define FAIL(task, status, ...) (error_set((task)->error, __VA_ARGS__), (Status)STATUS_##status)
#define FAIL_NO_MEMORY(task) FAIL(task, NO_MEMORY, "The server ran out of memory.")

/* Returns from the caller if a library's allocation gave NULL. */
#define NEED(task, pointer)                                                                        \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FAIL_NO_MEMORY(task);                                                           \
    } while (0)

/* Points `pointer` at `count` cleared (or raw) items in the task's arena, or returns. */
#define ALLOC(task, pointer, count)                                                                \
    NEED(task, (pointer) = arena_take_zeroed((task)->arena, count, sizeof *(pointer)))
#define ALLOC_RAW(task, pointer, count)                                                            \
    NEED(task, (pointer) = arena_take((task)->arena, count, sizeof *(pointer)))

/* Points `pointer` at a copy of `count` items, or returns. */
#define ALLOC_COPY(task, pointer, items, count)                                                    \
    NEED(task, (pointer) = arena_copy((task)->arena, items, count, sizeof *(pointer)))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The same task with its results going to another arena. */
static inline Task task_using(const Task *task, Arena *arena) {
    Task copy = *task;
    copy.arena = arena;
    return copy;
}

/* Long loops call this, and leave by the ordinary error path. It costs a load, and under a deadline
 * a look at the clock. */
Status task_poll(Task *task);

/* The share of the work that is done, from 0 to 1. */
void task_progress(Task *task, double share);

/* Refuses, before any allocation, a structure (`what`) that would pass the memory limit. */
Status task_afford(Task *task, double bytes, const char *what);

/* How much a cache that only saves time may hold: `usual`, or less under a low memory limit. */
size_t task_cache_bytes(const Task *task, size_t usual);

/* Runs body(worker, context, index) for each index below `count`, on as many threads as are free.
 * A worker's arena is scratch, rewound after each index, so results go to memory that the caller
 * set aside. Calls with the same worker->slot never overlap. Workers have no team, so nested
 * loops are serial, in slot 0. Of several failures the lowest index is reported. */
typedef Status ParallelBody(Task *worker, void *context, size_t index);
Status task_parallel(Task *task, size_t count, ParallelBody *body, void *context);

/* One more than the highest slot that task_parallel hands out. */
unsigned task_threads(const Task *task);
