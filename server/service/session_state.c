/* Deriving a session's state, once for each version. */
#include <sys/param.h>

#include "core/decide/settled.h"
#include "core/graph/edges.h"
#include "server/base/scoped.h"
#include "server/service/session.h"

static uint64_t version_at(const Session *session, uint64_t dataset_version) {
    return 1 + session->progress.changes + dataset_version - session->progress.first_version;
}

/* A state in the making, whose arrays go to `home`. */
typedef struct {
    Session *session;
    Task *home;
    SessionState state;
} Draft;

static Status weigh_rival(Task *task, Session *session, SessionState *state) {
    Heard *heard = &session->heard;
    Challenger found = {&heard->challenge.duel,
                        posterior_mode(state->set->count, state->verdict.posterior)};
    if (!heard->challenge.ready || heard->challenge.leader != found.leader)
        TRY(challenge_set_up(task, &heard->challenge, &session->footing.judge, found.leader,
                             heard->rival, &session->ledger.log));
    TRY(challenge_weigh(task, &heard->challenge, &found.log_odds, &found.rows));
    state->challenger = found.log_odds > CHALLENGE_DECISIVE ? found : (Challenger){0};
    return STATUS_OK;
}

static Status weigh(Task *task, void *context, const Counted *counted) {
    Draft *draft = context;
    Session *session = draft->session;
    SessionState *state = &draft->state;
    Judge *judge = &session->footing.judge;
    state->set = judge->set;
    state->lacking = judge->lacking;
    state->rows = counted ? counted->stamp.total : 0;
    TRY(judge_weigh(draft->home, judge, &session->heard.hearing, &state->verdict));
    state->situation = (Situation){state->verdict.posterior, session->heard.hearing.open};
    TRY(judge_rank(draft->home, judge, &state->situation.ranking));
    if (counted && state->verdict.ranked)
        TRY(names_copy(draft->home, counted->tallies->shape.names, &state->variables));
    if (session->heard.rival && judge->likelihood.tallies)
        TRY(weigh_rival(task, session, state));
    return STATUS_OK;
}

Status session_problem(Task *task, const Session *session, const CandidateSet *set,
                       PolicyProblem *problem) {
    TRY(settings_problem(task, &session->plan.settings, set, problem));
    return session->plan.settings.walks ? STATUS_OK : policy_check(task, problem);
}

static PolicyRequest request_of(const PolicyProblem *problem, const SessionState *state) {
    return (PolicyRequest){*problem, state->situation, state->plan->settings.walks,
                           state->verdict.ranked, state->verdict.pairs.count};
}

Status session_situate(Task *task, Session *session, PolicyRequest *request) {
    Draft draft = {session, task, {.plan = &session->plan}};
    PolicyProblem problem;
    TRY(session_ready(task, session));
    TRY(session_problem(task, session, session->footing.set, &problem));
    TRY(session_count(task, session, weigh, &draft));
    *request = request_of(&problem, &draft.state);
    return STATUS_OK;
}

static Status draw_decision(Task *task, Footing *footing, uint32_t candidate) {
    if (footing->drawn == candidate + 1)
        return STATUS_OK;
    footing->drawn = 0;
    arena_free(&footing->edges_arena);
    Task home = task_using(task, &footing->edges_arena);
    Graph dag;
    TRY(candidate_graph(task, footing->set, candidate, &dag));
    TRY(graph_directed_edges(&home, &dag, &footing->edges));
    footing->drawn = candidate + 1;
    return STATUS_OK;
}

static Status decide(Task *task, const Session *session, const double *posterior,
                     Decision *decision) {
    const Settings *settings = &session->plan.settings;
    Holds holds = holds_of_set(session->footing.set);
    return decision_make(task, &settings->loss, &holds, posterior, settings->seed, decision);
}

static Status conclude(Task *task, Draft *draft) {
    Session *session = draft->session;
    SessionState *state = &draft->state;
    const double *posterior = state->verdict.posterior;
    PairBelief *pairs;
    bool *settled;
    TRY(decide(draft->home, session, posterior, &state->decision));
    TRY(draw_decision(task, &session->footing, state->decision.candidate));
    TRY(posterior_pairs(draft->home, state->set, posterior, &pairs));
    Beliefs beliefs = {state->set, posterior, pairs, &state->hearing->testimony};
    TRY(settled_edges(draft->home, &beliefs, &session->footing.edges, &settled));
    state->pairs = pairs;
    state->edges = &session->footing.edges;
    state->settled = settled;
    return STATUS_OK;
}

static Status advise(Task *task, Session *session, const PolicyProblem *problem,
                     SessionState *state) {
    HeldPolicy *held = &session->footing.policy;
    state->policy_cached = held->policy != NULL;
    if (!held->policy) {
        HeldPolicy acquired;
        TRY(policies_acquire(task, session->service, problem, &state->situation, &acquired));
        *held = acquired;
        state->policy_cached = held->cached;
    }
    state->policy = held->id;
    return policy_advise(task, held->policy, &state->situation, &state->advice);
}

static void advise_after_walk(SessionState *state) {
    const Verdict *verdict = &state->verdict;
    double loss = state->decision.expected_loss;
    Action action = loss <= COST_TIE                              ? ACTION_SETTLED
                    : verdict->walk.exhausted || !verdict->ranked ? ACTION_NO_QUESTIONS_LEFT
                                                                  : ACTION_NOT_WORTH_THE_COST;
    state->advice =
        (Advice){.action = action, .expected_cost = loss, .lower_bound = loss, .exact = true};
}

/* A walk's policy holds for its rows only. Just the first is stored, or a stream of rows would cost
 * a second commit each and push every other policy out of the cache. */
static Status find_walk_policy(Task *task, Session *session, const PolicyProblem *problem,
                               SessionState *state) {
    Footing *footing = &session->footing;
    PolicyRequest request = request_of(problem, state);
    Id digest = policies_digest(&request);
    bool same = strcmp(digest.text, footing->walked.text) == 0;
    if (!same) {
        HeldPolicy found;
        TRY(policies_find_walk(task, session->service, &request, !footing->walked.text[0], &found));
        footing->policy = found;
        footing->walked = digest;
    }
    state->policy = footing->policy.id;
    state->policy_cached = same || footing->policy.cached;
    return STATUS_OK;
}

static Status derive(Task *task, Draft *draft) {
    Session *session = draft->session;
    SessionState *state = &draft->state;
    PolicyProblem problem;
    TRY(session_ready(task, session));
    if (!session->footing.policy.policy)
        TRY(session_problem(task, session, session->footing.set, &problem));
    TRY(session_count(task, session, weigh, draft));
    TRY(conclude(task, draft));
    state->version = version_at(session, session->stamp.version);
    if (!session->plan.settings.walks)
        return advise(task, session, &problem, state);
    advise_after_walk(state);
    return find_walk_policy(task, session, &problem, state);
}

/* Makes the state at least as new as this version of the dataset. */
static Status session_refresh_to(Task *task, Session *session, uint64_t dataset_version) {
    if (session->state.version >= version_at(session, dataset_version))
        return STATUS_OK;
    session->state.version = 0;
    arena_rewind(&session->state_arena, (ArenaMark){0});
    Task home = task_using(task, &session->state_arena);
    Draft draft = {session,
                   &home,
                   {.id = session->id.text,
                    .plan = &session->plan,
                    .renewals = session->progress.renewals,
                    .log = &session->ledger.log,
                    .hearing = &session->heard.hearing}};
    ArenaMark mark = arena_mark(task->arena);
    TRY(derive(task, &draft));
    arena_rewind(task->arena, mark);
    session->state = draft.state;
    return STATUS_OK;
}

static uint64_t dataset_version(const Session *session) {
    return session->dataset ? dataset_stamp(session->dataset).version : 0;
}

Status session_refresh(Task *task, Session *session) {
    return session_refresh_to(task, session, dataset_version(session));
}

/* A reader needs the rows there were when it came, not those that arrive while it waits. So all
 * who wait for one derivation share the next, however fast rows arrive. */
Status session_read(Task *task, Service *service, const char *id, uint64_t batch,
                    StateVisitor *visit, void *context) {
    Session *session;
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &session));
    uint64_t present = dataset_version(session), wanted = batch ? MIN(batch, present) : present;
    SCOPED_LOCK(&session->mutex);
    TRY(session_refresh_to(task, session, wanted));
    session_consider_check(session);
    return visit(task, context, &session->state, &session->footing.memo);
}

typedef struct {
    Session *session;
    FactsVisitor *visit;
    void *context;
} FactsCall;

static Status visit_facts(Task *task, void *context, const Counted *counted) {
    (void)counted;
    const FactsCall *call = context;
    Session *session = call->session;
    Judge *judge = &session->footing.judge;
    Verdict verdict;
    Decision decision;
    TRY(judge_weigh(task, judge, &session->heard.hearing, &verdict));
    TRY(decide(task, session, verdict.posterior, &decision));
    SessionFacts facts = {.version = version_at(session, session->stamp.version),
                          .plan = &session->plan,
                          .set = judge->set,
                          .posterior = verdict.posterior,
                          .evidence = verdict.evidence,
                          .decision = decision.candidate,
                          .likelihood = &judge->likelihood,
                          .tallies = judge->likelihood.tallies,
                          .columns = judge->likelihood.columns};
    return call->visit(task, call->context, &facts);
}

Status session_visit(Task *task, Service *service, const char *id, FactsVisitor *visit,
                     void *context) {
    FactsCall call = {.visit = visit, .context = context};
    SCOPED_LEASE lease = {0};
    TRY(session_lease(task, service, id, &lease, &call.session));
    SCOPED_LOCK(&call.session->mutex);
    TRY(session_count(task, call.session, visit_facts, &call));
    session_consider_check(call.session);
    return STATUS_OK;
}
