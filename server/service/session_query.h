/* A session's candidates as networks, with tables from the rows that it has now. */
#pragma once

#include "core/network/inquiry.h"
#include "server/service/service.h"

/* All of it lives in the task's arena, so the answers are worked out with no lock held. */
typedef struct {
    uint64_t version, rows, rows_used;
    Mixture mixture;
    Query *queries; /* one for each case */
} SessionModel;

/* INVALID if the session has no rows to draw tables from. */
Status session_model(Task *task, Service *service, const char *id, const Inquiry *inquiry,
                     SessionModel *model);

/* The session's decision, and the id of its dataset or NULL. */
typedef struct {
    uint64_t version;
    const char *dataset, *name;
    Graph dag;
} SessionChoice;

Status session_choice(Task *task, Service *service, const char *id, SessionChoice *choice);
