/* The part of a network that a question needs. A variable with no observed or wanted descendant
 * sums to 1, and an intervention cuts a variable off from its parents, so both kinds are dropped.
 */
#pragma once

#include "core/network/network.h"

typedef LIST(Node) NodeList;

typedef struct {
    NodeList tables;  /* the variables whose tables are multiplied */
    NodeList unknown; /* the variables that are summed over */
} Part;

/* A variable of one state is as good as known. */
static inline bool network_is_unknown(const Network *network, Evidence evidence, Node v) {
    return evidence.states[v] == VIEW_MISSING && network_states(network, v) > 1;
}

static inline bool network_uses_table(const Network *network, Evidence evidence, Node v) {
    return !evidence_forces(evidence, v) && network_states(network, v) > 1;
}

/* The ancestors of what is observed or `wanted` (NULL: nothing), parents first. O(n + e). */
Status part_find(Task *task, const Network *network, Evidence evidence, const NodeSet *wanted,
                 Part *part);

/* Sets bears[v] for each finding that a target's distribution can depend on. Given those, the other
 * findings are d-separated from every target. O(n + e). */
Status part_mark_bearing(Task *task, const Network *network, Evidence evidence,
                         const NodeSet *targets, bool *bears);
