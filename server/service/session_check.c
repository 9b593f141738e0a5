/* The search for a better graph outside a session's set, and what follows from finding one.
 *
 * A challenger is sought on a fixed prefix of the rows, so which one is found does not depend on
 * how the rows arrived. It is weighed on all of them, now and in every later state, since a prefix
 * of a sorted table can show dependences that the whole does not have. */
#include <math.h>
#include <stdlib.h>

#include "server/base/clock.h"
#include "server/base/scoped.h"
#include "server/service/session.h"

enum {
    CHECK_ATTEMPTS = 10,
    REST_PER_WORK = 20, /* while rows pour in, checks rest this many times as long as they ran */
    LONGEST_REST_SECONDS = 10,
    LULL_MILLISECONDS = 10, /* so long without a row ends a rest */
};

static bool has_new_unmatched(const Session *session) {
    const ReportPlaces *unmatched = &session->heard.hearing.unmatched;
    return unmatched->count && unmatched->items[unmatched->count - 1] >= session->attempted.reports;
}

static bool check_is_due(const Session *session) {
    return session->dataset && (session->suspect || has_new_unmatched(session) ||
                                challenge_prefix(session->stamp.rows) != session->attempted.rows);
}

/* The holder of `checking` may use `set` unlocked, since only it can renew. */
typedef struct {
    Session *session;
    const CandidateSet *set;
    CheckMark mark;
    uint64_t epoch;
    ReportLog log;
    ReportPlaces unmatched; /* the new ones */
    uint32_t leader;
    bool outgrown; /* the dataset's variables are no longer the generated set's */

    Graph rival;
    bool decisive;
    CandidateSet renewed;
    SessionEvent event;
} Check;

static Status check_begin(Task *task, Check *check, bool *due) {
    Session *session = check->session;
    SCOPED_LOCK(&session->mutex);
    session->scheduled = false;
    TRY(session_refresh(task, session));
    if (!(*due = check_is_due(session)))
        return STATUS_OK;
    const ReportPlaces *unmatched = &session->heard.hearing.unmatched;
    for (size_t i = 0; i < unmatched->count; i++)
        if (unmatched->items[i] >= session->attempted.reports)
            PUSH(task, &check->unmatched, unmatched->items[i]);
    TRY(reports_copy(task, &session->ledger.log, &check->log));
    check->set = session->footing.set;
    check->leader = posterior_mode(check->set->count, session->state.verdict.posterior);
    check->mark = (CheckMark){challenge_prefix(session->stamp.rows), session->ledger.log.count};
    check->epoch = session->stamp.epoch;
    session->attempted = check->mark;
    session->suspect = false;
    return STATUS_OK;
}

static Status find_rival(Task *task, Check *check) {
    Session *session = check->session;
    View view;
    CandidateRecipe recipe;
    Graph found, leader;
    RowReader reader = {session->dataset, check->epoch};
    TRY(challenge_rows(task, row_reader_source(&reader), check->set->nodes, check->mark.rows,
                       &view));
    TRY(session_recipe(task, session, &check->log, &view, challenge_max_parents(check->set),
                       &recipe));
    TRY(session_search(task, session, check->epoch, check->mark.rows, &recipe, &found));
    TRY(candidate_graph(task, check->set, check->leader, &leader));
    return challenge_align(task, &view, recipe.knowledge, recipe.bonus, &found, &leader,
                           &check->rival);
}

static Status weigh_found(Task *task, void *context, const Counted *counted) {
    (void)counted;
    Check *check = context;
    Session *session = check->session;
    Challenge challenge = {0};
    double log_odds = 0;
    uint64_t rows;
    if (session->footing.judge.lacking)
        return STATUS_OK;
    Status status = challenge_set_up(task, &challenge, &session->footing.judge, check->leader,
                                     &check->rival, &session->ledger.log);
    if (status == STATUS_OK)
        status = challenge_weigh(task, &challenge, &log_odds, &rows);
    challenge_clear(&challenge);
    check->decisive = log_odds > CHALLENGE_DECISIVE;
    return status;
}

static Status try_rival(Task *task, Check *check) {
    Session *session = check->session;
    if (candidates_include(check->set, &check->rival))
        return STATUS_OK;
    SCOPED_LOCK(&session->mutex);
    TRY(session_refresh(task, session));
    check->leader = posterior_mode(check->set->count, session->state.verdict.posterior);
    return session_count(task, session, weigh_found, check);
}

static Status pack_graph(Task *task, const Graph *dag, Bytes *bytes) {
    CandidateBuilder *builder;
    CandidateSet single;
    Text packed = {0};
    TRY(candidates_begin(task, dag->names, &builder));
    TRY(candidates_add(task, builder, dag, "challenger", 1));
    TRY(candidates_finish(task, builder, task->arena, &single));
    TRY(candidates_pack(task, &single, &packed));
    *bytes = text_bytes(&packed);
    return STATUS_OK;
}

/* A decisive challenger takes the stored one's place. Otherwise that stays while it is decisive. */
static Status choose_challenger(Task *task, Check *check) {
    Session *session = check->session;
    Bytes *chosen;
    ALLOC(task, chosen, 1);
    chosen->data = "";
    if (check->decisive)
        TRY(pack_graph(task, &check->rival, chosen));
    SCOPED_LOCK(&session->mutex);
    TRY(session_refresh(task, session));
    if ((check->decisive || !session->state.challenger.duel) &&
        !bytes_equal(*chosen, session->challenger))
        check->event.challenger = chosen;
    return STATUS_OK;
}

/* Whether the new set has a candidate for one of the reports that set off the check. */
static Status meets_a_report(Task *task, const Check *check, bool *meets) {
    ReportLog asked = {0};
    Hearing hearing;
    for (size_t i = 0; i < check->unmatched.count; i++)
        PUSH(task, &asked, check->log.items[check->unmatched.items[i]]);
    TRY(hearing_of(task, &asked, &check->renewed, 1, &hearing));
    *meets = hearing.unmatched.count < asked.count;
    return STATUS_OK;
}

static Status brings_news(Task *task, const Check *check, bool *news) {
    *news = false;
    for (uint32_t i = 0; i < check->renewed.count && !*news; i++) {
        ArenaMark mark = arena_mark(task->arena);
        Graph dag;
        TRY(candidate_graph(task, &check->renewed, i, &dag));
        *news = !candidates_include(check->set, &dag);
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static Status propose_renewal(Task *task, Check *check) {
    DatasetStamp stamp;
    TRY(session_generate(task, check->session, &check->log, &check->renewed, &stamp));
    bool wanted = check->outgrown = !names_equal(check->renewed.nodes, check->set->nodes);
    if (!wanted && check->decisive)
        TRY(brings_news(task, check, &wanted));
    else if (!wanted)
        TRY(meets_a_report(task, check, &wanted));
    check->event.set = wanted ? &check->renewed : NULL;
    check->event.reason = check->outgrown ? "variables" : check->decisive ? "challenger" : "report";
    check->event.rows = stamp.total;
    return STATUS_OK;
}

static Status check_search(Task *task, Check *check) {
    View shape;
    TRY(dataset_view(task, check->session->dataset, NULL, 0, 0, &shape, NULL));
    check->outgrown =
        check->session->plan.recipe.count && !names_equal(shape.names, check->set->nodes);
    if (check->outgrown || !names_within(check->set->nodes, shape.names))
        return STATUS_OK;
    TRY(find_rival(task, check));
    return try_rival(task, check);
}

/* A failure that the same input would meet again. */
static bool is_refusal(Status status) {
    return status == STATUS_LIMIT || status == STATUS_INVALID || status == STATUS_CONFLICT;
}

static Status check_run(Task *task, Check *check) {
    Session *session = check->session;
    Status renewal = STATUS_OK;
    TRY(check_search(task, check));
    if (session->plan.recipe.count &&
        (check->outgrown || check->decisive || check->unmatched.count))
        renewal = propose_renewal(task, check);
    SCOPED_LOCK(&session->writing);
    if (check->event.set)
        renewal = session_vet_set(task, session, check->event.set);
    if (is_refusal(renewal)) /* the session keeps the set that it has, and its warnings */
        check->event.set = NULL;
    else
        TRY(renewal);
    TRY(choose_challenger(task, check));
    check->event.checked = &check->mark;
    return session_commit(task, session, &check->event);
}

/* A check that may succeed another time is due again. */
static void check_undo(Session *session) {
    SCOPED_LOCK(&session->mutex);
    session->attempted = session->progress.checked;
    session->suspect = true;
}

static Status check_if_due(Task *task, Session *session) {
    ArenaMark mark = arena_mark(task->arena);
    Check check = {session};
    bool due;
    TRY(check_begin(task, &check, &due));
    Status status = due ? check_run(task, &check) : STATUS_OK;
    if (status != STATUS_OK && !is_refusal(status))
        check_undo(session);
    arena_rewind(task->arena, mark);
    return status;
}

Status session_check(Task *task, Service *service, const char *id) {
    Session *session;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    SCOPED_LOCK(&session->checking);
    Status status = STATUS_BUSY; /* as when the rows are corrected while they are read */
    for (int attempt = 0; attempt < CHECK_ATTEMPTS && status == STATUS_BUSY; attempt++)
        status = check_if_due(task, session);
    return status;
}

/* It holds no lease, so a session that is deleted meanwhile costs nothing. */
typedef struct {
    Service *service;
    Id id;
} Errand;

static Status await_lull(Task *task, Session *session) {
    for (uint64_t seen = 0; clock_seconds() < session->rested;) {
        uint64_t version = dataset_stamp(session->dataset).version;
        if (version == seen)
            break;
        seen = version;
        nanosleep(&(struct timespec){.tv_nsec = LULL_MILLISECONDS * 1000000L}, NULL);
        TRY(task_poll(task));
    }
    return STATUS_OK;
}

/* Checks are due most often while rows pour in, so they keep to one thread, and rest in between. */
static Status run_errand(Task *task, void *context) {
    Errand errand = *(Errand *)context;
    Session *session;
    SCOPED_LEASE lease = {0};
    free(context);
    TRY(task_poll(task));
    TRY(session_lease(task, errand.service, errand.id.text, &lease, &session));
    TRY(await_lull(task, session));
    task->team = NULL;
    double start = clock_seconds();
    Status status = session_check(task, errand.service, errand.id.text);
    double end = clock_seconds();
    session->rested = end + fmin(REST_PER_WORK * (end - start), LONGEST_REST_SECONDS);
    return status;
}

void session_consider_check(Session *session) {
    if (session->scheduled || !check_is_due(session))
        return;
    Errand *errand = malloc(sizeof *errand);
    if (!errand)
        return; /* the next reader tries again */
    *errand = (Errand){session->service, session->id};
    session->scheduled = service_run_later(session->service, run_errand, errand);
    if (!session->scheduled)
        free(errand);
}
