/* A session's candidates as networks, with tables from the rows that it has now. */
#pragma once

#include "core/decide/refit.h"
#include "core/network/inquiry.h"
#include "server/service/service.h"

/* All of it lives in the task's arena, so the answers are worked out with no lock held. */
typedef struct {
    uint64_t version, rows;
    EnsembleModel ensemble;
    Query *queries; /* one for each case */
    FitReport em;   /* zero if EM was not needed */
    bool postponed; /* the tables still need a long run of EM */
} SessionModel;

typedef enum {
    SESSION_EM_NEVER,
    SESSION_EM_IF_QUICK,
    SESSION_EM_ALWAYS,
} SessionEm;

/* INVALID if the session has no rows to draw tables from. EM runs with no lock held, only if the
 * inquiry needs a variable that some row lacks, and its tables are kept until the version changes.
 */
Status session_model(Task *task, Service *service, const char *id, const Inquiry *inquiry,
                     SessionEm em, SessionModel *model);

/* The session's decision, and the id of its dataset or NULL. */
typedef struct {
    uint64_t version;
    const char *dataset, *name;
    Graph dag;
} SessionChoice;

Status session_choice(Task *task, Service *service, const char *id, SessionChoice *choice);
