/* The method of every score that is a difference of two terms. */
#include "core/score/terms.h"

enum {
    /* Up to here a family's margins come from its table, and past it from the rows again. */
    MARGINS_UP_TO_CELLS = 1 << 12,
};

/* A family's score is the term of `joint` less the term of `margin`. */
typedef struct {
    TermSet joint, margin;
    size_t child_position; /* in `joint` */
} Family;

static Status family_of(Task *task, const Scorer *scorer, Node child, const NodeSet *parents,
                        Family *family) {
    const Variable *variable = &scorer->view->variables[child];
    Node observed = variable->intervened ? child : NODE_NONE;
    uint32_t count = (uint32_t)parents->count;
    Node *nodes;
    ALLOC_RAW(task, nodes, count + 1);
    size_t position = 0;
    for (size_t i = 0; i < count; i++) {
        nodes[i + (parents->items[i] > child)] = parents->items[i];
        position += parents->items[i] < child;
    }
    nodes[position] = child;
    uint32_t child_states = scorer->spec.rule->equivalent ? 0 : variable->state_count;
    *family = (Family){
        {nodes, count + 1, observed}, {parents->items, count, observed, child_states}, position};
    return STATUS_OK;
}

/* A set's table, counted when a subset's term first needs it. */
typedef struct {
    const TermSet *set;
    uint64_t *counts;
} LazyTable;

/* From counts[before][states][after] to counts[before][after]. */
static Status sum_out(Task *task, size_t before, size_t states, size_t after,
                      const uint64_t **counts) {
    uint64_t *sums;
    ALLOC(task, sums, before * after);
    for (size_t b = 0; b < before; b++)
        for (size_t state = 0; state < states; state++)
            for (size_t a = 0; a < after; a++)
                sums[b * after + a] += (*counts)[(b * states + state) * after + a];
    *counts = sums;
    return STATUS_OK;
}

static Status count_subset(Task *task, const Scorer *scorer, LazyTable *table,
                           const TermSet *subset, const uint64_t **counts, size_t *count) {
    const TermSet *set = table->set;
    RowFilter filter = term_set_filter(set);
    double size = table_size(scorer->view, set->nodes, set->count);
    if (size == 0 || size > MARGINS_UP_TO_CELLS) {
        Cells cells;
        TRY(count_cells(task, scorer->counter, subset->nodes, subset->count, &filter, &cells));
        *counts = cells.counts;
        *count = cells.count;
        return STATUS_OK;
    }
    if (!table->counts && scorer->stretches.count)
        TRY(stretches_count(task, &scorer->stretches, set->nodes, set->count, &filter,
                            &table->counts));
    if (!table->counts)
        TRY(count_table(task, scorer->counter, set->nodes, set->count, &filter, &table->counts));
    *counts = table->counts;
    *count = 1;
    for (size_t i = 0, kept = 0, after = (size_t)size; i < set->count; i++) {
        size_t states = scorer->view->variables[set->nodes[i]].state_count;
        after /= states;
        if (kept < subset->count && subset->nodes[kept] == set->nodes[i]) {
            kept++;
            *count *= states;
        } else {
            TRY(sum_out(task, *count, states, after, counts));
        }
    }
    return STATUS_OK;
}

static Status subset_term(Task *task, Scorer *scorer, LazyTable *table, const TermSet *subset,
                          Score *term) {
    Bytes key;
    const void *kept;
    TRY(term_set_key(task, subset, KEY_TERM, &key));
    TRY(memo_get(task, &scorer->results, key, &kept));
    if (kept) {
        memcpy(term, kept, sizeof *term);
        return STATUS_OK;
    }
    const uint64_t *counts;
    size_t count;
    TRY(count_subset(task, scorer, table, subset, &counts, &count));
    TRY(term_of_counts(task, scorer, subset, counts, count, term));
    return memo_put(task, &scorer->results, key, (Bytes){(const char *)term, sizeof *term});
}

static Status score_within(Task *task, Scorer *scorer, LazyTable *table, const Family *family,
                           Score *score) {
    Score joint;
    Score margin;
    TRY(subset_term(task, scorer, table, &family->joint, &joint));
    TRY(subset_term(task, scorer, table, &family->margin, &margin));
    *score = joint - margin;
    return task_poll(task);
}

static Status terms_family(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                           Score *score) {
    Family family;
    TRY(family_of(task, scorer, child, parents, &family));
    return score_within(task, scorer, &(LazyTable){&family.joint}, &family, score);
}

static Status terms_removals(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                             Score *scores) {
    Family family;
    TRY(family_of(task, scorer, child, parents, &family));
    LazyTable table = {&family.joint};
    for (size_t i = 0; i < parents->count; i++) {
        Family smaller;
        TRY(term_set_without(task, &family.joint, i + (i >= family.child_position),
                             &smaller.joint));
        TRY(term_set_without(task, &family.margin, i, &smaller.margin));
        TRY(score_within(task, scorer, &table, &smaller, &scores[i]));
    }
    return STATUS_OK;
}

static Status terms_additions(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                              Score *scores) {
    Family family;
    const Score *margins;
    const Score *joints;
    TRY(family_of(task, scorer, child, parents, &family));
    TRY(terms_extended(task, scorer, &family.margin, NODE_NONE, &margins));
    TRY(terms_extended(task, scorer, &family.joint, child, &joints));
    uint32_t count = scorer->view->names.count;
    for (Node x = 0; x < count; x++)
        scores[x] = joints[x] - margins[x];
    scores[child] = joints[count] - margins[count];
    return STATUS_OK;
}

const ScoreMethod score_by_terms = {terms_family, terms_additions, terms_removals,
                                    .prepare = term_forms_prepare, .release = term_forms_release};
