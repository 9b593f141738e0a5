#include "core/network/inquiry.h"

#include "core/network/tree.h"
#include "core/table/state.h"

static Status assign(Task *task, const Network *network, Assignment assignment, uint8_t *states,
                     Node *v) {
    uint32_t state;
    TRY(names_require(task, network->names, assignment.variable, v));
    if (states[*v] != VIEW_MISSING)
        return FAIL(task, INVALID, "\"%s\" is also in \"given\". Observe it or set it, not both.",
                    assignment.variable);
    TRY(variable_find_state(task, &network->variables[*v], assignment.variable, assignment.value,
                            &state));
    states[*v] = (uint8_t)state;
    return STATUS_OK;
}

static Status assign_all(Task *task, const Network *network, const Assignments *assignments,
                         uint8_t *states, bool *forced) {
    for (size_t i = 0; i < assignments->count; i++) {
        Node v;
        Status status = assign(task, network, assignments->items[i], states, &v);
        if (status != STATUS_OK) {
            error_prefix(task->error, "%s: ", forced ? "do" : "given");
            return status;
        }
        if (forced)
            forced[v] = true;
    }
    return STATUS_OK;
}

Status case_evidence(Task *task, const Case *asked, const Network *network, Evidence *evidence) {
    uint8_t *states;
    bool *forced = NULL;
    TRY(states_unknown(task, network, &states));
    if (asked->forced.count)
        ALLOC(task, forced, network->names.count);
    TRY(assign_all(task, network, &asked->given, states, NULL));
    TRY(assign_all(task, network, &asked->forced, states, forced));
    *evidence = (Evidence){states, forced};
    return STATUS_OK;
}

static Status case_query(Task *task, const Case *asked, const Network *network, Query *query) {
    NodeSet targets = {0};
    if (asked->all_targets)
        TRY(network_all_variables(task, network, &targets));
    for (size_t i = 0; i < asked->targets.count; i++) {
        Node v;
        Status status = names_require(task, network->names, asked->targets.items[i], &v);
        if (status != STATUS_OK) {
            error_prefix(task->error, "targets: ");
            return status;
        }
        TRY(node_set_add(task, &targets, v));
    }
    TRY(targets_init(task, &query->targets, network, targets));
    return case_evidence(task, asked, network, &query->evidence);
}

static size_t reply_cells(const Case *asked, const Query *query, const Network *network,
                          const QueryOptions *options) {
    size_t findings = asked->given.count + asked->forced.count;
    return targets_cells(&query->targets) +
           (options->bearing_by_target ? findings * query->targets.nodes.count : 0) +
           (options->most_probable ? network->names.count : 0);
}

Status inquiry_queries(Task *task, const Inquiry *inquiry, const Network *network,
                       Query **queries) {
    size_t cells = 0, count = inquiry->cases.count;
    TRY(task_afford(task, 2.0 * (double)count * network->names.count, "The cases' evidence"));
    ALLOC(task, *queries, count);
    for (size_t i = 0; i < count; i++) {
        const Case *asked = &inquiry->cases.items[i];
        Status status = case_query(task, asked, network, &(*queries)[i]);
        if (status != STATUS_OK && inquiry->batch)
            error_prefix(task->error, "cases[%zu].", i);
        TRY(status);
        cells += reply_cells(asked, &(*queries)[i], network, &inquiry->options);
        if (cells > INQUIRY_MAX_CELLS)
            return FAIL(task, LIMIT,
                        "The reply would pass the limit of %d values. Ask for fewer targets, or "
                        "for fewer cases at a time.",
                        INQUIRY_MAX_CELLS);
    }
    return STATUS_OK;
}

Status inquiry_cost(Task *task, const Inquiry *inquiry, const Mixture *mixture,
                    const Query *queries, double *cells) {
    const double variable_cells = 50;
    const QueryOptions *options = &inquiry->options;
    const Network *network = &mixture->items[0].network;
    Tree tree = {.cells = network->tree_cells};
    if (!network->ranks && inquiry->cases.count) {
        Part part;
        NodeSet wanted = queries->targets.nodes;
        if (options->most_probable)
            TRY(network_all_variables(task, network, &wanted));
        TRY(part_find(task, network, queries->evidence, &wanted, &part));
        TRY(tree_sketch(task, network, &part, &tree));
    }
    double runs = (double)mixture->count;
    runs += options->interval.level > 0 ? options->interval.draws : 0;
    runs += options->bearing_by_target ? network->names.count : 0;
    double sampled = options->method == METHOD_EXACT ? 0 : (double)options->samples;
    *cells = (double)inquiry->cases.count *
             (runs * tree.cells + (runs * variable_cells + sampled) * network->names.count);
    return STATUS_OK;
}

Status inquiry_answer(Task *task, const Inquiry *inquiry, const Mixture *mixture,
                      const Query *queries, Answer **answers) {
    ALLOC(task, *answers, inquiry->cases.count);
    if (!inquiry->batch)
        return query_answer(task, mixture, queries, &inquiry->options, *answers);
    return query_answer_all(task, mixture, queries, inquiry->cases.count, &inquiry->options,
                            *answers);
}
