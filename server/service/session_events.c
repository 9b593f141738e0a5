/* What changes a stored session: the commit of one event. */
#include "server/base/scoped.h"
#include "server/service/session.h"

/* An event on its way to the disk. What memory will need is copied first, so that nothing can fail
 * after the commit. */
typedef struct {
    Session *session;
    const SessionEvent *event;
    SessionProgress progress;
    const Task *task;
    Arena challenger_arena;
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
    if (event->reports)
        TRY(reports_amend(task, db, session->key, event->reports, actor_of(event)));
    if (event->challenger)
        TRY(session_update_challenger(task, db, session->key, *event->challenger));
    return event->set ? write_renewal(task, db, pending) : STATUS_OK;
}

static bool event_shows(const SessionEvent *event) {
    return event->reports || event->challenger || event->set;
}

static Status prepare_reports(Task *task, Session *session, Amendment *amendment) {
    Task home = task_using(task, &session->log_arena);
    SCOPED_LOCK(&session->mutex);
    return ledger_prepare(&home, &session->ledger, amendment);
}

static Status pending_prepare(Task *task, Pending *pending) {
    const SessionEvent *event = pending->event;
    Task challenger_home = task_using(task, &pending->challenger_arena);
    pending->progress.changes += event_shows(event);
    if (event->checked)
        pending->progress.checked = *event->checked;
    if (event->reports)
        TRY(prepare_reports(task, pending->session, event->reports));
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

static Status heard_amend(Heard *heard, const Amendment *amendment) {
    Error ignored;
    Challenge *challenge = &heard->challenge;
    if (challenge->ready)
        TRY(hearing_amend(&(Task){&challenge->arena, &ignored}, &challenge->hearing, amendment, 1));
    return hearing_amend(&(Task){&heard->arena, &ignored}, &heard->hearing, amendment, 1);
}

/* What cannot follow the log is worked out anew on its next use. */
static void apply_reports(Session *session, const Amendment *amendment) {
    if (!session->heard.ready || heard_amend(&session->heard, amendment) != STATUS_OK)
        session_drop_heard(session);
    ledger_amend(&session->ledger, amendment);
    session->state.version = 0;
}

/* Not in Change.publish, where a long derivation would hold up the writer. */
static void pending_apply(Pending *pending) {
    Session *session = pending->session;
    const SessionEvent *event = pending->event;
    SCOPED_LOCK(&session->mutex);
    session->progress = pending->progress;
    if (event->checked)
        session->attempted = *event->checked;
    if (event->reports)
        apply_reports(session, event->reports);
    if (event->challenger) {
        session_drop_heard(session);
        arena_swap(&session->challenger_arena, &pending->challenger_arena);
        session->challenger = pending->challenger;
    }
    if (event->set) {
        session_drop_footing(session);
        session->set_id = pending->set_id;
    }
}

/* The writer's thread has the task meanwhile, so this has its own. A failure only saves nothing. */
static void think_ahead(void *context) {
    const Pending *pending = context;
    SCOPED_ARENA scratch = {0};
    Task own = task_using(pending->task, &scratch);
    own.error = &(Error){{0}};
    if (pending->event->reports)
        session_anticipate(&own, pending->session, pending->event->reports);
}

Status session_commit(Task *task, Session *session, const SessionEvent *event) {
    Pending pending = {session, event, session->progress, task};
    Change change = {.write = write_event,
                     .context = &pending,
                     .origin = event->origin,
                     .meanwhile = think_ahead};
    Status status = pending_prepare(task, &pending);
    if (status == STATUS_OK)
        status = store_commit(task, session->service->store, &change);
    if (status == STATUS_OK)
        pending_apply(&pending);
    if (status == STATUS_OK && event_shows(event))
        service_announce(session->service, &session_kind, session->id.text);
    arena_free(&pending.challenger_arena);
    return status;
}
