/* Threads that take work in order of arrival. They start as they are needed, since most of them
 * wait on the disk or on a client and not on a core. Any thread may submit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Pool Pool;

/* Lives inside whatever the work is about, until `run` is called. */
typedef struct Work {
    void (*run)(void *context);
    void *context;
    struct Work *next;
} Work;

typedef struct {
    unsigned threads;
    size_t queue_limit;
    bool yields; /* runs at a lower priority, so that small requests stay quick */
} PoolOptions;

/* NULL on failure. */
Pool *pool_new(PoolOptions options);

/* False if the queue is full or the pool has been drained. */
bool pool_submit(Pool *pool, Work *work);

size_t pool_queued(Pool *pool);

/* Refuses new work and waits for all the rest. */
void pool_drain(Pool *pool);
void pool_free(Pool *pool);

/* Lowers the calling thread's priority for good. */
void thread_yield_priority(void);
