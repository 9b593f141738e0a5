/* How a session comes into memory, new or stored, and how it leaves. */
#include "server/service/session.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/base/blame.h"

enum {
    /* Up to here the first check takes a few milliseconds, so the first state includes it. */
    PROMPT_CHECK_NODES = 10,
    PROMPT_CHECK_ROWS = 20000,
};

static void session_free(void *object) {
    Session *session = object;
    if (!session)
        return;
    session_drop_footing(session);
    lease_end(&session->counts);
    dataset_release(session->dataset);
    arena_free(&session->refit.arena);
    arena_free(&session->state_arena);
    arena_free(&session->challenger_arena);
    arena_free(&session->log_arena);
    arena_free(&session->arena);
    free(session);
}

static size_t session_bytes(const void *object) {
    const Session *session = object;
    const Footing *footing = &session->footing;
    return sizeof *session + session->arena.bytes + session->log_arena.bytes +
           session->state_arena.bytes + session->heard.arena.bytes + footing->arena.bytes +
           footing->memo.arena.bytes + footing->edges_arena.bytes + footing->judge.arena.bytes +
           footing->judge.likelihood.arena.bytes + session->challenger_arena.bytes +
           session->heard.challenge.arena.bytes + session->refit.arena.bytes;
}

static Status session_new(Task *task, Service *service, const char *id, Session **made) {
    Session *session = malloc(sizeof *session);
    NEED(task, session);
    *session = (Session){.service = service,
                         .checking = PTHREAD_MUTEX_INITIALIZER,
                         .writing = PTHREAD_MUTEX_INITIALIZER,
                         .mutex = PTHREAD_MUTEX_INITIALIZER};
    snprintf(session->id.text, sizeof session->id.text, "%s", id);
    *made = session;
    return STATUS_OK;
}

static Status find_dataset_key(Task *task, Session *session) {
    Resource resource;
    SCOPED_READ read = {0};
    TRY(store_read(task, session->service->store, &read));
    TRY(resource_select(task, read.db, dataset_kind.name, session->plan.dataset, &resource));
    session->dataset_key = resource.key;
    return STATUS_OK;
}

/* The key is read first: if the dataset is replaced in between, a commit that uses it fails. */
static Status session_adopt(Task *task, Session *session, const SessionPlan *plan) {
    Task home = task_using(task, &session->arena);
    snprintf(session->set_id.text, sizeof session->set_id.text, "%s",
             plan->candidate_set ? plan->candidate_set : id_random().text);
    session->plan.candidate_set = session->set_id.text;
    TRY(settings_copy(&home, &plan->settings, &session->plan.settings));
    TRY(recipe_copy(&home, &plan->recipe, &session->plan.recipe));
    if (!plan->dataset)
        return STATUS_OK;
    TRY(string_copy(&home, bytes_of(plan->dataset), &session->plan.dataset));
    TRY(find_dataset_key(task, session));
    TRY(dataset_acquire(task, session->service, plan->dataset, &session->dataset));
    return counts_lease(task, session->service, session->dataset_key, &session->counts);
}

static Status read_stored(Task *task, Session *session, SessionPlan *plan) {
    Resource resource;
    StoredReports reports = {0};
    Task log_home = task_using(task, &session->log_arena);
    Task challenger_home = task_using(task, &session->challenger_arena);
    SCOPED_READ read = {0};
    TRY(store_read(task, session->service->store, &read));
    TRY(resource_select(task, read.db, session_kind.name, session->id.text, &resource));
    session->key = resource.key;
    TRY(session_select(task, read.db, session->key, true, plan, &session->progress));
    TRY(session_select_challenger(&challenger_home, read.db, session->key, &session->challenger));
    TRY(reports_select(task, read.db, session->key, 0, REPORTS_MAX, &reports));
    for (size_t i = 0; i < reports.count; i++)
        TRY(ledger_append(&log_home, &session->ledger, &reports.items[i].report));
    session->attempted = session->progress.checked;
    return STATUS_OK;
}

static Status session_load(Task *task, Service *service, const char *id, void **object) {
    Session *session;
    SessionPlan plan;
    TRY(session_new(task, service, id, &session));
    Status status = read_stored(task, session, &plan);
    if (status == STATUS_OK)
        status = session_adopt(task, session, &plan);
    if (status == STATUS_OK)
        *object = session;
    else
        session_free(session);
    return status;
}

const Kind session_kind = {"session", session_load, session_free, session_bytes};

Status session_lease(Task *task, Service *service, const char *id, Lease *lease,
                     Session **session) {
    TRY(cache_lease(task, service->cache, &session_kind, id, lease));
    *session = lease->object;
    return STATUS_OK;
}

Status session_dataset(Task *task, Service *service, const char *id, Id *dataset) {
    Session *session;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    snprintf(dataset->text, sizeof dataset->text, "%s",
             session->dataset ? session->plan.dataset : "");
    return STATUS_OK;
}

/* Gives a draft its set: the one named, or a new one that it holds itself. */
static Status draft_choose_set(Task *task, Session *session) {
    Footing *footing = &session->footing;
    if (!session->plan.recipe.count) {
        const StoredCandidates *stored;
        TRY(field_blame(task,
                        candidate_set_lease(task, session->service, session->set_id.text,
                                            &footing->lease, &stored),
                        "candidate_set"));
        footing->set = &stored->set;
        return STATUS_OK;
    }
    CandidateSet made, *kept;
    DatasetStamp stamp;
    Text packed = {0};
    Task home = task_using(task, &footing->arena);
    TRY(session_generate(task, session, &session->ledger.log, &made, &stamp));
    session->attempted.rows = session->progress.checked.rows = challenge_prefix(stamp.rows);
    TRY(candidates_pack(task, &made, &packed));
    ALLOC(&home, kept, 1);
    footing->set = kept;
    return candidates_unpack(&home, text_bytes(&packed), kept);
}

static Status draft_check(Task *task, Session *session) {
    const Settings *settings = &session->plan.settings;
    Names nodes = session->footing.set->nodes;
    View view;
    if (!session->dataset)
        return settings_check_pairs(task, settings, nodes);
    TRY(field_blame(task, dataset_view(task, session->dataset, &nodes, 0, 0, &view, NULL),
                    "The candidates do not fit the dataset"));
    TRY(dataset_view(task, session->dataset, NULL, 0, 0, &view, NULL));
    return settings_check_pairs(task, settings, view.names);
}

/* A whole session, which no other thread knows of. */
static Status draft_make(Task *task, Session *session, const SessionPlan *plan) {
    TRY(field_blame(task, session_adopt(task, session, plan), "dataset"));
    if (session->dataset)
        session->progress.first_version = dataset_stamp(session->dataset).version;
    TRY(draft_choose_set(task, session));
    return draft_check(task, session);
}

Status session_rehearse(Task *task, Service *service, const SessionPlan *plan,
                        ProblemVisitor *visit, void *context) {
    Session *session;
    PolicyRequest request;
    TRY(session_new(task, service, "", &session));
    Status status = draft_make(task, session, plan);
    if (status == STATUS_OK)
        status = session_situate(task, session, &request);
    if (status == STATUS_OK)
        status = visit(task, context, &request);
    session_free(session);
    return status;
}

typedef struct {
    Session *session; /* NULL once the cache has it */
    CandidateSetRecord set;
} Creation;

static Status write_creation(Task *task, Db *db, void *context) {
    const Creation *creation = context;
    Session *session = creation->session;
    const StoredCandidates *given = session->footing.lease.object;
    int64_t set_key = given ? given->key : 0;
    TRY(resource_insert(task, db, session_kind.name, session->id.text, &session->key));
    if (!given)
        TRY(candidate_set_insert(task, db, session->set_id.text, &creation->set, &set_key));
    TRY(resource_insert_use(task, db, session->key, set_key));
    if (session->dataset)
        TRY(resource_insert_use(task, db, session->key, session->dataset_key));
    return session_insert(task, db, session->key, &session->plan, &session->progress);
}

static void publish_creation(void *context) {
    Creation *creation = context;
    Session *session = creation->session;
    Id id = session->id;
    creation->session = NULL;
    cache_offer(session->service->cache, &session_kind, id.text, session);
}

static Status create(Task *task, Creation *creation, const SessionPlan *plan, Origin *origin,
                     bool *small) {
    Session *session = creation->session;
    TRY(draft_make(task, session, plan));
    TRY(session_refresh(task, session));
    *small = session->footing.set->nodes.count <= PROMPT_CHECK_NODES &&
             session->stamp.rows <= PROMPT_CHECK_ROWS;
    if (plan->recipe.count)
        TRY(candidate_set_record(task, session->footing.set, true, &creation->set));
    Change change = {write_creation, publish_creation, creation, origin};
    return store_commit(task, session->service->store, &change);
}

Status session_create(Task *task, Service *service, const char *id, const SessionPlan *plan,
                      Origin *origin) {
    Creation creation = {0};
    bool small = false;
    TRY(session_new(task, service, id, &creation.session));
    Status status = create(task, &creation, plan, origin, &small);
    session_free(creation.session);
    if (status == STATUS_OK && small)
        session_check(task, service, id); /* the session stands even if this fails */
    return status;
}
