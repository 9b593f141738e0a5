#include "server/service/session_query.h"

#include "core/decide/ensemble.h"
#include "server/service/sessions.h"

typedef struct {
    const Inquiry *inquiry;
    SessionModel *model;
} Modelling;

static Status make_model(Task *task, void *context, const SessionFacts *facts) {
    const Inquiry *inquiry = ((Modelling *)context)->inquiry;
    SessionModel *model = ((Modelling *)context)->model;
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
    return ensemble_mixture(task, &ensemble, &shape, model->queries, inquiry->cases.count,
                            inquiry->options.most_probable, &model->mixture, &model->rows_used);
}

Status session_model(Task *task, Service *service, const char *id, const Inquiry *inquiry,
                     SessionModel *model) {
    return session_visit(task, service, id, make_model, &(Modelling){inquiry, model});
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
