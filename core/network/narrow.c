#include "core/network/narrow.h"

#include <string.h>

#include "core/network/part.h"

/* Sweeps alternate between parents first and children first, so a few reach nearly everything. */
enum {
    MOST_SWEEPS = 8
};

typedef struct {
    const Network *network;
    Part part;
    bool **possible, **supported; /* by variable and state */
    uint32_t *counts;             /* by variable: of its possible states */
    size_t *narrowed_at, *revised_at, clock;
} Domains;

/* Marks the states that a cell above 0 supports, for the family's members from `i` on. */
static bool mark_support(const Domains *domains, Node v, size_t i, size_t cell) {
    Node member = family_member(domains->network, v, i);
    uint32_t states = network_states(domains->network, member);
    const double *cells = domains->network->tables[v]->probabilities;
    bool any = false;
    for (uint32_t state = 0; state < states; state++) {
        size_t next = cell * states + state;
        if (domains->possible[member][state] &&
            (member == v ? cells[next] > 0 : mark_support(domains, v, i + 1, next)))
            any = domains->supported[member][state] = true;
    }
    return any;
}

/* Whether the table supports anything. */
static bool revise(Domains *domains, Node v) {
    const Network *network = domains->network;
    bool stale = !domains->revised_at[v];
    for (size_t i = 0; i < family_size(network, v); i++)
        stale |= domains->narrowed_at[family_member(network, v, i)] > domains->revised_at[v];
    if (!stale)
        return true;
    domains->revised_at[v] = ++domains->clock;
    bool any = mark_support(domains, v, 0, 0);
    for (size_t i = 0; i < family_size(network, v); i++) {
        Node member = family_member(network, v, i);
        uint32_t count = 0;
        for (uint32_t state = 0; state < network_states(network, member); state++) {
            count += domains->possible[member][state] = domains->supported[member][state];
            domains->supported[member][state] = false;
        }
        if (count < domains->counts[member])
            domains->narrowed_at[member] = domains->clock;
        domains->counts[member] = count;
    }
    return any;
}

static Status domains_init(Task *task, Domains *domains, Evidence evidence) {
    uint32_t count = domains->network->names.count;
    ALLOC(task, domains->possible, count);
    ALLOC(task, domains->supported, count);
    ALLOC(task, domains->counts, count);
    ALLOC(task, domains->narrowed_at, count);
    ALLOC(task, domains->revised_at, count);
    for (Node v = 0; v < count; v++) {
        uint32_t states = network_states(domains->network, v);
        ALLOC(task, domains->possible[v], 2 * (size_t)states);
        domains->supported[v] = domains->possible[v] + states;
        for (uint32_t state = 0; state < states; state++)
            domains->counts[v] += domains->possible[v][state] =
                evidence.states[v] == VIEW_MISSING || evidence.states[v] == state;
    }
    return STATUS_OK;
}

static Status domains_narrow(Task *task, Domains *domains, bool *impossible) {
    const NodeList *tables = &domains->part.tables;
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        TRY(task_poll(task));
        for (size_t i = 0; i < tables->count && !*impossible; i++)
            *impossible = !revise(domains, tables->items[sweep % 2 ? tables->count - 1 - i : i]);
    }
    return STATUS_OK;
}

/* A variable with one state left keeps them all and becomes known. If no finding lies below it, its
 * table gives that state 1 in every row that can occur, so it counts as set. */
static Status narrow_variables(Task *task, Narrowed *narrowed, const Domains *domains,
                               Evidence evidence) {
    const Network *network = domains->network;
    Part observed;
    Variable *variables;
    uint8_t *states;
    bool *forced, *above_finding;
    TRY(part_find(task, network, evidence, NULL, &observed));
    ALLOC(task, narrowed->kept, network->names.count);
    ALLOC(task, variables, network->names.count);
    ALLOC(task, forced, network->names.count);
    ALLOC(task, above_finding, network->names.count);
    TRY(states_unknown(task, network, &states));
    for (size_t i = 0; i < observed.tables.count; i++)
        above_finding[observed.tables.items[i]] = true;
    for (Node v = 0; v < network->names.count; v++) {
        variables[v].state_count = network_states(network, v);
        if (domains->counts[v] == 1) {
            for (states[v] = 0; !domains->possible[v][states[v]];)
                states[v]++;
            forced[v] = !above_finding[v];
        } else if (domains->counts[v] < variables[v].state_count) {
            variables[v].state_count = domains->counts[v];
            narrowed->kept[v] = domains->possible[v];
        }
    }
    narrowed->network.variables = variables;
    narrowed->evidence = (Evidence){states, forced};
    return STATUS_OK;
}

static double *copy_kept(const Narrowed *narrowed, const Network *network, Node v, size_t i,
                         size_t cell, double *out) {
    Node member = family_member(network, v, i);
    for (uint32_t state = 0; state < network_states(network, member); state++) {
        size_t next = cell * network_states(network, member) + state;
        if (narrowed->kept[member] && !narrowed->kept[member][state])
            continue;
        if (member == v)
            *out++ = network->tables[v]->probabilities[next];
        else
            out = copy_kept(narrowed, network, v, i + 1, next, out);
    }
    return out;
}

static Status narrow_table(Task *task, Narrowed *narrowed, const Network *network, Node v) {
    bool changes = false;
    for (size_t i = 0; i < family_size(network, v); i++)
        changes |= narrowed->kept[family_member(network, v, i)] != NULL;
    Conditional **table = &narrowed->network.tables[v];
    *table = network->tables[v];
    if (!changes)
        return STATUS_OK;
    TRY(conditional_new(task, &narrowed->network, v, &(*table)->parents, &(size_t){0}, table));
    copy_kept(narrowed, network, v, 0, 0, (*table)->probabilities);
    return STATUS_OK;
}

Status narrowed_init(Task *task, Narrowed *narrowed, const Network *network, Evidence evidence,
                     const Targets *targets) {
    Domains domains = {network};
    *narrowed = (Narrowed){.network = *network};
    TRY(part_find(task, network, evidence, &targets->nodes, &domains.part));
    TRY(domains_init(task, &domains, evidence));
    TRY(domains_narrow(task, &domains, &narrowed->impossible));
    if (narrowed->impossible)
        return STATUS_OK;
    TRY(narrow_variables(task, narrowed, &domains, evidence));
    ALLOC(task, narrowed->network.tables, network->names.count);
    for (size_t i = 0; i < domains.part.tables.count; i++)
        TRY(narrow_table(task, narrowed, network, domains.part.tables.items[i]));
    return targets_init(task, &narrowed->targets, &narrowed->network, targets->nodes);
}

void narrowed_widen(const Narrowed *narrowed, const Estimate *narrow, const Targets *targets,
                    Estimate *estimate) {
    const double *next = narrow->probabilities;
    estimate->log_evidence = narrow->log_evidence;
    for (size_t i = 0; i < targets->nodes.count; i++) {
        const bool *kept = narrowed->kept[targets->nodes.items[i]];
        for (size_t cell = targets->starts[i]; cell < targets->starts[i + 1]; cell++)
            estimate->probabilities[cell] = !kept || kept[cell - targets->starts[i]] ? *next++ : 0;
    }
}
