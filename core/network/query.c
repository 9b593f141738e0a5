#include "core/network/query.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"
#include "core/network/exact.h"
#include "core/network/weighting.h"

static const double NEGLIGIBLE_SHARE = 1e-12;
static const double NEGLIGIBLE_CHANGE = 1e-9;

static Status estimate_exactly(Task *task, const Network *network, const Query *query,
                               Estimate *estimate) {
    Status status = network_marginals(task, network, query->evidence, &query->targets, estimate);
    if (status != STATUS_LIMIT)
        return status;
    Error cause = *task->error;
    return FAIL(task, LIMIT,
                "%s Ask for fewer targets, or for an approximate answer with \"method\": "
                "\"likelihood_weighting\".",
                cause.message);
}

static Status estimate_member(Task *task, const Member *member, const Query *query,
                              const QueryOptions *options, Estimate *estimate) {
    if (options->method == METHOD_EXACT)
        return estimate_exactly(task, &member->network, query, estimate);
    uint64_t samples = (uint64_t)ceil((double)options->samples * member->weight);
    uint64_t seed = options->seed ^ random_mix(member->distribution);
    return weighting_marginals(task, &member->network, query->evidence, &query->targets, samples,
                               seed, estimate);
}

/* `heard` gets the members that have a say, with their weights after the evidence. */
static Status estimate_mixture(Task *task, const Mixture *mixture, const Query *query,
                               const QueryOptions *options, Estimate *total, Mixture *heard) {
    Mixture merged;
    Estimate own;
    TRY(mixture_merge(task, mixture, query->evidence, &query->targets.nodes, &merged));
    TRY(estimate_init(task, total, &query->targets));
    TRY(estimate_init(task, &own, &query->targets));
    *heard = (Mixture){0};
    for (size_t i = 0; i < merged.count; i++) {
        Member member = merged.items[i];
        double most_left = member.weight * (double)(merged.count - i);
        if (log(most_left / NEGLIGIBLE_SHARE) < total->log_evidence)
            break;
        TRY(estimate_member(task, &member, query, options, &own));
        estimate_add(total, &own, log(member.weight));
        member.weight = log(member.weight) + own.log_evidence;
        if (member.weight > -INFINITY)
            PUSH(task, heard, member);
    }
    for (size_t i = 0; i < heard->count; i++)
        heard->items[i].weight = exp(heard->items[i].weight - total->log_evidence);
    return STATUS_OK;
}

static Status refuse_evidence(Task *task, const QueryOptions *options) {
    if (options->method == METHOD_EXACT)
        return FAIL(task, INVALID,
                    "The evidence is impossible: the network gives these findings together a "
                    "probability of zero. Check them, or leave one out.");
    return FAIL(task, INVALID,
                "No sample agrees with the evidence, which is impossible (its probability is zero) "
                "or very rare. Check the findings, or raise \"samples\".");
}

/* A finding that is separated from a target in every member can still favour one member over
 * another. So the question is asked again without it, and the answers are compared. */
typedef struct {
    const Mixture *mixture, *heard;
    const Query *query;
    const QueryOptions *options;
    const Estimate *estimate;
    Estimate *without; /* by finding, made when first needed */
} Bearing;

static Status estimate_without(Task *task, const Bearing *bearing, Node finding) {
    uint32_t count = bearing->heard->items[0].network.names.count;
    uint8_t *states;
    bool *forced;
    ALLOC_RAW(task, states, count);
    ALLOC_RAW(task, forced, count);
    for (Node v = 0; v < count; v++) {
        states[v] = v == finding ? VIEW_MISSING : bearing->query->evidence.states[v];
        forced[v] = v != finding && evidence_forces(bearing->query->evidence, v);
    }
    Query lesser = {{states, forced}, bearing->query->targets};
    Mixture heard;
    Status status = estimate_mixture(task, bearing->mixture, &lesser, bearing->options,
                                     &bearing->without[finding], &heard);
    if (status != STATUS_LIMIT)
        return status;
    /* Too large to check, so the finding is not called idle. */
    bearing->without[finding].log_evidence = -INFINITY;
    return STATUS_OK;
}

static Status shifts_weights(Task *task, const Bearing *bearing, Node finding, size_t first_cell,
                             size_t end_cell, bool *shifts) {
    *shifts = bearing->mixture->count > 1;
    if (!*shifts || bearing->options->method != METHOD_EXACT)
        return STATUS_OK;
    const Estimate *without = &bearing->without[finding];
    if (!without->probabilities)
        TRY(estimate_without(task, bearing, finding));
    *shifts = !without->probabilities || without->log_evidence == -INFINITY;
    for (size_t cell = first_cell; !*shifts && cell < end_cell; cell++)
        *shifts = fabs(without->probabilities[cell] - bearing->estimate->probabilities[cell]) >
                  NEGLIGIBLE_CHANGE;
    return STATUS_OK;
}

/* For the targets from position `first` up to `end`. */
static Status find_idle(Task *task, const Bearing *bearing, size_t first, size_t end,
                        NodeSet *idle) {
    const Query *query = bearing->query;
    uint32_t count = bearing->heard->items[0].network.names.count;
    NodeSet targets = {query->targets.nodes.items + first, end - first};
    bool *bears;
    ALLOC(task, bears, count);
    for (size_t i = 0; i < bearing->heard->count; i++) {
        ArenaMark mark = arena_mark(task->arena);
        TRY(task_poll(task));
        TRY(part_mark_bearing(task, &bearing->heard->items[i].network, query->evidence, &targets,
                              bears));
        arena_rewind(task->arena, mark);
    }
    for (Node v = 0; v < count; v++) {
        if (bears[v] || query->evidence.states[v] == VIEW_MISSING)
            continue;
        TRY(shifts_weights(task, bearing, v, query->targets.starts[first],
                           query->targets.starts[end], &bears[v]));
        if (!bears[v])
            PUSH(task, idle, v);
    }
    return STATUS_OK;
}

static bool observes_any(const Network *network, Evidence evidence) {
    for (Node v = 0; v < network->names.count; v++)
        if (evidence.states[v] != VIEW_MISSING && !evidence_forces(evidence, v))
            return true;
    return false;
}

static Status answer_bearing(Task *task, Bearing *bearing, Answer *answer) {
    size_t targets = bearing->query->targets.nodes.count;
    const Network *network = &bearing->heard->items[0].network;
    Evidence findings = {bearing->query->evidence.states}; /* interventions count too */
    if (bearing->options->bearing_by_target)
        ALLOC(task, answer->no_bearing_on, targets);
    if (!targets || !observes_any(network, findings))
        return STATUS_OK;
    if (bearing->mixture->count > 1)
        ALLOC(task, bearing->without, network->names.count);
    TRY(find_idle(task, bearing, 0, targets, &answer->no_bearing));
    for (size_t i = 0; answer->no_bearing_on && i < targets; i++)
        TRY(find_idle(task, bearing, i, i + 1, &answer->no_bearing_on[i]));
    return STATUS_OK;
}

/* The mean of a very skewed distribution lies outside its central interval, which is then widened.
 */
static Status answer_interval(Task *task, const Mixture *heard, const Query *query,
                              const QueryOptions *options, Answer *answer) {
    ALLOC(task, answer->lower, answer->estimate.cells);
    ALLOC(task, answer->upper, answer->estimate.cells);
    TRY(interval_find(task, heard, query->evidence, &query->targets, options->interval,
                      options->seed, answer->lower, answer->upper));
    for (size_t cell = 0; cell < answer->estimate.cells; cell++) {
        answer->lower[cell] = fmin(answer->lower[cell], answer->estimate.probabilities[cell]);
        answer->upper[cell] = fmax(answer->upper[cell], answer->estimate.probabilities[cell]);
    }
    return STATUS_OK;
}

static Status check_options(Task *task, const Network *network, const QueryOptions *options) {
    bool interval = options->interval.level > 0;
    if (options->method != METHOD_EXACT && (interval || options->most_probable))
        return FAIL(task, INVALID, "\"%s\" needs the exact method.",
                    interval ? "interval" : "most_probable");
    if (interval && !network_has_experience(network))
        return FAIL(task, INVALID,
                    "A credible interval needs to know how many rows stand behind each table. Fit "
                    "the network from a dataset, with the \"dirichlet\" method.");
    return STATUS_OK;
}

Status query_answer(Task *task, const Mixture *mixture, const Query *query,
                    const QueryOptions *options, Answer *answer) {
    Mixture heard;
    *answer = (Answer){0};
    TRY(check_options(task, &mixture->items[0].network, options));
    TRY(estimate_mixture(task, mixture, query, options, &answer->estimate, &heard));
    if (!heard.count)
        return refuse_evidence(task, options);
    answer->members = heard.count;
    if (!observes_any(&mixture->items[0].network, query->evidence))
        answer->estimate.log_evidence = 0; /* exactly, whatever the sums rounded to */
    TRY(answer_bearing(task, &(Bearing){mixture, &heard, query, options, &answer->estimate},
                       answer));
    if (options->interval.level > 0)
        TRY(answer_interval(task, &heard, query, options, answer));
    if (options->most_probable)
        TRY(mixture_explain(task, mixture, query->evidence, &answer->explanation));
    return STATUS_OK;
}
