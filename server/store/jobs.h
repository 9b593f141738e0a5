#pragma once

#include "server/store/db.h"

/* The reply that a job's call would have got, or as its body the message of its failure. */
typedef struct {
    const char *outcome; /* the name of a Status; NULL if the job never ended */
    const char *content_type;
    Bytes body;
} JobResult;

Status job_insert(Task *task, Db *db, int64_t key, const char *route);
Status job_update(Task *task, Db *db, int64_t key, const JobResult *result);

/* Reads the body only if asked to, since it can be large. */
Status job_select(Task *task, Db *db, int64_t key, bool with_body, const char **route,
                  JobResult *result);

Status jobs_delete_before(Task *task, Db *db, int64_t moment);
