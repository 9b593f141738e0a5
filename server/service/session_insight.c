/* What a session can tell beyond its state. Each is worked out from a copy, with no lock held. */
#include <sys/param.h>

#include "server/base/scoped.h"
#include "server/service/session.h"

enum {
    HISTORY_ATTEMPTS = 10
};

/* A state's parts that outlast the lock. */
typedef struct {
    uint64_t version;
    Lease lease; /* on the set */
    const CandidateSet *set;
    Situation situation;
    const PairBelief *pairs;
    DatasetStamp stamp;
} Snapshot;

static void snapshot_end(Snapshot *snapshot) {
    lease_end(&snapshot->lease);
}

#define SCOPED_SNAPSHOT __attribute__((cleanup(snapshot_end))) Snapshot

/* `log` may be NULL. */
static Status snapshot_take(Task *task, Session *session, Snapshot *snapshot, ReportLog *log) {
    const SessionState *state = &session->state;
    const StoredCandidates *stored;
    SCOPED_LOCK(&session->mutex);
    TRY(session_refresh(task, session));
    TRY(candidate_set_lease(task, session->service, session->set_id.text, &snapshot->lease,
                            &stored));
    const CandidateSet *set = snapshot->set = &stored->set;
    snapshot->version = state->version;
    snapshot->stamp = session->stamp;
    ALLOC_COPY(task, snapshot->situation.belief, state->situation.belief, set->count);
    ALLOC_COPY(task, snapshot->situation.open, state->situation.open, set->pair_count);
    if (state->situation.ranking)
        ALLOC_COPY(task, snapshot->situation.ranking, state->situation.ranking, set->pair_count);
    ALLOC_COPY(task, snapshot->pairs, state->pairs, set->pair_count);
    return log ? reports_copy(task, &session->ledger.log, log) : STATUS_OK;
}

static Status weigh_questions(Task *task, Service *service, const PolicyProblem *problem,
                              const Situation *situation, QuestionWorths *worths) {
    HeldPolicy held;
    TRY(policies_acquire(task, service, problem, situation, &held));
    Status status = policy_worths(task, held.policy, situation, worths);
    lease_end(&held.lease);
    return status;
}

Status session_questions(Task *task, Service *service, const char *id, OpenQuestions *questions) {
    Session *session;
    PolicyProblem problem;
    QuestionWorths worths = {0};
    Names nodes;
    SCOPED_LEASE lease = {0};
    SCOPED_SNAPSHOT snapshot = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    TRY(snapshot_take(task, session, &snapshot, NULL));
    *questions = (OpenQuestions){snapshot.version};
    if (session->plan.settings.walks)
        return STATUS_OK;
    TRY(settings_problem(task, &session->plan.settings, snapshot.set, &problem));
    TRY(weigh_questions(task, service, &problem, &snapshot.situation, &worths));
    TRY(names_copy(task, snapshot.set->nodes, &nodes));
    for (size_t i = 0; i < worths.count; i++) {
        uint32_t pair = worths.items[i].pair;
        const DisputedPair *ends = &snapshot.set->pairs[pair];
        PUSH(task, &questions->list,
             (OpenQuestion){{nodes.items[ends->u], nodes.items[ends->v]},
                            snapshot.situation.open[pair],
                            problem.costs[pair],
                            snapshot.pairs[pair],
                            worths.items[i]});
    }
    return STATUS_OK;
}

static Status choose_top(Task *task, const Snapshot *snapshot, uint32_t top,
                         SessionHistory *history) {
    const CandidateSet *set = snapshot->set;
    history->count = MIN(top, set->count);
    ALLOC_RAW(task, history->candidates, set->count);
    ALLOC_RAW(task, history->names, history->count);
    walk_rank(snapshot->situation.belief, set->count, history->candidates);
    for (uint32_t i = 0; i < history->count; i++)
        TRY(string_copy(task, bytes_of(set->names[history->candidates[i]]), &history->names[i]));
    return STATUS_OK;
}

static Status replay_present(Task *task, Session *session, uint32_t top, uint32_t points,
                             RowReader *reader, SessionHistory *history) {
    SCOPED_SNAPSHOT snapshot = {0};
    ReportLog log;
    TRY(snapshot_take(task, session, &snapshot, &log));
    history->version = snapshot.version;
    TRY(choose_top(task, &snapshot, top, history));
    reader->epoch = snapshot.stamp.epoch;
    RowSource source = row_reader_source(reader);
    Replay replay = {snapshot.set,
                     &session->plan.settings,
                     &log,
                     session->dataset ? &source : NULL,
                     snapshot.stamp.rows,
                     history->candidates,
                     history->count,
                     points};
    return history_replay(task, &replay, &history->history);
}

Status session_history(Task *task, Service *service, const char *id, uint32_t top, uint32_t points,
                       SessionHistory *history) {
    Session *session;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    ArenaMark mark = arena_mark(task->arena);
    for (int attempt = 1;; attempt++) {
        RowReader reader = {session->dataset};
        Status status = replay_present(task, session, top, points, &reader, history);
        if (!reader.stale || attempt == HISTORY_ATTEMPTS)
            return status;
        arena_rewind(task->arena, mark);
    }
}
