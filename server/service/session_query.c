#include "server/service/session_query.h"

#include "server/base/scoped.h"
#include "server/service/session.h"

enum {
    QUICK_EM_CELLS = 10000 /* of the dataset: a few milliseconds */
};

typedef struct {
    const Inquiry *inquiry;
    SessionEm em;
    SessionModel *model;
    Session *session;

    /* A run of EM that is still to be made, if the refit has tables. */
    Refit refit;
    View rows;
    double ess;
} Modelling;

static void model_adopt(SessionModel *model, const Refit *refit) {
    refit_apply(refit, &model->ensemble);
    model->em = refit->report;
}

static Status plan_em(Task *task, Modelling *modelling, const Ensemble *ensemble,
                      const Network *shape) {
    const Session *session = modelling->session;
    SessionModel *model = modelling->model;
    if (session->refit.tables && session->refit_version == model->version) {
        model_adopt(model, &session->refit);
        return STATUS_OK;
    }
    model->postponed = modelling->em == SESSION_EM_IF_QUICK &&
                       ensemble->tallies->rows * shape->names.count > QUICK_EM_CELLS;
    modelling->ess = ensemble->ess;
    if (model->postponed)
        return STATUS_OK;
    return fit_blame(task, refit_begin(task, &modelling->refit, ensemble, shape, &modelling->rows));
}

static Status make_model(Task *task, void *context, const SessionFacts *facts) {
    Modelling *modelling = context;
    const Inquiry *inquiry = modelling->inquiry;
    SessionModel *model = modelling->model;
    modelling->refit.tables = NULL; /* this may be a second try */
    if (!facts->plan->dataset)
        return FAIL(task, INVALID,
                    "This session has no dataset, so its candidates have no tables. Make a session "
                    "with one, or fit its decision to one with POST /v1/networks.");
    if (!facts->tallies)
        return FAIL(task, INVALID,
                    "The dataset no longer offers one of the candidates' variables. The session's "
                    "warnings name it.");
    Ensemble ensemble = {facts->set, facts->posterior, facts->tallies,
                         facts->plan->settings.score.ess};
    Network shape;
    *model = (SessionModel){facts->version, facts->tallies->total};
    TRY(ensemble_shape(task, &ensemble, &shape));
    TRY(inquiry_queries(task, inquiry, &shape, &model->queries));
    TRY(ensemble_model(task, &ensemble, &shape, model->queries, inquiry->cases.count,
                       inquiry->options.most_probable, &model->ensemble));
    if (!model->ensemble.gapped || modelling->em == SESSION_EM_NEVER)
        return STATUS_OK;
    return plan_em(task, modelling, &ensemble, &shape);
}

/* It leaves the refit that the session no longer keeps in `modelling`. */
static Status run_em(Task *task, Modelling *modelling) {
    Session *session = modelling->session;
    TRY(refit_run(task, &modelling->refit, &modelling->rows, modelling->ess));
    model_adopt(modelling->model, &modelling->refit);
    SCOPED_LOCK(&session->mutex);
    if (modelling->model->version >= session->refit_version) {
        Refit former = session->refit;
        session->refit = modelling->refit;
        session->refit_version = modelling->model->version;
        modelling->refit = former;
    }
    return STATUS_OK;
}

Status session_model(Task *task, Service *service, const char *id, const Inquiry *inquiry,
                     SessionEm em, SessionModel *model) {
    SCOPED_LEASE lease = {0};
    Modelling modelling = {inquiry, em, model};
    TRY(session_lease(task, service, id, &lease, &modelling.session));
    Status status = session_visit(task, service, id, make_model, &modelling);
    if (status == STATUS_OK && modelling.refit.tables)
        status = run_em(task, &modelling);
    arena_free(&modelling.refit.arena);
    return status;
}

static Status copy_choice(Task *task, void *context, const SessionFacts *facts) {
    SessionChoice *choice = context;
    *choice = (SessionChoice){facts->version};
    if (facts->plan->dataset)
        TRY(string_copy(task, bytes_of(facts->plan->dataset), &choice->dataset));
    TRY(string_copy(task, bytes_of(facts->set->names[facts->decision]), &choice->name));
    TRY(candidate_graph(task, facts->set, facts->decision, &choice->dag));
    return names_copy(task, facts->set->nodes, &choice->dag.names);
}

Status session_choice(Task *task, Service *service, const char *id, SessionChoice *choice) {
    return session_visit(task, service, id, copy_choice, choice);
}
