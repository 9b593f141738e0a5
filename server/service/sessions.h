/* Sessions. One stores what it was told, and derives its state when that is asked for, once for
 * each version. Any worker may call these; an unknown id is NOT_FOUND. */
#pragma once

#include "core/decide/history.h"
#include "server/service/policies.h"
#include "server/store/sessions.h"

extern const Kind session_kind;

/* A graph outside the set that fits decisively better than the leader. */
typedef struct {
    const CandidateSet *duel; /* the leader, then that graph; NULL if there is none */
    uint32_t leader;
    double log_odds;
    uint64_t rows;
} Challenger;

/* For whoever prints states. The session frees it when it moves to another set. */
typedef struct {
    Arena arena;
    void *content;
} SessionMemo;

typedef struct {
    const char *id;
    uint64_t version;
    const SessionPlan *plan;
    const CandidateSet *set;
    uint32_t renewals;
    const ReportLog *log;
    const Hearing *hearing;

    uint64_t rows;       /* by weight */
    Names variables;     /* that a walk's pairs are on */
    const char *lacking; /* a node that the dataset no longer offers, or NULL */
    Verdict verdict;
    const PairBelief *pairs;
    Challenger challenger;

    Decision decision;
    const EdgeList *edges; /* the decision's */
    const bool *settled;   /* by edge: whether the pog directs it */

    Situation situation;
    Advice advice;
    Id policy;
    bool policy_cached;
} SessionState;

/* It runs while the session is locked, so it should be short. The state is valid until it returns.
 */
typedef Status StateVisitor(Task *task, void *context, const SessionState *state,
                            SessionMemo *memo);

/* A dataset or set that is unknown, or that does not fit the rest of the plan, is INVALID. */
Status session_create(Task *task, Service *service, const char *id, const SessionPlan *plan,
                      Origin *origin);

/* Visits the problem that such a session would put to its policy, and where it would start. Nothing
 * is stored. The arguments are valid until the visitor returns. */
typedef Status ProblemVisitor(Task *task, void *context, const PolicyRequest *request);
Status session_rehearse(Task *task, Service *service, const SessionPlan *plan,
                        ProblemVisitor *visit, void *context);

/* Visits a state that includes this batch of the dataset, or with 0 every batch so far, and starts
 * a check in the background if one is due. */
Status session_read(Task *task, Service *service, const char *id, uint64_t batch,
                    StateVisitor *visit, void *context);

/* The id of its dataset, which is empty if it has none. */
Status session_dataset(Task *task, Service *service, const char *id, Id *dataset);

/* Adds all the reports or none. A reliability of 0 stands for the session's. The receipt's number
 * is that of the last report. */
Status session_report(Task *task, Service *service, const char *id, const Report *reports,
                      size_t count, Origin *origin);

Status session_withdraw(Task *task, Service *service, const char *id, int64_t number,
                        Origin *origin);

/* Runs the check that is due, if any, and waits for one that is running. */
Status session_check(Task *task, Service *service, const char *id);

/* Makes new candidates from the present rows and reports. INVALID where they were given. */
Status session_renew(Task *task, Service *service, const char *id, Origin *origin);

typedef struct {
    uint64_t version;
    const SessionPlan *plan;
    const CandidateSet *set;
    const double *posterior;
    RowEvidence evidence;
    uint32_t decision;
    const Likelihood *likelihood; /* for likelihood_scores; valid where `tallies` is */

    /* The dataset's, at the rows that the posterior has. NULL without a dataset, and where it no
     * longer offers one of the set's nodes. */
    Tallies *tallies;
    const Node *columns; /* by node of the set, rising: its variable in the tallies */
} SessionFacts;

/* It runs while the session and its dataset's tallies are locked, so it should copy what it needs
 * to the task's arena and leave. If it fails because the rows were corrected, it runs again. */
typedef Status FactsVisitor(Task *task, void *context, const SessionFacts *facts);
Status session_visit(Task *task, Service *service, const char *id, FactsVisitor *visit,
                     void *context);

typedef struct {
    const char *between[2];
    uint32_t open; /* the answers still to be had */
    double cost;
    PairBelief belief;
    QuestionWorth worth;
} OpenQuestion;

typedef struct {
    uint64_t version;
    LIST(OpenQuestion) list; /* the worthiest first */
} OpenQuestions;

Status session_questions(Task *task, Service *service, const char *id, OpenQuestions *questions);

typedef struct {
    uint64_t version;
    uint32_t count, *candidates; /* the most probable now, in falling order */
    const char **names;
    History history;
} SessionHistory;

Status session_history(Task *task, Service *service, const char *id, uint32_t top, uint32_t points,
                       SessionHistory *history);
