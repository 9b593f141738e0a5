#include "server/service/jobs.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "server/base/log.h"
#include "server/base/scoped.h"

const Kind job_kind = {.name = "job"};

typedef struct Job {
    struct Job *next;
    Jobs *jobs;
    Id id;
    int64_t key;
    JobPlan plan;
    Control control;
    JobPhase phase; /* leaving JOB_QUEUED is what gives a thread the right to run and free it */
} Job;

struct Jobs {
    pthread_mutex_t mutex;
    pthread_cond_t ended;
    Service *service;
    Pool *pool;
    Job *unfinished; /* oldest first */
    size_t count;
    bool stopping;
};

static Job **find(Jobs *jobs, const char *id) {
    Job **link = &jobs->unfinished;
    while (*link && strcmp((*link)->id.text, id) != 0)
        link = &(*link)->next;
    return link;
}

static void job_free(Job *job) {
    Jobs *jobs = job->jobs;
    pthread_mutex_lock(&jobs->mutex);
    Job **link = find(jobs, job->id.text);
    if (*link == job) {
        *link = job->next;
        jobs->count--;
    }
    pthread_cond_broadcast(&jobs->ended);
    pthread_mutex_unlock(&jobs->mutex);
    job->plan.free(job->plan.context);
    free(job);
}

typedef struct {
    int64_t key;
    JobResult result;
} Ending;

static Status write_ending(Task *task, Db *db, void *context) {
    const Ending *ending = context;
    return job_update(task, db, ending->key, &ending->result);
}

static void job_run(Job *job) {
    Service *service = job->jobs->service;
    Arena arena = {0};
    Error error, storage_error;
    Task task = service_task(service, &arena, &error, &job->control);
    Ending ending = {.key = job->key};
    job->plan.run(&task, job->plan.context, &ending.result);
    task.error = &storage_error;
    Status status = store_commit(&task, service->store, &(Change){write_ending, NULL, &ending});
    log_event(status == STATUS_OK ? "info" : "error", "job ended",
              "\"job\":\"%s\",\"route\":\"%s\",\"code\":\"%s\"", job->id.text, job->plan.route,
              status == STATUS_OK ? ending.result.outcome : status_name(status));
    arena_free(&arena);
    job_free(job);
}

static bool is_queued(const Job *job) {
    return job->key && job->phase == JOB_QUEUED;
}

static bool is_overdue(const Job *job) {
    return is_queued(job) && job->plan.deadline > 0 && clock_seconds() > job->plan.deadline;
}

static Job *claim_oldest(Jobs *jobs, bool (*is_wanted)(const Job *job)) {
    SCOPED_LOCK(&jobs->mutex);
    Job *job = jobs->unfinished;
    while (job && !is_wanted(job))
        job = job->next;
    if (job)
        job->phase = JOB_RUNNING;
    return job;
}

/* A turn in the pool belongs to no job, so that one can be cancelled while it waits. */
typedef struct {
    Work work;
    Jobs *jobs;
} Turn;

static void take_turn(void *context) {
    Job *job = claim_oldest(((Turn *)context)->jobs, is_queued);
    free(context);
    if (job)
        job_run(job);
}

static Status enlist(Task *task, Jobs *jobs, Job *job) {
    SCOPED_LOCK(&jobs->mutex);
    if (jobs->stopping)
        return FAIL(task, UNAVAILABLE, "The server is stopping.");
    if (jobs->count == LIMIT_QUEUED_WORK)
        return FAIL(task, BUSY, "The limit of %d unfinished jobs is reached. Try again later.",
                    LIMIT_QUEUED_WORK);
    *find(jobs, job->id.text) = job;
    jobs->count++;
    return STATUS_OK;
}

typedef struct {
    Job *job;
    int64_t key;
} Start;

static Status write_start(Task *task, Db *db, void *context) {
    Start *start = context;
    TRY(resource_insert(task, db, job_kind.name, start->job->id.text, &start->key));
    return job_insert(task, db, start->key, start->job->plan.route);
}

static void publish_start(void *context) {
    const Start *start = context;
    SCOPED_LOCK(&start->job->jobs->mutex);
    start->job->key = start->key;
}

Status job_start(Task *task, Service *service, const char *id, const JobPlan *plan,
                 Origin *origin) {
    Job *job = malloc(sizeof *job);
    if (!job) {
        plan->free(plan->context);
        return FAIL_NO_MEMORY(task);
    }
    *job = (Job){.jobs = service->jobs, .plan = *plan, .control.deadline = plan->deadline};
    snprintf(job->id.text, sizeof job->id.text, "%s", id);
    Turn *turn = malloc(sizeof *turn);
    Status status = turn ? enlist(task, service->jobs, job) : FAIL_NO_MEMORY(task);
    Change change = {write_start, publish_start, &(Start){.job = job}, origin};
    if (status == STATUS_OK)
        status = store_commit(task, service->store, &change);
    if (status != STATUS_OK) {
        free(turn);
        job_free(job);
        return status;
    }
    *turn = (Turn){{take_turn, turn}, service->jobs};
    if (!pool_submit(service->jobs->pool, &turn->work))
        take_turn(turn); /* the server is stopping, so this only records that */
    return STATUS_OK;
}

static void observe(Jobs *jobs, const char *id, JobReport *report) {
    SCOPED_LOCK(&jobs->mutex);
    const Job *job = *find(jobs, id);
    report->phase = job ? job->phase : JOB_ENDED;
    report->progress = job ? (double)atomic_load(&job->control.progress) : 0;
}

Status job_report(Task *task, Service *service, const char *id, bool with_body, JobReport *report) {
    for (Job *job; (job = claim_oldest(service->jobs, is_overdue));)
        job_run(job); /* which fails at once */
    /* Memory first: a job leaves it only after its result is in the database. */
    observe(service->jobs, id, report);
    SCOPED_READ read = {0};
    TRY(store_read(task, service->store, &read));
    TRY(resource_select(task, read.db, job_kind.name, id, &report->resource));
    return job_select(task, read.db, report->resource.key, with_body && report->phase == JOB_ENDED,
                      &report->route, &report->result);
}

bool job_cancel(Service *service, const char *id) {
    Jobs *jobs = service->jobs;
    pthread_mutex_lock(&jobs->mutex);
    Job *job = *find(jobs, id);
    bool found = job != NULL, waiting = job && is_queued(job);
    if (job)
        atomic_store(&job->control.stop, STATUS_CANCELLED);
    if (waiting)
        job->phase = JOB_RUNNING;
    while (!waiting && *find(jobs, id))
        pthread_cond_wait(&jobs->ended, &jobs->mutex);
    pthread_mutex_unlock(&jobs->mutex);
    if (waiting)
        job_run(job);
    return found;
}

size_t jobs_unfinished(Jobs *jobs) {
    SCOPED_LOCK(&jobs->mutex);
    return jobs->count;
}

Jobs *jobs_new(Service *service, unsigned threads) {
    Jobs *jobs = malloc(sizeof *jobs);
    if (!jobs)
        return NULL;
    *jobs = (Jobs){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, service,
                   pool_new((PoolOptions){threads, SIZE_MAX, .yields = true})};
    if (jobs->pool)
        return jobs;
    free(jobs);
    return NULL;
}

void jobs_stop(Jobs *jobs) {
    if (!jobs)
        return;
    pthread_mutex_lock(&jobs->mutex);
    jobs->stopping = true;
    for (Job *job = jobs->unfinished; job; job = job->next)
        atomic_store(&job->control.stop, STATUS_UNAVAILABLE);
    pthread_mutex_unlock(&jobs->mutex);
    pool_drain(jobs->pool);
}

void jobs_free(Jobs *jobs) {
    if (jobs)
        pool_free(jobs->pool);
    free(jobs);
}
