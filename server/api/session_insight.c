#include "server/api/session_insight.h"

#include "server/api/resources.h"
#include "server/service/sessions.h"

enum {
    USUAL_TOP = 5,
    MOST_TOP = 50,
    USUAL_POINTS = 50,
    MOST_POINTS = 500,
};

typedef struct {
    Page page;
    json_t *items;
    int64_t next;
} Standings;

static json_t *standing_json(const SessionFacts *facts, const Score *scores, uint32_t candidate) {
    const RowEvidence *evidence = &facts->evidence;
    return json_pack(
        "{so ss so sf sf so so so}", "candidate", json_count(candidate), "name",
        facts->set->names[candidate], "class", json_count(facts->set->class_of[candidate]), "prior",
        facts->set->priors[candidate], "posterior", facts->posterior[candidate], "score",
        scores ? json_double(score_to_double(scores[candidate])) : json_null(), "log_ratio",
        evidence->ratios ? json_double(score_to_double(evidence->ratios[candidate])) : json_null(),
        "rows_used", json_count(evidence->rows ? evidence->rows[candidate] : evidence->rows_used));
}

static Status list_standings(Task *task, void *context, const SessionFacts *facts) {
    Standings *standings = context;
    int64_t count = facts->set->count, first = standings->page.after;
    Score *scores = NULL;
    uint32_t *order;
    if (facts->tallies)
        TRY(likelihood_scores(task, facts->likelihood, &scores));
    ALLOC_RAW(task, order, facts->set->count);
    walk_rank(facts->posterior, facts->set->count, order);
    for (int64_t rank = first; rank < count && rank - first < standings->page.limit; rank++)
        json_array_append_new(standings->items, standing_json(facts, scores, order[rank]));
    standings->next = count - first > standings->page.limit ? first + standings->page.limit : 0;
    return STATUS_OK;
}

Status session_reply_candidates(Call *call) {
    Standings standings = {.items = json_array()};
    TRY(call_page(call, &standings.page));
    TRY(session_visit(call->task, call->service, call->id, list_standings, &standings));
    return call_reply_page(call, standings.items, standings.next);
}

static json_t *question_json(const OpenQuestion *question) {
    const double *mass = question->belief.mass;
    return json_pack("{so so sf sf sf sf sf sf}", "between", json_strings(question->between, 2),
                     "open", json_count(question->open), "cost", question->cost, "worth",
                     question->worth.worth, "expected_cost", question->worth.expected_cost,
                     "absent", mass[LINK_ABSENT], "forward", mass[LINK_FORWARD], "backward",
                     mass[LINK_BACKWARD]);
}

Status session_reply_questions(Call *call) {
    OpenQuestions questions;
    TRY(session_questions(call->task, call->service, call->id, &questions));
    json_t *items = json_array();
    for (size_t i = 0; i < questions.list.count; i++)
        json_array_append_new(items, question_json(&questions.list.items[i]));
    return call_reply(
        call, json_pack("{so so}", "version", json_count(questions.version), "questions", items));
}

static json_t *history_json(const SessionHistory *past) {
    json_t *candidates = json_array(), *points = json_array();
    for (uint32_t i = 0; i < past->count; i++)
        json_array_append_new(candidates,
                              json_pack("{so ss}", "candidate", json_count(past->candidates[i]),
                                        "name", past->names[i]));
    for (size_t i = 0; i < past->history.count; i++) {
        const HistoryPoint *point = &past->history.items[i];
        json_array_append_new(
            points, json_pack("{so so so}", "rows", json_count(point->rows), "report",
                              point->report ? json_count(point->report) : json_null(), "posterior",
                              json_doubles(point->probabilities, past->count)));
    }
    return json_pack("{so so so}", "version", json_count(past->version), "candidates", candidates,
                     "points", points);
}

Status session_reply_history(Call *call) {
    int64_t top = USUAL_TOP, points = USUAL_POINTS;
    SessionHistory past;
    TRY(call_integer_parameter(call, "top", 1, MOST_TOP, &top));
    TRY(call_integer_parameter(call, "points", 1, MOST_POINTS, &points));
    TRY(session_history(call->task, call->service, call->id, (uint32_t)top, (uint32_t)points,
                        &past));
    return call_reply(call, history_json(&past));
}
