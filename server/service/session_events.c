/* What changes a stored session: the commit of one event, and reports as events. */
#include "server/base/scoped.h"
#include "server/service/session.h"

/* An event on its way to the disk. What memory will need is copied first, so that nothing can fail
 * after the commit. */
typedef struct {
    Session *session;
    const SessionEvent *event;
    SessionProgress progress;
    Arena log_arena, challenger_arena;
    ReportLog log;
    Bytes challenger;
    Id set_id;
    CandidateSetRecord set;
} Pending;

static const char *actor_of(const SessionEvent *event) {
    return event->origin ? event->origin->actor : NULL;
}

static Status write_renewal(Task *task, Db *db, const Pending *pending) {
    const Session *session = pending->session;
    const SessionEvent *event = pending->event;
    Renewal renewal = {pending->progress.renewals,
                       session->set_id.text,
                       pending->set_id.text,
                       event->reason,
                       event->rows,
                       actor_of(event)};
    int64_t key;
    TRY(candidate_set_insert(task, db, pending->set_id.text, &pending->set, &key));
    TRY(resource_insert_use(task, db, session->key, key));
    return renewal_insert(task, db, session->key, &renewal);
}

static Status write_event(Task *task, Db *db, void *context) {
    const Pending *pending = context;
    const Session *session = pending->session;
    const SessionEvent *event = pending->event;
    TRY(session_update(task, db, session->key, &pending->progress));
    if (event->log)
        TRY(reports_update(task, db, session->key, &session->log, event->log, actor_of(event)));
    if (event->challenger)
        TRY(session_update_challenger(task, db, session->key, *event->challenger));
    return event->set ? write_renewal(task, db, pending) : STATUS_OK;
}

static bool event_shows(const SessionEvent *event) {
    return event->log || event->challenger || event->set;
}

static Status pending_prepare(Task *task, Pending *pending) {
    const SessionEvent *event = pending->event;
    Task log_home = task_using(task, &pending->log_arena);
    Task challenger_home = task_using(task, &pending->challenger_arena);
    pending->progress.changes += event_shows(event);
    if (event->checked)
        pending->progress.checked = *event->checked;
    if (event->log)
        TRY(reports_copy(&log_home, event->log, &pending->log));
    if (event->challenger) {
        pending->challenger.size = event->challenger->size;
        TRY(string_copy(&challenger_home, *event->challenger, &pending->challenger.data));
    }
    if (!event->set)
        return STATUS_OK;
    pending->progress.renewals++;
    pending->set_id = id_random();
    return candidate_set_record(task, event->set, true, &pending->set);
}

static void arena_swap(Arena *a, Arena *b) {
    Arena kept = *a;
    *a = *b;
    *b = kept;
}

/* Not in Change.publish, where a long derivation would hold up the writer. */
static void pending_apply(Pending *pending) {
    Session *session = pending->session;
    const SessionEvent *event = pending->event;
    SCOPED_LOCK(&session->mutex);
    session->progress = pending->progress;
    if (event->checked)
        session->attempted = *event->checked;
    if (event_shows(event))
        session_drop_heard(session);
    if (event->log) {
        arena_swap(&session->log_arena, &pending->log_arena);
        session->log = pending->log;
    }
    if (event->challenger) {
        arena_swap(&session->challenger_arena, &pending->challenger_arena);
        session->challenger = pending->challenger;
    }
    if (event->set) {
        session_drop_footing(session);
        session->set_id = pending->set_id;
    }
}

Status session_commit(Task *task, Session *session, const SessionEvent *event) {
    Pending pending = {session, event, session->progress};
    Change change = {.write = write_event, .context = &pending, .origin = event->origin};
    Status status = pending_prepare(task, &pending);
    if (status == STATUS_OK)
        status = store_commit(task, session->service->store, &change);
    if (status == STATUS_OK)
        pending_apply(&pending);
    if (status == STATUS_OK && event_shows(event))
        service_announce(session->service, &session_kind, session->id.text);
    arena_free(&pending.log_arena);
    arena_free(&pending.challenger_arena);
    return status;
}

/* The set, and a copy of the log to change. They hold while the caller has `writing`. */
static Status begin_edit(Task *task, Session *session, const CandidateSet **set, ReportLog *log) {
    SCOPED_LOCK(&session->mutex);
    TRY(session_ready(task, session));
    *set = session->footing.set;
    return reports_copy(task, &session->log, log);
}

static Status leaves_a_candidate(Task *task, const ReportLog *log, const CandidateSet *set,
                                 bool *possible) {
    ArenaMark mark = arena_mark(task->arena);
    Hearing hearing;
    TRY(hearing_of(task, log, set, 1, &hearing));
    *possible = hearing.possible;
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static Status add_report(Task *task, const Session *session, Names nodes, Report report,
                         ReportLog *log, size_t *place) {
    Node node;
    TRY(names_require(task, nodes, report.between[0], &node));
    TRY(names_require(task, nodes, report.between[1], &node));
    if (report.reliability == 0)
        report.reliability = session->plan.settings.reliability;
    report.rows = session->dataset ? dataset_stamp(session->dataset).rows : 0;
    return reports_add(task, log, &report, place);
}

/* Names the first new report that, with those standing before it, leaves no candidate. */
static Status refuse_certainty(Task *task, ReportLog *log, size_t first_new,
                               const CandidateSet *set) {
    size_t low = first_new, high = log->count - 1;
    while (low < high) {
        bool possible;
        size_t middle = (low + high) / 2;
        TRY(leaves_a_candidate(task, &(ReportLog){log->items, middle + 1}, set, &possible));
        if (possible)
            low = middle + 1;
        else
            high = middle;
    }
    const Report *report = &log->items[low];
    return FAIL(task, INVALID,
                "The report \"%s\" between \"%s\" and \"%s\" at reliability 1 would rule out every "
                "candidate, leaving all at probability zero. Give it a reliability below 1, or "
                "withdraw the certain reports that it contradicts.",
                finding_names[report->finding], report->between[0], report->between[1]);
}

Status session_report(Task *task, Service *service, const char *id, const Report *reports,
                      size_t count, Origin *origin) {
    Session *session;
    const CandidateSet *set;
    ReportLog log;
    bool possible;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    SCOPED_LOCK(&session->writing);
    TRY(begin_edit(task, session, &set, &log));
    for (size_t i = 0, place; i < count; i++) {
        Status status = add_report(task, session, set->nodes, reports[i], &log, &place);
        if (status != STATUS_OK && count > 1)
            error_prefix(task->error, "[%zu]: ", i);
        TRY(status);
        origin->receipt.number = (int64_t)place + 1;
    }
    TRY(leaves_a_candidate(task, &log, set, &possible));
    if (!possible)
        return refuse_certainty(task, &log, session->log.count, set);
    SessionEvent event = {.log = log.count > session->log.count ? &log : NULL, .origin = origin};
    return session_commit(task, session, &event);
}

Status session_withdraw(Task *task, Service *service, const char *id, int64_t number,
                        Origin *origin) {
    Session *session;
    const CandidateSet *set;
    ReportLog log;
    bool possible;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    SCOPED_LOCK(&session->writing);
    if (number < 1 || (size_t)number > session->log.count)
        return FAIL(task, NOT_FOUND, "The session has no such report. Its log holds %zu.",
                    session->log.count);
    if (session->log.items[number - 1].status == REPORT_WITHDRAWN)
        return session_commit(task, session, &(SessionEvent){.origin = origin});
    TRY(begin_edit(task, session, &set, &log));
    reports_withdraw(&log, (size_t)number - 1);
    TRY(leaves_a_candidate(task, &log, set, &possible));
    if (!possible)
        return FAIL(task, CONFLICT,
                    "The report that this one replaced would stand again, and rule out every "
                    "candidate. Withdraw that one first.");
    return session_commit(task, session, &(SessionEvent){.log = &log, .origin = origin});
}
