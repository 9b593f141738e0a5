#include "core/score/terms.h"

#include "core/base/interner.h"

enum {
    MOST_CELL_TABLES = 512, /* of 64 KiB each. Priors past so many are rare ones, and go without */
    FORM_CACHE_BYTES = 4 << 20,
};

typedef struct {
    Memo forms;            /* by shape */
    pthread_mutex_t mutex; /* for the rest */
    Arena arena;
    Interner priors;
    LIST(CellTable) tables; /* by prior */
} FormCache;

Status term_forms_prepare(Task *task, Scorer *scorer) {
    TermShape least = {.cells = 1, .ess = scorer->spec.ess};
    TRY(score_form(task, scorer->spec.rule, &least, &(TermForm){0}));
    FormCache *cache;
    ALLOC_RAW(task, cache, 1);
    *cache = (FormCache){.mutex = PTHREAD_MUTEX_INITIALIZER};
    memo_init(&cache->forms, FORM_CACHE_BYTES);
    scorer->state = cache;
    return STATUS_OK;
}

void term_forms_release(void *state) {
    FormCache *cache = state;
    memo_free(&cache->forms);
    arena_free(&cache->arena);
}

Status term_set_key(Task *task, const TermSet *set, uint32_t tag, Bytes *key) {
    uint32_t *words;
    ALLOC_RAW(task, words, set->count + 3);
    words[0] = tag;
    words[1] = set->observed;
    words[2] = set->child_states;
    for (uint32_t i = 0; i < set->count; i++)
        words[3 + i] = set->nodes[i];
    *key = (Bytes){(const char *)words, (set->count + 3) * sizeof *words};
    return STATUS_OK;
}

RowFilter term_set_filter(const TermSet *set) {
    return (RowFilter){.observed = {(Node *)&set->observed, set->observed != NODE_NONE}};
}

Status term_set_without(Task *task, const TermSet *set, size_t position, TermSet *smaller) {
    Node *nodes;
    ALLOC_RAW(task, nodes, set->count - 1);
    for (size_t i = 0; i + 1 < set->count; i++)
        nodes[i] = set->nodes[i + (i >= position)];
    *smaller = (TermSet){nodes, set->count - 1, set->observed, set->child_states};
    return STATUS_OK;
}

static Status find_table(Task *task, FormCache *cache, double prior, uint64_t total,
                         CellTable *table) {
    Bytes key = {(const char *)&prior, sizeof prior};
    uint32_t number = interner_find(&cache->priors, key);
    *table = number == INTERNER_ABSENT ? (CellTable){prior} : cache->tables.items[number];
    if (number != INTERNER_ABSENT || cache->tables.count == MOST_CELL_TABLES)
        return STATUS_OK;
    TRY(cell_table_init(task, table, prior, total));
    RESERVE(task, &cache->tables, 1);
    TRY(interner_add(task, &cache->priors, key, &number));
    cache->tables.items[cache->tables.count++] = *table;
    return STATUS_OK;
}

static Status make_form(Task *task, Scorer *scorer, const TermShape *shape, Form *form) {
    FormCache *cache = scorer->state;
    Task keeper = task_using(task, &cache->arena);
    TermForm stated;
    TRY(score_form(task, scorer->spec.rule, shape, &stated));
    form->penalty = score_from_double(stated.penalty);
    pthread_mutex_lock(&cache->mutex);
    Status status = find_table(&keeper, cache, stated.prior, scorer->view->total, &form->cells);
    pthread_mutex_unlock(&cache->mutex);
    return status;
}

/* Past 2^53 a product depends on the order of its factors, so the extra one takes its place by
 * size, as do all. */
static double count_all_cells(const View *view, const TermSet *set, uint32_t extra_states) {
    double cells = table_size(view, set->nodes, set->count) * (extra_states ? extra_states : 1);
    if (cells < 0x1p53)
        return cells;
    uint32_t variables_with[VIEW_MAX_STATES + 1] = {0};
    variables_with[extra_states]++;
    for (uint32_t i = 0; i < set->count; i++)
        variables_with[view->variables[set->nodes[i]].state_count]++;
    cells = 1;
    for (uint32_t states = 2; states <= VIEW_MAX_STATES; states++)
        for (uint32_t i = 0; i < variables_with[states]; i++)
            cells *= states;
    return cells;
}

Status term_form(Task *task, Scorer *scorer, const TermSet *set, uint64_t rows,
                 uint32_t extra_states, Form *form) {
    TermShape shape = {count_all_cells(scorer->view, set, extra_states),
                       set->count + (extra_states > 0), set->child_states, rows, scorer->spec.ess};
    _Static_assert(sizeof shape == 32, "a shape is its own key, so it must have no padding");
    Memo *forms = &((FormCache *)scorer->state)->forms;
    Bytes key = {(const char *)&shape, sizeof shape};
    const void *kept;
    ArenaMark mark = arena_mark(task->arena);
    TRY(memo_get(task, forms, key, &kept));
    if (kept) {
        memcpy(form, kept, sizeof *form);
        arena_rewind(task->arena, mark);
        return STATUS_OK;
    }
    TRY(make_form(task, scorer, &shape, form));
    return memo_put(task, forms, key, (Bytes){(const char *)form, sizeof *form});
}

Status term_of_counts(Task *task, Scorer *scorer, const TermSet *set, const uint64_t *counts,
                      size_t count, Score *term) {
    uint64_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += counts[i];
    Form form;
    TRY(term_form(task, scorer, set, rows, 0, &form));
    Score sum = -form.penalty;
    for (size_t i = 0; i < count; i++)
        sum += cell_table_get(&form.cells, counts[i]);
    *term = sum;
    return STATUS_OK;
}
