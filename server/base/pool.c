#include "server/base/pool.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/base/scoped.h"

struct Pool {
    pthread_mutex_t mutex;
    pthread_cond_t submitted;
    Work *first, **last;
    size_t queued, idle, started;
    bool draining;
    PoolOptions options;
    pthread_t threads[];
};

void thread_yield_priority(void) {
    int process = getpriority(PRIO_PROCESS, (id_t)getpid());
    setpriority(PRIO_PROCESS, (id_t)gettid(), process + 5);
}

static bool take_work(Pool *pool, Work *work) {
    SCOPED_LOCK(&pool->mutex);
    pool->idle++;
    while (!pool->first && !pool->draining)
        pthread_cond_wait(&pool->submitted, &pool->mutex);
    pool->idle--;
    if (!pool->first)
        return false;
    *work = *pool->first;
    pool->first = work->next;
    if (--pool->queued == 0)
        pool->last = &pool->first;
    return true;
}

static void *thread_main(void *argument) {
    Pool *pool = argument;
    if (pool->options.yields)
        thread_yield_priority();
    for (Work work; take_work(pool, &work);)
        work.run(work.context);
    return NULL;
}

static bool start_thread(Pool *pool) {
    if (pthread_create(&pool->threads[pool->started], NULL, thread_main, pool) != 0)
        return false;
    pool->started++;
    return true;
}

Pool *pool_new(PoolOptions options) {
    Pool *pool = malloc(sizeof *pool + options.threads * sizeof *pool->threads);
    if (!pool)
        return NULL;
    *pool = (Pool){.mutex = PTHREAD_MUTEX_INITIALIZER,
                   .submitted = PTHREAD_COND_INITIALIZER,
                   .last = &pool->first,
                   .options = options};
    /* With one thread from the start, failing to add another only slows the pool. */
    if (start_thread(pool))
        return pool;
    free(pool);
    return NULL;
}

bool pool_submit(Pool *pool, Work *work) {
    pthread_mutex_lock(&pool->mutex);
    bool accepted = !pool->draining && pool->queued < pool->options.queue_limit;
    if (accepted) {
        work->next = NULL;
        *pool->last = work;
        pool->last = &work->next;
        if (++pool->queued > pool->idle && pool->started < pool->options.threads)
            start_thread(pool);
    }
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_signal(&pool->submitted);
    return accepted;
}

size_t pool_queued(Pool *pool) {
    SCOPED_LOCK(&pool->mutex);
    return pool->queued;
}

void pool_drain(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->mutex);
    pool->draining = true;
    pthread_cond_broadcast(&pool->submitted);
    pthread_mutex_unlock(&pool->mutex);
    while (pool->started)
        pthread_join(pool->threads[--pool->started], NULL);
}

void pool_free(Pool *pool) {
    pool_drain(pool);
    free(pool);
}
