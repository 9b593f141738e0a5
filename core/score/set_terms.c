#include "core/score/set_terms.h"

#include <math.h>

#include "core/graph/edges.h"

enum {
    MEMO_BYTES = 32 << 20
};

static double *pair_term(const SetTerms *terms, Node x, Node y) {
    Edge pair = edge_pair((Edge){x, y});
    return &terms->pairs[pair.from * terms->variables + pair.to];
}

Status set_terms_init(Task *task, SetTerms *terms, const Counter *counter, const CellTable *cells) {
    const View *view = counter_view(counter);
    terms->variables = view->names.count;
    terms->slack = 1e-6 + 1e-13 * score_to_double(cell_table_get(cells, view->total));
    ALLOC_RAW(task, terms->pairs, terms->variables * terms->variables);
    for (Node node = 0; node < terms->variables; node++) {
        Cells states;
        Score term = 0;
        TRY(count_cells(task, counter, &node, 1, NULL, &states));
        for (size_t i = 0; i < states.count; i++)
            term += cell_table_get(cells, states.counts[i]);
        *pair_term(terms, node, node) = score_to_double(term);
    }
    memo_init(&terms->larger, task_cache_bytes(task, MEMO_BYTES));
    return STATUS_OK;
}

void set_terms_free(SetTerms *terms) {
    memo_free(&terms->larger);
}

void set_terms_note_pair(SetTerms *terms, Edge pair, const TestTerms *found) {
    *pair_term(terms, pair.from, pair.to) = score_to_double(found->joint);
}

/* The variables of one test, rising, and room for a subset of them. */
typedef struct {
    SetTerms *terms;
    NodeSet all;
    Node *subset;
} Scope;

static Status scope_open(Task *task, Scope *scope, Edge pair, const NodeSet *given) {
    RESERVE(task, &scope->all, given->count + 2);
    ALLOC_RAW(task, scope->subset, given->count + 2);
    for (size_t i = 0; i < given->count; i++)
        TRY(node_set_add(task, &scope->all, given->items[i]));
    TRY(node_set_add(task, &scope->all, pair.from));
    return node_set_add(task, &scope->all, pair.to);
}

/* Sets the subset to all but `a` and `b`, either of which may be NODE_NONE. */
static size_t scope_leave_out(const Scope *scope, Node a, Node b) {
    size_t count = 0;
    for (size_t i = 0; i < scope->all.count; i++) {
        scope->subset[count] = scope->all.items[i];
        count += scope->all.items[i] != a && scope->all.items[i] != b;
    }
    return count;
}

static Status keep_without(Task *task, const Scope *scope, Node a, Node b, Score score) {
    size_t count = scope_leave_out(scope, a, b);
    if (count <= 2)
        return STATUS_OK;
    double term = score_to_double(score);
    return memo_put(task, &scope->terms->larger,
                    (Bytes){(const char *)scope->subset, count * sizeof(Node)},
                    (Bytes){(const char *)&term, sizeof term});
}

Status set_terms_note(Task *task, SetTerms *terms, Edge pair, const NodeSet *given,
                      const TestTerms *found) {
    Scope scope = {terms};
    TRY(scope_open(task, &scope, pair, given));
    TRY(keep_without(task, &scope, NODE_NONE, NODE_NONE, found->joint));
    TRY(keep_without(task, &scope, pair.to, NODE_NONE, found->with_x));
    TRY(keep_without(task, &scope, pair.from, NODE_NONE, found->with_y));
    return keep_without(task, &scope, pair.from, pair.to, found->strata);
}

/* NaN if it is not known, which fmin and fmax then pass over. */
static Status term_without(Task *task, const Scope *scope, Node a, Node b, double *term) {
    size_t count = scope_leave_out(scope, a, b);
    const void *kept = pair_term(scope->terms, scope->subset[0], scope->subset[count - 1]);
    if (count > 2)
        TRY(memo_get(task, &scope->terms->larger,
                     (Bytes){(const char *)scope->subset, count * sizeof(Node)}, &kept));
    *term = kept ? *(const double *)kept : NAN;
    return STATUS_OK;
}

/* The entropy of x given the rest of the scope, less `absent`. */
static Status entropy_without(Task *task, const Scope *scope, Node x, Node absent,
                              double *entropy) {
    double joint, margin = NAN;
    TRY(term_without(task, scope, absent, NODE_NONE, &joint));
    if (!isnan(joint))
        TRY(term_without(task, scope, absent, x, &margin));
    *entropy = margin - joint;
    return STATUS_OK;
}

/* How far at least the entropy of x falls when y is given too. */
static Status least_fall(Task *task, const Scope *scope, Node x, Node y, double *fall) {
    double before, after = *pair_term(scope->terms, y, y) - *pair_term(scope->terms, x, y);
    TRY(entropy_without(task, scope, x, y, &before));
    for (size_t i = 0; i < scope->all.count && !isnan(before); i++) {
        Node absent = scope->all.items[i];
        double entropy;
        if (absent == x)
            continue;
        TRY(entropy_without(task, scope, x, absent == y ? NODE_NONE : absent, &entropy));
        after = fmin(after, entropy);
    }
    *fall = before - after;
    return STATUS_OK;
}

Status set_terms_bound(Task *task, SetTerms *terms, Edge pair, const NodeSet *given,
                       double *statistic) {
    Scope scope = {terms};
    double at_from, at_to;
    TRY(scope_open(task, &scope, pair, given));
    TRY(least_fall(task, &scope, pair.from, pair.to, &at_from));
    TRY(least_fall(task, &scope, pair.to, pair.from, &at_to));
    *statistic = fmax(0, 2 * fmax(at_from, at_to) - terms->slack);
    return STATUS_OK;
}
