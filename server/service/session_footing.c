/* What a session keeps between states, because most changes leave it alone. */
#include "server/service/session.h"

void session_drop_heard(Session *session) {
    challenge_clear(&session->heard.challenge);
    arena_free(&session->heard.arena);
    session->heard = (Heard){0};
    session->state.version = 0;
}

void session_drop_footing(Session *session) {
    Footing *footing = &session->footing;
    session_drop_heard(session);
    judge_clear(&footing->judge);
    arena_free(&footing->memo.arena);
    arena_free(&footing->edges_arena);
    arena_free(&footing->arena);
    lease_end(&footing->policy.lease);
    lease_end(&footing->lease);
    *footing = (Footing){0};
}

static Status ready_set(Task *task, Session *session) {
    Footing *footing = &session->footing;
    if (!footing->set) {
        const StoredCandidates *stored;
        TRY(candidate_set_lease(task, session->service, session->set_id.text, &footing->lease,
                                &stored));
        footing->set = &stored->set;
    }
    footing->judge.set = footing->set;
    footing->judge.settings = &session->plan.settings;
    return STATUS_OK;
}

static Status ready_rival(Task *home, Session *session) {
    const CandidateSet *set = session->footing.set;
    CandidateSet single;
    Graph *rival;
    if (!session->challenger.size)
        return STATUS_OK;
    TRY(candidates_unpack(home, session->challenger, &single));
    ALLOC(home, rival, 1);
    TRY(candidate_graph(home, &single, 0, rival));
    if (names_equal(rival->names, set->nodes) && !candidates_include(set, rival))
        session->heard.rival = rival;
    return STATUS_OK;
}

Status session_ready(Task *task, Session *session) {
    Heard *heard = &session->heard;
    if (heard->ready)
        return STATUS_OK;
    session_drop_heard(session);
    Task home = task_using(task, &heard->arena);
    TRY(ready_set(task, session));
    TRY(hearing_of(&home, &session->ledger.log, session->footing.set,
                   session->plan.settings.sources, &heard->hearing));
    TRY(ready_rival(&home, session));
    heard->ready = true;
    return STATUS_OK;
}

typedef struct {
    Session *session;
    CountsUser *use;
    void *context;
} Attachment;

static Status attach_and_use(Task *task, void *context, const Counted *counted) {
    const Attachment *attachment = context;
    Session *session = attachment->session;
    Footing *footing = &session->footing;
    if (footing->generation != counted->generation) {
        challenge_clear(&session->heard.challenge);
        session->state.version = 0; /* it may point into that */
        TRY(judge_attach(task, &footing->judge, counted->tallies));
        bool corrected = footing->generation && session->stamp.epoch != counted->stamp.epoch;
        bool outgrown = session->plan.recipe.count &&
                        !names_equal(footing->set->nodes, counted->tallies->shape.names);
        session->suspect = session->suspect || corrected || outgrown;
        footing->generation = counted->generation;
    }
    session->stamp = counted->stamp;
    return attachment->use(task, attachment->context, counted);
}

Status session_count(Task *task, Session *session, CountsUser *use, void *context) {
    TRY(session_ready(task, session));
    if (!session->dataset)
        return use(task, context, NULL);
    Attachment attachment = {session, use, context};
    return counts_use(task, &session->counts, session->dataset, attach_and_use, &attachment);
}
