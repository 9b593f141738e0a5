#include "core/score/terms.h"

enum {
    TERM_CACHE_BYTES = 96 << 20,
    EXTENSION_CACHE_BYTES = 32 << 20,
    NARROW_EXTENSION_CACHE_BYTES = 96 << 20, /* for all the narrow scorers together */
    /* Up to here a family's margins come from its table, and past it from the rows again. */
    MARGINS_UP_TO_CELLS = 1 << 12,
};

static Status require_complete(Task *task, const View *view) {
    for (Node node = 0; node < view->names.count; node++)
        if (view->variables[node].missing)
            return FAIL(task, INVALID,
                        "\"%s\" is missing in %zu rows, and a score needs complete rows.",
                        view->names.items[node], view->variables[node].missing);
    return STATUS_OK;
}

static size_t cache_bytes(const Task *task, size_t usual) {
    size_t share = task->memory_limit / 4;
    return task->memory_limit && share < usual ? share : usual;
}

/* All but what scorer_additions needs. Nothing is held outside the task's arena yet. */
static Status scorer_begin(Task *task, const View *view, ScoreSpec spec, Scorer **scorer) {
    TRY(require_complete(task, view));
    if (spec.rule->form)
        TRY(score_form(task, spec.rule, &(TermShape){.cells = 1, .ess = spec.ess}, &(TermForm){0}));
    Scorer *made;
    ALLOC(task, made, 1);
    *made = (Scorer){.own_forms.mutex = PTHREAD_MUTEX_INITIALIZER,
                     .forms = &made->own_forms,
                     .spec = spec,
                     .view = view};
    memo_init(&made->terms, cache_bytes(task, TERM_CACHE_BYTES));
    memo_init(&made->extensions, cache_bytes(task, EXTENSION_CACHE_BYTES));
    *scorer = made;
    TRY(counter_new(task, view, &made->counter));
    return spec.rule->form ? STATUS_OK : adaptive_new(task, made->counter, &made->adaptive);
}

Status scorer_new(Task *task, const View *view, ScoreSpec spec, Scorer **scorer) {
    *scorer = NULL;
    Scorer *made;
    TRY(scorer_begin(task, view, spec, &made));
    TRY(extender_init(task, &made->extender, made->counter));
    TRY(stretches_new(task, &made->extender, &made->stretches));
    *scorer = made;
    return STATUS_OK;
}

Status scorer_narrow(Task *task, Scorer *whole, const NodeSet *nodes, size_t peers,
                     Scorer **narrow) {
    Scorer *made;
    ALLOC(task, made, 1);
    *made = (Scorer){.forms = whole->forms, .spec = whole->spec};
    memo_init(&made->terms, cache_bytes(task, TERM_CACHE_BYTES) / peers);
    memo_init(&made->extensions, cache_bytes(task, NARROW_EXTENSION_CACHE_BYTES) / peers);
    TRY(counter_narrow(task, whole->counter, nodes, &made->counter));
    made->view = counter_view(made->counter);
    if (whole->adaptive)
        TRY(adaptive_narrow(task, whole->adaptive, nodes, &made->adaptive));
    TRY(extender_init(task, &made->extender, made->counter));
    *narrow = made;
    return STATUS_OK;
}

void scorer_free(Scorer *scorer) {
    if (!scorer)
        return;
    memo_free(&scorer->terms);
    memo_free(&scorer->extensions);
    arena_free(&scorer->own_forms.arena);
}

const Counter *scorer_counter(const Scorer *scorer) {
    return scorer->counter;
}

bool scorer_uses_threads(const Scorer *scorer) {
    return scorer->stretches.count > 0;
}

ScoreSpec scorer_spec(const Scorer *scorer) {
    return scorer->spec;
}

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
    TRY(memo_get(task, &scorer->terms, key, &kept));
    if (kept) {
        memcpy(term, kept, sizeof *term);
        return STATUS_OK;
    }
    const uint64_t *counts;
    size_t count;
    TRY(count_subset(task, scorer, table, subset, &counts, &count));
    TRY(term_of_counts(task, scorer, subset, counts, count, term));
    return memo_put(task, &scorer->terms, key, (Bytes){(const char *)term, sizeof *term});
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

Status scorer_family(Task *task, Scorer *scorer, Node child, const NodeSet *parents, Score *score) {
    if (scorer->adaptive)
        return adaptive_family(task, scorer, child, parents, score);
    ArenaMark mark = arena_mark(task->arena);
    Family family;
    TRY(family_of(task, scorer, child, parents, &family));
    TRY(score_within(task, scorer, &(LazyTable){&family.joint}, &family, score));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status scorer_removals(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                       Score *scores) {
    if (scorer->adaptive)
        return adaptive_removals(task, scorer, child, parents, scores);
    ArenaMark mark = arena_mark(task->arena);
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
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status scorer_additions(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                        Score *scores) {
    if (scorer->adaptive)
        return adaptive_additions(task, scorer, child, parents, scores);
    ArenaMark mark = arena_mark(task->arena);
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
    arena_rewind(task->arena, mark);
    return task_poll(task);
}

Status scorer_dag(Task *task, Scorer *scorer, const Graph *dag, Score *score) {
    *score = 0;
    for (Node child = 0; child < dag->names.count; child++) {
        Score family;
        TRY(scorer_family(task, scorer, child, &dag->parents[child], &family));
        *score += family;
        if (*score < SCORE_NONE / 2)
            return FAIL(task, LIMIT,
                        "The graph's score is below the limit of %.3g. Give its "
                        "variables fewer parents.",
                        score_to_double(SCORE_NONE / 2));
    }
    return STATUS_OK;
}

Status score_dag(Task *task, const View *view, ScoreSpec spec, const Graph *dag, Score *score) {
    ArenaMark mark = arena_mark(task->arena);
    Scorer *scorer;
    TRY(scorer_begin(task, view, spec, &scorer));
    Status status = scorer_dag(task, scorer, dag, score);
    scorer_free(scorer);
    arena_rewind(task->arena, mark);
    return status;
}
