/* The state is printed for every row that arrives, so it goes straight to text, and its graphs and
 * names are printed again only when they change. */
#include "server/api/session_state.h"

#include <inttypes.h>

#include "core/graph/edges.h"
#include "core/graph/pog.h"
#include "server/api/graph_json.h"
#include "server/api/json_text.h"
#include "server/api/session_plan.h"

/* Lives in the session's memo. Its texts are reused in place. */
typedef struct {
    GraphPrinter graphs;
    Bytes *pair_names; /* by disputed pair: ["A","B"] */

    uint32_t decided; /* the candidate that `decision` is of, plus one */
    Text decision;
    uint32_t drawn; /* likewise for `pog`, with the edges that it directs */
    Text directed;
    Text pog;

    uint64_t version;
    Text state; /* lacks its closing brace */
} Printed;

/* `task` is for scratch, and `home` for the memo. */
typedef struct {
    Task *task, *home;
    const SessionState *state;
    Printed *printed;
} Printer;

static Status put(const Printer *printer, const char *text) {
    return text_append(printer->home, &printer->printed->state, bytes_of(text));
}

static Status put_bytes(const Printer *printer, Bytes bytes) {
    return text_append(printer->home, &printer->printed->state, bytes);
}

static Status put_number(const Printer *printer, const char *before, double value) {
    TRY(put(printer, before));
    return json_text_number(printer->home, &printer->printed->state, value);
}

#define PUT_FORMAT(printer, ...)                                                                   \
    text_printf((printer)->home, &(printer)->printed->state, __VA_ARGS__)

static Status printed_new(Task *home, const CandidateSet *set, Printed **made) {
    Printed *printed;
    ALLOC(home, printed, 1);
    TRY(graph_printer_init(home, &printed->graphs, set->nodes));
    ALLOC_RAW(home, printed->pair_names, set->pair_count);
    for (uint32_t i = 0; i < set->pair_count; i++) {
        Bytes u = printed->graphs.quoted[set->pairs[i].u],
              v = printed->graphs.quoted[set->pairs[i].v];
        Text text = {0};
        TRY(text_printf(home, &text, "[%.*s,%.*s]", (int)u.size, u.data, (int)v.size, v.data));
        printed->pair_names[i] = text_bytes(&text);
    }
    *made = printed;
    return STATUS_OK;
}

static Status keep_text(const Printer *printer, Bytes bytes, Text *kept) {
    kept->count = 0;
    return text_append(printer->home, kept, bytes);
}

/* An object of the decision's name and its two graphs. */
static Status prepare_decision(const Printer *printer) {
    Task *task = printer->task;
    Printed *printed = printer->printed;
    uint32_t candidate = printer->state->decision.candidate;
    if (printed->decided == candidate + 1)
        return STATUS_OK;
    Graph dag, pog;
    Text text = {0};
    json_t *head = json_pack("{so ss}", "candidate", json_count(candidate), "name",
                             printer->state->set->names[candidate]);
    TRY(candidate_graph(task, printer->state->set, candidate, &dag));
    TRY(pog_of_dag(task, &dag, &pog));
    TRY(json_print(task, head, &text));
    TRY(graph_print_member(task, &printed->graphs, "graph", &dag, &text));
    TRY(graph_print_member(task, &printed->graphs, "pog", &pog, &text));
    printed->decided = 0;
    TRY(keep_text(printer, (Bytes){text.items, text.count - 1}, &printed->decision));
    printed->decided = candidate + 1;
    return STATUS_OK;
}

static Status prepare_pog(const Printer *printer) {
    Task *task = printer->task;
    Printed *printed = printer->printed;
    const SessionState *state = printer->state;
    Bytes directed = {(const char *)state->settled, state->edges->count * sizeof(bool)};
    if (printed->drawn == state->decision.candidate + 1 &&
        memcmp(printed->directed.items, directed.data, directed.size) == 0)
        return STATUS_OK;
    EdgeList lists[2] = {0};
    Graph pog;
    Text text = {0};
    for (size_t i = 0; i < state->edges->count; i++)
        PUSH(task, &lists[state->settled[i]], state->edges->items[i]);
    TRY(graph_of_edges(task, state->set->nodes, &lists[true], &lists[false], &pog));
    TRY(graph_print(task, &printed->graphs, &pog, &text));
    printed->drawn = 0;
    TRY(keep_text(printer, text_bytes(&text), &printed->pog));
    TRY(keep_text(printer, directed, &printed->directed));
    printed->drawn = state->decision.candidate + 1;
    return STATUS_OK;
}

/* Ids need no escaping. */
static Status put_head(const Printer *printer) {
    const SessionState *state = printer->state;
    const char *dataset = state->plan->dataset, *quote = dataset ? "\"" : "";
    return PUT_FORMAT(printer,
                      "{\"id\":\"%s\",\"version\":%" PRIu64 ",\"dataset\":%s%s%s,"
                      "\"candidate_set\":\"%s\",\"likelihood\":\"%s\",\"renewals\":%u,"
                      "\"reports\":%zu,\"rows\":%" PRIu64 ",\"rows_used\":%" PRIu64,
                      state->id, state->version, quote, dataset ? dataset : "null", quote,
                      state->plan->candidate_set, session_likelihood_name(&state->plan->settings),
                      state->renewals, state->log->count, state->rows,
                      state->verdict.evidence.rows_used);
}

static Status put_posterior(const Printer *printer) {
    const SessionState *state = printer->state;
    TRY(put(printer, ",\"posterior\":"));
    return json_text_numbers(printer->home, &printer->printed->state, state->verdict.posterior,
                             state->set->count);
}

static Status put_decision(const Printer *printer) {
    const Decision *decision = &printer->state->decision;
    TRY(prepare_decision(printer));
    TRY(put(printer, ",\"decision\":"));
    TRY(put_bytes(printer, text_bytes(&printer->printed->decision)));
    TRY(put_number(printer, ",\"expected_loss\":", decision->expected_loss));
    for (uint32_t i = 0; i < decision->tied_count; i++) {
        TRY(put(printer, i ? "," : ",\"tied\":["));
        TRY(json_text_count(printer->home, &printer->printed->state, decision->tied[i]));
    }
    return put(printer, "]}");
}

static Status put_next(const Printer *printer) {
    const Advice *advice = &printer->state->advice;
    if (advice->action == ACTION_ASK) {
        TRY(put(printer, ",\"next\":{\"action\":\"ask\",\"between\":"));
        TRY(put_bytes(printer, printer->printed->pair_names[advice->pair]));
    } else {
        TRY(PUT_FORMAT(printer, ",\"next\":{\"action\":\"stop\",\"reason\":\"%s\"",
                       action_names[advice->action]));
    }
    TRY(put_number(printer, ",\"expected_cost\":", advice->expected_cost));
    TRY(put_number(printer, ",\"cost_margin\":", advice->cost_margin));
    TRY(put_number(printer, ",\"lower_bound\":", advice->lower_bound));
    TRY(put_number(printer, ",\"expected_questions\":", advice->expected_questions));
    return put(printer, advice->exact ? ",\"exact\":true}" : ",\"exact\":false}");
}

static Status put_edges(const Printer *printer) {
    const SessionState *state = printer->state;
    TRY(put(printer, ",\"edges\":["));
    for (uint32_t i = 0; i < state->set->pair_count; i++) {
        const double *mass = state->pairs[i].mass;
        TRY(put(printer, i ? ",{\"between\":" : "{\"between\":"));
        TRY(put_bytes(printer, printer->printed->pair_names[i]));
        TRY(put_number(printer, ",\"absent\":", mass[LINK_ABSENT]));
        TRY(put_number(printer, ",\"forward\":", mass[LINK_FORWARD]));
        TRY(put_number(printer, ",\"backward\":", mass[LINK_BACKWARD]));
        TRY(put(printer, "}"));
    }
    return put(printer, "]");
}

static Status put_tail(const Printer *printer) {
    const SessionState *state = printer->state;
    json_t *remarks;
    Text text = {0};
    TRY(prepare_pog(printer));
    TRY(put(printer, ",\"pog\":"));
    TRY(put_bytes(printer, text_bytes(&printer->printed->pog)));
    TRY(put_edges(printer));
    TRY(PUT_FORMAT(printer, ",\"policy\":{\"id\":\"%s\",\"cached\":%s},", state->policy.text,
                   state->policy_cached ? "true" : "false"));
    TRY(session_remarks(printer->task, state, &remarks));
    TRY(json_print(printer->task, remarks, &text));
    return put_bytes(printer, (Bytes){text.items + 1, text.count - 2});
}

static Status print_state(const Printer *printer) {
    Printed *printed = printer->printed;
    printed->version = 0;
    printed->state.count = 0;
    TRY(put_head(printer));
    TRY(put_posterior(printer));
    TRY(put_decision(printer));
    TRY(put_next(printer));
    TRY(put_tail(printer));
    printed->version = printer->state->version;
    return STATUS_OK;
}

static Status print_if_new(Task *task, void *context, const SessionState *state,
                           SessionMemo *memo) {
    (void)context;
    Task home = task_using(task, &memo->arena);
    Printed *printed = memo->content;
    if (!printed)
        TRY(printed_new(&home, state->set, &printed));
    memo->content = printed;
    if (printed->version == state->version)
        return STATUS_OK;
    return print_state(&(Printer){task, &home, state, printed});
}

/* A failure is left for the reply to meet. */
void session_print_ahead(void *context) {
    const Call *call = context;
    session_read(call->task, call->service, call->id, (uint64_t)call->origin->receipt.number,
                 print_if_new, NULL);
}

typedef struct {
    Call *call;
    Text end; /* what follows the members that all replies share */
} Reply;

/* One piece is never sent before the next comes, so this does not wait for the client. */
static Status copy_state(Task *task, void *context, const SessionState *state, SessionMemo *memo) {
    Reply *reply = context;
    TRY(print_if_new(task, NULL, state, memo));
    Text *text = &((Printed *)memo->content)->state;
    Task home = task_using(task, &memo->arena);
    TRY(text_append(&home, text, text_bytes(&reply->end)));
    Bytes whole = text_bytes(text);
    text->count -= reply->end.count;
    reply->call->version = state->version;
    return call_reply_bytes(reply->call, JSON_TYPE, whole);
}

static Status reply_through(Call *call, const char *key, uint64_t batch) {
    Reply reply = {call};
    if (key)
        TRY(text_printf(call->task, &reply.end, ",\"%s\":%" PRId64, key,
                        call->origin->receipt.number));
    TRY(text_append(call->task, &reply.end, bytes_of("}\n")));
    return session_read(call->task, call->service, call->id, batch, copy_state, &reply);
}

Status session_reply(Call *call, const char *key) {
    return reply_through(call, key, 0);
}

/* A repeat of an old request is answered with the present. */
Status session_reply_batch(Call *call) {
    const Origin *origin = call->origin;
    return reply_through(call, "batch", origin->recorded ? (uint64_t)origin->receipt.number : 0);
}
