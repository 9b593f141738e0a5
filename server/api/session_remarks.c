/* The parts of a state that are words, or rare: warnings, a challenger, and a walk's trace. */
#include <inttypes.h>

#include "server/api/graph_json.h"
#include "server/api/session_state.h"

enum {
    MOST_NAMED = 50 /* reports in warnings, and edges in one warning */
};

static void add_warning(json_t *warnings, const Text *text) {
    json_array_append_new(warnings, json_stringn(text->items, text->count));
}

static Status warn_of_reports(Task *task, const SessionState *state, json_t *warnings) {
    const ReportPlaces *unmatched = &state->hearing->unmatched;
    for (size_t i = 0; i < unmatched->count && i <= MOST_NAMED; i++) {
        const Report *report = &state->log->items[unmatched->items[i]];
        Text text = {0};
        if (i == MOST_NAMED)
            TRY(text_printf(task, &text, "No candidate agrees with %zu more reports.",
                            unmatched->count - i));
        else
            TRY(text_printf(task, &text,
                            "No candidate agrees with report %u, which says \"%s\" between \"%s\" "
                            "and \"%s\"%s%s. It is kept, but the truth may be outside the set.",
                            unmatched->items[i] + 1, finding_names[report->finding],
                            report->between[0], report->between[1], report->source ? ", from " : "",
                            report->source ? report->source : ""));
        add_warning(warnings, &text);
    }
    return STATUS_OK;
}

static Status warn_of_samples(Task *task, const CandidateSet *set, json_t *warnings) {
    for (uint32_t i = 0; set->sampled && i < set->class_count; i++) {
        const CandidateClass *cut = &set->classes[i];
        Text text = {0};
        if (!cut->sampled)
            continue;
        TRY(text_printf(task, &text,
                        "The class of candidate %u has %s DAGs, and the set holds a uniform sample "
                        "of %u. Its open edges stay undirected until reports direct them.",
                        cut->first, cut->size, cut->members));
        add_warning(warnings, &text);
    }
    return STATUS_OK;
}

/* On fewer nodes no set reaches the limit on pairs, so a small one holds all the DAGs there are. */
static Status warn_of_shortfall(Task *task, const SessionState *state, json_t *warnings) {
    size_t nodes = state->set->nodes.count;
    Text text = {0};
    if (state->set->count >= state->plan->recipe.count || state->plan->settings.walks ||
        nodes * (nodes - 1) / 2 <= POLICY_MAX_PAIRS)
        return STATUS_OK;
    TRY(text_printf(task, &text,
                    "The set has %u of the %u candidates asked for. More would dispute over %d "
                    "pairs, which is the limit, or break the constraints.",
                    state->set->count, state->plan->recipe.count, POLICY_MAX_PAIRS));
    add_warning(warnings, &text);
    return STATUS_OK;
}

static Status describe_difference(Task *task, Names nodes, const DisputedPair *pair, Text *text) {
    Link leader = pair->holds[0], challenger = pair->holds[1];
    bool forward = (challenger == LINK_ABSENT ? leader : challenger) == LINK_FORWARD;
    const char *verb = challenger == LINK_ABSENT ? "lacks" : leader == LINK_ABSENT ? "adds" : "has";
    return text_printf(task, text, "%s %s -> %s%s", verb, nodes.items[forward ? pair->u : pair->v],
                       nodes.items[forward ? pair->v : pair->u],
                       leader != LINK_ABSENT && challenger != LINK_ABSENT ? " reversed" : "");
}

static Status warn_of_challenger(Task *task, const SessionState *state, json_t *warnings) {
    const Challenger *challenger = &state->challenger;
    const CandidateSet *duel = challenger->duel;
    Text text = {0};
    TRY(text_printf(task, &text,
                    "A graph outside the candidate set fits decisively better than the leading "
                    "candidate, \"%s\" (log odds %.1f on %" PRIu64 " rows). It ",
                    state->set->names[challenger->leader], challenger->log_odds, challenger->rows));
    for (uint32_t i = 0; i < duel->pair_count && i < MOST_NAMED; i++) {
        TRY(text_append(task, &text, bytes_of(i ? ", " : "")));
        TRY(describe_difference(task, duel->nodes, &duel->pairs[i], &text));
    }
    TRY(text_append(task, &text, bytes_of(duel->pair_count > MOST_NAMED ? ", and more." : ".")));
    add_warning(warnings, &text);
    return STATUS_OK;
}

static Status list_warnings(Task *task, const SessionState *state, json_t *warnings) {
    if (state->lacking) {
        Text text = {0};
        TRY(text_printf(task, &text,
                        "The dataset no longer offers the variable \"%s\", so the posterior leaves "
                        "out all rows. Bring that column back into learning.",
                        state->lacking));
        add_warning(warnings, &text);
    }
    if (state->challenger.duel)
        TRY(warn_of_challenger(task, state, warnings));
    TRY(warn_of_reports(task, state, warnings));
    TRY(warn_of_shortfall(task, state, warnings));
    return warn_of_samples(task, state->set, warnings);
}

static json_t *challenger_json(const Challenger *challenger) {
    const CandidateSet *duel = challenger->duel;
    json_t *differences = json_array();
    for (const DisputedPair *pair = duel->pairs; pair < duel->pairs + duel->pair_count; pair++)
        json_array_append_new(differences,
                              json_pack("{so ss ss}", "between",
                                        edge_json(duel->nodes, (Edge){pair->u, pair->v}), "leader",
                                        finding_names[pair->holds[0]], "challenger",
                                        finding_names[pair->holds[1]]));
    return json_pack("{so sf so so}", "leader", json_count(challenger->leader), "log_odds",
                     challenger->log_odds, "rows_used", json_count(challenger->rows), "differences",
                     differences);
}

static json_t *trace_json(const SessionState *state) {
    const Verdict *verdict = &state->verdict;
    json_t *trace = json_array();
    for (size_t i = 0; i < verdict->walk.steps.count; i++) {
        const WalkStep *step = &verdict->walk.steps.items[i];
        json_array_append_new(
            trace, json_pack("{so sf sf sf so}", "between",
                             edge_json(state->variables, verdict->pairs.items[step->pair]),
                             "mutual_information", verdict->ranked[step->pair].information,
                             "stop_cost", step->stop_cost, "continue_cost", step->continue_cost,
                             "posterior", json_doubles(step->posterior, state->set->count)));
    }
    return trace;
}

Status session_remarks(Task *task, const SessionState *state, json_t **remarks) {
    json_t *warnings = json_array();
    TRY(list_warnings(task, state, warnings));
    *remarks = json_pack("{so}", "warnings", warnings);
    if (state->challenger.duel)
        json_object_set_new(*remarks, "challenger", challenger_json(&state->challenger));
    if (state->plan->settings.walks) {
        json_object_set_new(*remarks, "evaluated", json_count(state->verdict.walk.steps.count));
        json_object_set_new(*remarks, "trace", trace_json(state));
    }
    return STATUS_OK;
}
