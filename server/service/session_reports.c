/* Making and withdrawing reports. */
#include "server/base/scoped.h"
#include "server/service/session.h"

/* They hold while the caller has `writing`. */
static Status find_nodes(Task *task, Session *session, Names *nodes) {
    SCOPED_LOCK(&session->mutex);
    TRY(session_ready(task, session));
    *nodes = session->footing.set->nodes;
    return STATUS_OK;
}

static Status find_fatal(Task *task, Session *session, const Amendment *amendment,
                         const Report **fatal) {
    SCOPED_LOCK(&session->mutex);
    TRY(session_ready(task, session));
    return hearing_foresee(task, &session->heard.hearing, amendment, fatal);
}

typedef struct {
    Session *session;
    Policy *policy; /* NULL if there is nothing to solve */
    Situation situation;
} Prospect;

static Status weigh_prospect(Task *task, void *context, const Counted *counted) {
    (void)counted;
    Prospect *prospect = context;
    Judge *judge = &prospect->session->footing.judge;
    const Hearing *hearing = &prospect->session->heard.hearing;
    Verdict verdict;
    TRY(judge_weigh(task, judge, hearing, &verdict));
    prospect->situation.belief = verdict.posterior;
    ALLOC_COPY(task, prospect->situation.open, hearing->open, judge->set->pair_count);
    return judge_rank(task, judge, &prospect->situation.ranking);
}

/* The hearing has the reports only for this moment. */
static Status find_prospect(Task *task, const Amendment *amendment, Prospect *prospect) {
    Session *session = prospect->session;
    Heard *heard = &session->heard;
    Task home = task_using(task, &heard->arena);
    SCOPED_LOCK(&session->mutex);
    if (!heard->ready || !(prospect->policy = session->footing.policy.policy))
        return STATUS_OK;
    Status status = hearing_amend(&home, &heard->hearing, amendment, 1);
    if (status == STATUS_OK)
        status = session_count(task, session, weigh_prospect, prospect);
    if (status == STATUS_OK)
        status = hearing_amend(&home, &heard->hearing, amendment, -1);
    if (status != STATUS_OK)
        session_drop_heard(session);
    return status;
}

Status session_anticipate(Task *task, Session *session, const Amendment *amendment) {
    Prospect prospect = {session};
    TRY(find_prospect(task, amendment, &prospect));
    return prospect.policy ? policy_advise(task, prospect.policy, &prospect.situation, &(Advice){0})
                           : STATUS_OK;
}

/* One that changes nothing still commits its receipt. */
static Status commit_reports(Task *task, Session *session, Amendment *amendment, Origin *origin) {
    bool changes = amendment->added.log.count || amendment->changes.count;
    SessionEvent event = {.reports = changes ? amendment : NULL, .origin = origin};
    return session_commit(task, session, &event);
}

static Status add_report(Task *task, const Session *session, Names nodes, Report report,
                         Amendment *amendment, size_t *place) {
    Node node;
    TRY(names_require(task, nodes, report.between[0], &node));
    TRY(names_require(task, nodes, report.between[1], &node));
    if (report.reliability == 0)
        report.reliability = session->plan.settings.reliability;
    report.rows = session->dataset ? dataset_stamp(session->dataset).rows : 0;
    return amendment_add(task, amendment, &report, place);
}

static Status refuse_certainty(Task *task, const Report *report) {
    return FAIL(task, INVALID,
                "The report \"%s\" between \"%s\" and \"%s\" at reliability 1 would rule out every "
                "candidate, leaving all at probability zero. Give it a reliability below 1, or "
                "withdraw the certain reports that it contradicts.",
                finding_names[report->finding], report->between[0], report->between[1]);
}

Status session_report(Task *task, Service *service, const char *id, const Report *reports,
                      size_t count, Origin *origin) {
    Session *session;
    Names nodes;
    const Report *fatal;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    SCOPED_LOCK(&session->writing);
    Amendment amendment = {&session->ledger};
    TRY(find_nodes(task, session, &nodes));
    for (size_t i = 0, place = 0; i < count; i++) {
        Status status = add_report(task, session, nodes, reports[i], &amendment, &place);
        if (status != STATUS_OK && count > 1)
            error_prefix(task->error, "[%zu]: ", i);
        TRY(status);
        origin->receipt.number = (int64_t)place + 1;
    }
    TRY(find_fatal(task, session, &amendment, &fatal));
    return fatal ? refuse_certainty(task, fatal)
                 : commit_reports(task, session, &amendment, origin);
}

Status session_withdraw(Task *task, Service *service, const char *id, int64_t number,
                        Origin *origin) {
    Session *session;
    const Report *fatal;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    SCOPED_LOCK(&session->writing);
    Amendment amendment = {&session->ledger};
    if (number < 1 || (size_t)number > session->ledger.log.count)
        return FAIL(task, NOT_FOUND, "The session has no such report. Its log holds %zu.",
                    session->ledger.log.count);
    TRY(amendment_withdraw(task, &amendment, (size_t)number - 1));
    TRY(find_fatal(task, session, &amendment, &fatal));
    if (fatal)
        return FAIL(task, CONFLICT,
                    "The report that this one replaced would stand again, and rule out every "
                    "candidate. Withdraw that one first.");
    return commit_reports(task, session, &amendment, origin);
}
