/* Making a session's own candidates, at its start and anew. */
#include <sys/param.h>

#include "server/base/scoped.h"
#include "server/service/session.h"

Status session_recipe(Task *task, const Session *session, const ReportLog *log, const View *view,
                      uint32_t max_parents, CandidateRecipe *recipe) {
    const Settings *settings = &session->plan.settings;
    Recipe rules = session->plan.recipe;
    Knowledge *knowledge;
    Testimony testimony;
    double *bonuses;
    ALLOC(task, knowledge, 1);
    rules.max_parents = MIN(max_parents, rules.max_parents);
    TRY(recipe_knowledge(task, &rules, view->names, knowledge));
    TRY(reports_gather(task, log, view->names, &testimony));
    TRY(testimony_bonuses(task, &testimony, view, &bonuses));
    *recipe = (CandidateRecipe){
        view, knowledge, session->plan.recipe.count, settings->score.ess, settings->seed, bonuses};
    return STATUS_OK;
}

Status session_generate(Task *task, const Session *session, const ReportLog *log, CandidateSet *set,
                        DatasetStamp *stamp) {
    View view;
    CandidateRecipe recipe;
    TRY(dataset_view(task, session->dataset, NULL, 0, DATASET_ALL_ROWS, &view, stamp));
    TRY(session_recipe(task, session, log, &view, KNOWLEDGE_NO_LIMIT, &recipe));
    recipe.max_pairs = session->plan.settings.walks ? 0 : POLICY_MAX_PAIRS;
    return probable_candidates(task, &recipe, set);
}

Status session_vet_set(Task *task, const Session *session, const CandidateSet *set) {
    PolicyProblem problem;
    Hearing hearing;
    TRY(session_problem(task, session, set, &problem));
    TRY(hearing_of(task, &session->ledger.log, set, 1, &hearing));
    if (!hearing.possible)
        return FAIL(task, CONFLICT,
                    "The reports of reliability 1 rule out every new candidate. Withdraw one.");
    return STATUS_OK;
}

static Status copy_log(Task *task, Session *session, ReportLog *log) {
    SCOPED_LOCK(&session->mutex);
    return reports_copy(task, &session->ledger.log, log);
}

static Status commit_renewal(Task *task, Session *session, const SessionEvent *event) {
    SCOPED_LOCK(&session->writing);
    TRY(session_vet_set(task, session, event->set));
    return session_commit(task, session, event);
}

Status session_renew(Task *task, Service *service, const char *id, Origin *origin) {
    Session *session;
    ReportLog log;
    CandidateSet set;
    DatasetStamp stamp;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    if (!session->plan.recipe.count)
        return FAIL(task, INVALID,
                    "This session was given its candidates, so it cannot renew them. Start one "
                    "with a dataset and no candidate_set.");
    SCOPED_LOCK(&session->checking);
    TRY(copy_log(task, session, &log));
    TRY(session_generate(task, session, &log, &set, &stamp));
    CheckMark mark = {challenge_prefix(stamp.rows), log.count};
    SessionEvent event = {
        .checked = &mark, .set = &set, .reason = "request", .rows = stamp.total, .origin = origin};
    return commit_renewal(task, session, &event);
}
