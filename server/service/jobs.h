/* Calls that run on after their request has been answered. What is running lives in memory and
 * what has ended in the database, so a job that is in neither state was interrupted. */
#pragma once

#include "server/service/service.h"
#include "server/store/jobs.h"

extern const Kind job_kind;

typedef struct {
    const char *route;
    /* Does the work, under the task's control, and describes its reply in the task's arena,
     * which is empty, or its error. */
    void (*run)(Task *task, void *context, JobResult *result);
    void (*free)(void *context);
    void *context;
    double deadline; /* as in Control */
} JobPlan;

/* Takes the plan's context, also on failure. STATUS_BUSY if the queue is full. */
Status job_start(Task *task, Service *service, const char *id, const JobPlan *plan, Origin *origin);

typedef enum {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_ENDED
} JobPhase;

typedef struct {
    Resource resource;
    const char *route;
    JobPhase phase;
    double progress;
    JobResult result; /* once it has ended */
} JobReport;

/* Any job that is still queued past its deadline ends first. */
Status job_report(Task *task, Service *service, const char *id, bool with_body, JobReport *report);

/* Stops a job and waits until it has ended. False if there was none to stop. */
bool job_cancel(Service *service, const char *id);

size_t jobs_unfinished(Jobs *jobs);

Jobs *jobs_new(Service *service, unsigned threads);
void jobs_stop(Jobs *jobs);
void jobs_free(Jobs *jobs);
