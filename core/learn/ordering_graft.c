/* Joining the better parts of two DAGs. */
#include <string.h>

#include "core/learn/ordering.h"

static Node group_of(Node *groups, Node node) {
    while (groups[node] != node)
        node = groups[node] = groups[groups[node]];
    return node;
}

/* Joins the child to those of its parents in `a` that it lacks in `b` and that differ too. */
static void join_changed(Node *groups, Family *const *a, Family *const *b, Node child) {
    for (size_t i = 0; i < a[child]->parents.count; i++) {
        Node parent = a[child]->parents.items[i];
        if (a[parent] == b[parent] || family_has(b[child], parent))
            continue;
        Node group = group_of(groups, child);
        groups[group_of(groups, parent)] = group;
    }
}

Status ordering_graft(Task *task, Ordering *ordering, Family **stock, Score *score,
                      Family *const *donor) {
    uint32_t n = ordering->n;
    Node *groups;
    Score *gains;
    Family **trial;
    ALLOC(task, groups, n);
    ALLOC(task, gains, n);
    ALLOC(task, trial, n);
    for (Node node = 0; node < n; node++)
        groups[node] = node;
    for (Node node = 0; node < n; node++) {
        join_changed(groups, stock, donor, node);
        join_changed(groups, donor, stock, node);
    }
    for (Node node = 0; node < n; node++)
        gains[group_of(groups, node)] += donor[node]->score - stock[node]->score;
    for (Node group = 0; group < n; group++) {
        if (gains[group] <= 0)
            continue;
        for (Node node = 0; node < n; node++)
            trial[node] = group_of(groups, node) == group ? donor[node] : stock[node];
        if (ordering_adopt(ordering, trial)) {
            memcpy(stock, trial, n * sizeof *stock);
            *score = ordering->score;
        }
    }
    return STATUS_OK;
}
