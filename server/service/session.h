/* A session in memory, for the files that implement sessions.h.
 *
 * Locks are taken in the order `checking`, `writing`, `mutex`, and the dataset's counts. What is
 * stored changes under both `writing` and `mutex`, so either is enough to read it. */
#pragma once

#include <pthread.h>

#include "core/decide/challenge.h"
#include "core/decide/probable.h"
#include "core/decide/refit.h"
#include "server/service/candidate_sets.h"
#include "server/service/counts.h"
#include "server/service/policies.h"
#include "server/service/sessions.h"

/* What follows from the candidate set. Zero until the first use. */
typedef struct {
    Arena arena;
    Lease lease;
    const CandidateSet *set;
    HeldPolicy policy;
    Id walked; /* the digest of the last walk, or empty */
    Judge judge;
    uint64_t generation; /* of the tallies that the judge has */
    uint32_t drawn;      /* the candidate that `edges` are of, plus one */
    EdgeList edges;
    Arena edges_arena;
    SessionMemo memo;
} Footing;

/* What follows from the set, the reports and the stored challenger. Zero until the first use. */
typedef struct {
    Arena arena;
    bool ready;
    Hearing hearing;
    const Graph *rival; /* the stored challenger, if it is outside the set */
    Challenge challenge;
} Heard;

typedef struct {
    Service *service;
    Id id;
    int64_t key;
    Arena arena;
    SessionPlan plan; /* its candidate_set points to `set_id` */
    Dataset *dataset; /* or NULL */
    int64_t dataset_key;
    Lease counts;

    pthread_mutex_t checking; /* held for a whole check or renewal */
    pthread_mutex_t writing;  /* held across a commit */
    pthread_mutex_t mutex;

    /* As stored. */
    SessionProgress progress;
    Id set_id;
    Arena log_arena, challenger_arena;
    Ledger ledger;
    Bytes challenger;

    /* Derived, under `mutex`. */
    Footing footing;
    Heard heard;
    Refit refit; /* of the last query that needed EM */
    uint64_t refit_version;
    Arena state_arena;
    SessionState state; /* its version is 0 while there is none */
    DatasetStamp stamp; /* of the rows that the judge saw last */
    CheckMark attempted;
    bool suspect;   /* the rows or variables have changed in a way that the mark does not show */
    bool scheduled; /* a check is waiting in the background */

    double rested; /* by clock_seconds: when its checks have rested. For the background thread
                      alone. */
} Session;

Status session_lease(Task *task, Service *service, const char *id, Lease *lease, Session **session);

/* The problem of asking about a set under the session's settings, if it is within the limits. */
Status session_problem(Task *task, const Session *session, const CandidateSet *set,
                       PolicyProblem *problem);

/* From here to session_consider_check, the caller holds `mutex`. */
void session_drop_footing(Session *session);
void session_drop_heard(Session *session);
Status session_ready(Task *task, Session *session);

/* The problem for the policy, and the present situation, in the task's arena. */
Status session_situate(Task *task, Session *session, PolicyRequest *request);

/* Makes the state at least as new as the present version of the dataset. */
Status session_refresh(Task *task, Session *session);

/* Calls `use` with the judge attached to the present rows, or with NULL if there is no dataset. */
Status session_count(Task *task, Session *session, CountsUser *use, void *context);

/* Hands a check to the background thread if one is due. The state must be there. */
void session_consider_check(Session *session);

/* A search on these rows under the session's constraints, a further cap on parents, and a log. */
Status session_recipe(Task *task, const Session *session, const ReportLog *log, const View *view,
                      uint32_t max_parents, CandidateRecipe *recipe);

/* probable_best, for a recipe of the session's on this prefix of the rows in this epoch. The answer
 * is remembered for other sessions. */
Status session_search(Task *task, const Session *session, uint64_t epoch, size_t prefix,
                      const CandidateRecipe *recipe, Graph *best);

/* Fails if the session could not go on with this set. It needs `writing`. */
Status session_vet_set(Task *task, const Session *session, const CandidateSet *set);

/* Makes candidates from the present rows of a session's dataset, in the task's arena. */
Status session_generate(Task *task, const Session *session, const ReportLog *log, CandidateSet *set,
                        DatasetStamp *stamp);

/* One stored event. What is left at zero stays as it is. */
typedef struct {
    Amendment *reports;
    const Bytes *challenger;
    const CheckMark *checked;
    const CandidateSet *set; /* a renewal, with its reason and the weight of its rows */
    const char *reason;
    uint64_t rows;
    Origin *origin;
} SessionEvent;

/* Has the policy solve where these reports will lead, so that it is at hand once they are stored.
 * Nothing that a reader sees changes. It needs `writing`, and takes `mutex`. */
Status session_anticipate(Task *task, Session *session, const Amendment *amendment);

/* Stores the event, applies it, and announces it. It needs `writing`, and takes `mutex`. */
Status session_commit(Task *task, Session *session, const SessionEvent *event);
