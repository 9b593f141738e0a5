#include "server/base/pool.h"

#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/base/scoped.h"

/* A thread with nothing to do, on its own stack. */
typedef struct Sleeper {
    struct Sleeper *next;
    sem_t called;
} Sleeper;

/* Waking a thread costs as much as a small request. So only one is called at a time, and it calls
 * the next if work is left: much is then taken by threads that come free meanwhile. */
struct Pool {
    pthread_mutex_t mutex;
    Work *first, **last;
    Sleeper *sleepers; /* the latest first, since its memory is the warmest */
    size_t queued, started;
    bool calling; /* a thread is on its way to the queue */
    bool draining;
    PoolOptions options;
    pthread_t threads[];
};

void thread_yield_priority(void) {
    int process = getpriority(PRIO_PROCESS, (id_t)getpid());
    setpriority(PRIO_PROCESS, (id_t)gettid(), process + 5);
}

static void *thread_main(void *argument);

static bool start_thread(Pool *pool) {
    if (pthread_create(&pool->threads[pool->started], NULL, thread_main, pool) != 0)
        return false;
    pool->started++;
    return true;
}

/* Unlocks the pool, having called a thread if one is needed. */
static void call_and_unlock(Pool *pool) {
    Sleeper *sleeper = NULL;
    if (!pool->calling && (pool->first || pool->draining)) {
        if ((sleeper = pool->sleepers))
            pool->sleepers = sleeper->next;
        bool may_grow = !pool->draining && pool->started < pool->options.threads;
        pool->calling = sleeper || (may_grow && start_thread(pool));
    }
    pthread_mutex_unlock(&pool->mutex);
    if (sleeper)
        sem_post(&sleeper->called);
}

static void sleep_until_called(Pool *pool, Sleeper *self) {
    self->next = pool->sleepers;
    pool->sleepers = self;
    pthread_mutex_unlock(&pool->mutex);
    while (sem_wait(&self->called) != 0)
        continue;
    pthread_mutex_lock(&pool->mutex);
    pool->calling = false;
}

/* It is entered with the pool locked, and unlocks it. */
static bool take_work(Pool *pool, Sleeper *self, Work *work) {
    while (!pool->first && !pool->draining)
        sleep_until_called(pool, self);
    bool found = pool->first != NULL;
    if (found) {
        *work = *pool->first;
        pool->first = work->next;
        if (--pool->queued == 0)
            pool->last = &pool->first;
    }
    call_and_unlock(pool);
    return found;
}

static void *thread_main(void *argument) {
    Pool *pool = argument;
    Sleeper self;
    sem_init(&self.called, 0, 0);
    if (pool->options.yields)
        thread_yield_priority();
    pthread_mutex_lock(&pool->mutex);
    pool->calling = false;
    for (Work work; take_work(pool, &self, &work); pthread_mutex_lock(&pool->mutex))
        work.run(work.context);
    return NULL;
}

Pool *pool_new(PoolOptions options) {
    Pool *pool = malloc(sizeof *pool + options.threads * sizeof *pool->threads);
    if (!pool)
        return NULL;
    *pool = (Pool){.mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                   .last = &pool->first,
                   .calling = true,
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
        pool->queued++;
    }
    call_and_unlock(pool);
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
    call_and_unlock(pool);
    while (pool->started)
        pthread_join(pool->threads[--pool->started], NULL);
}

void pool_free(Pool *pool) {
    pool_drain(pool);
    free(pool);
}
