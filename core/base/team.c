#include "core/base/team.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* A search starts a loop every few microseconds, and waking a thread takes tens of them. So a
 * thread that has nothing to do yields this many times before it sleeps. */
enum {
    YIELDS_BEFORE_SLEEP = 400
};

typedef struct Loop {
    struct Loop *next;
    Task *task;
    ArenaMeter *meter;
    ParallelBody *body;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint helpers;
    /* Under the team's mutex. */
    unsigned slots;
    size_t failed_index;
    Status status;
} Loop;

struct Team {
    pthread_mutex_t mutex;
    pthread_cond_t loop_opened, helper_left;
    Loop *loops;
    atomic_uint loops_opened;
    bool closing;
    void (*on_start)(void);
    unsigned threads, started;
    pthread_t members[];
};

static Task worker_of(const Task *task, Arena *scratch, Error *error, unsigned slot) {
    return (Task){.arena = scratch,
                  .error = error,
                  .control = task->control,
                  .memory_limit = task->memory_limit,
                  .cpu_level = task->cpu_level,
                  .slot = slot,
                  .frugal = task->frugal,
                  .quiet = true};
}

static Status run_index(Task *worker, ParallelBody *body, void *context, size_t index) {
    TRY(task_poll(worker));
    Status status = body(worker, context, index);
    arena_rewind(worker->arena, (ArenaMark){0});
    return status;
}

static void loop_fail(Team *team, Loop *loop, size_t index, Status status, const Error *error) {
    atomic_store(&loop->next_index, loop->count);
    pthread_mutex_lock(&team->mutex);
    if (loop->status == STATUS_OK || index < loop->failed_index) {
        loop->status = status;
        loop->failed_index = index;
        *loop->task->error = *error;
    }
    pthread_mutex_unlock(&team->mutex);
}

static void loop_drain(Team *team, Loop *loop, unsigned slot) {
    Arena scratch = {0};
    Error error;
    Task worker = worker_of(loop->task, &scratch, &error, slot);
    ArenaMeter *own = arena_meter_swap(loop->meter);
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;) {
        Status status = run_index(&worker, loop->body, loop->context, index);
        if (status != STATUS_OK)
            loop_fail(team, loop, index, status, &error);
    }
    arena_free(&scratch);
    arena_meter_swap(own);
}

static Loop *find_open_loop(const Team *team) {
    Loop *loop = team->loops;
    while (loop && atomic_load(&loop->next_index) >= loop->count)
        loop = loop->next;
    return loop;
}

static void await_loop(Team *team) {
    unsigned seen = atomic_load(&team->loops_opened);
    pthread_mutex_unlock(&team->mutex);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && atomic_load(&team->loops_opened) == seen; i++)
        sched_yield();
    pthread_mutex_lock(&team->mutex);
    if (atomic_load(&team->loops_opened) == seen && !team->closing)
        pthread_cond_wait(&team->loop_opened, &team->mutex);
}

static void *member_main(void *argument) {
    Team *team = argument;
    if (team->on_start)
        team->on_start();
    pthread_mutex_lock(&team->mutex);
    while (!team->closing) {
        Loop *loop = find_open_loop(team);
        if (!loop) {
            await_loop(team);
            continue;
        }
        unsigned slot = loop->slots++;
        atomic_fetch_add(&loop->helpers, 1);
        pthread_mutex_unlock(&team->mutex);
        loop_drain(team, loop, slot);
        pthread_mutex_lock(&team->mutex);
        atomic_fetch_sub(&loop->helpers, 1);
        pthread_cond_broadcast(&team->helper_left);
    }
    pthread_mutex_unlock(&team->mutex);
    return NULL;
}

static void loop_open(Team *team, Loop *loop) {
    pthread_mutex_lock(&team->mutex);
    loop->next = team->loops;
    team->loops = loop;
    atomic_fetch_add(&team->loops_opened, 1);
    pthread_cond_broadcast(&team->loop_opened);
    pthread_mutex_unlock(&team->mutex);
}

static void loop_close(Team *team, Loop *loop) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && atomic_load(&loop->helpers); i++)
        sched_yield();
    pthread_mutex_lock(&team->mutex);
    while (atomic_load(&loop->helpers))
        pthread_cond_wait(&team->helper_left, &team->mutex);
    Loop **link = &team->loops;
    while (*link != loop)
        link = &(*link)->next;
    *link = loop->next;
    pthread_mutex_unlock(&team->mutex);
}

static Status run_serially(Task *task, size_t count, ParallelBody *body, void *context) {
    Arena scratch = {0};
    Task worker = worker_of(task, &scratch, task->error, 0);
    Status status = STATUS_OK;
    for (size_t index = 0; index < count && status == STATUS_OK; index++)
        status = run_index(&worker, body, context, index);
    arena_free(&scratch);
    return status;
}

Status task_parallel(Task *task, size_t count, ParallelBody *body, void *context) {
    if (count < 2 || task_threads(task) < 2)
        return run_serially(task, count, body, context);
    Loop loop = {.task = task,
                 .meter = arena_meter(),
                 .body = body,
                 .context = context,
                 .count = count,
                 .slots = 1};
    loop_open(task->team, &loop);
    loop_drain(task->team, &loop, 0);
    loop_close(task->team, &loop);
    return loop.status;
}

unsigned task_threads(const Task *task) {
    return task->team ? task->team->threads : 1;
}

Team *team_new(unsigned threads, void (*on_start)(void)) {
    Team *team = malloc(sizeof *team + threads * sizeof *team->members);
    if (!team)
        return NULL;
    *team = (Team){.mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                   .loop_opened = PTHREAD_COND_INITIALIZER,
                   .helper_left = PTHREAD_COND_INITIALIZER,
                   .on_start = on_start,
                   .threads = threads};
    for (; team->started + 1 < threads; team->started++)
        if (pthread_create(&team->members[team->started], NULL, member_main, team) != 0) {
            team_free(team);
            return NULL;
        }
    return team;
}

void team_free(Team *team) {
    if (!team)
        return;
    pthread_mutex_lock(&team->mutex);
    team->closing = true;
    pthread_cond_broadcast(&team->loop_opened);
    pthread_mutex_unlock(&team->mutex);
    for (unsigned i = 0; i < team->started; i++)
        pthread_join(team->members[i], NULL);
    free(team);
}
