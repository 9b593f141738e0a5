/* The collection of tallies, and what can be read from one. tally_update.c does the counting. */
#include "core/decide/tally.h"

#include "core/count/counter.h"

enum {
    DENSE_CELLS = 2048 /* a larger table keeps only the cells that occur */
};

#define LARGEST_TABLE 0x1p28

static Status tallies_start(Task *home, Tallies *tallies) {
    TRY(tallies->source.read(home, tallies->source.context, NULL, 0, 0, &tallies->shape));
    ALLOC(home, tallies->gapped, tallies->shape.names.count);
    ALLOC(home, tallies->set, tallies->shape.names.count);
    return STATUS_OK;
}

Status tallies_init(Task *task, Tallies *tallies, RowSource source) {
    *tallies = (Tallies){.source = source};
    Task home = task_using(task, &tallies->arena);
    return tallies_start(&home, tallies);
}

void tallies_free(Tallies *tallies) {
    arena_free(&tallies->arena);
    *tallies = (Tallies){0};
}

static Status tally_new(Task *home, const View *shape, const TallyKey *key, Tally **made) {
    Tally *tally;
    ALLOC(home, tally, 1);
    TRY(node_set_copy(home, &key->nodes, &tally->key.nodes));
    TRY(node_set_copy(home, &key->complete, &tally->key.complete));
    tally->key.observed = key->observed;
    tally->size = table_size(shape, key->nodes.items, key->nodes.count);
    tally->sparse = tally->size > DENSE_CELLS;
    if (!tally->sparse) {
        tally->counts.count = tally->counts.capacity = (size_t)tally->size;
        ALLOC(home, tally->counts.items, tally->counts.count);
    }
    *made = tally;
    return STATUS_OK;
}

static Status key_bytes(Task *task, const TallyKey *key, Bytes *bytes) {
    Node *words;
    size_t count = 0;
    ALLOC_RAW(task, words, key->nodes.count + key->complete.count + 2);
    words[count++] = key->observed;
    words[count++] = (Node)key->nodes.count;
    for (size_t i = 0; i < key->nodes.count; i++)
        words[count++] = key->nodes.items[i];
    for (size_t i = 0; i < key->complete.count; i++)
        words[count++] = key->complete.items[i];
    *bytes = (Bytes){(const char *)words, count * sizeof *words};
    return STATUS_OK;
}

Status tallies_find(Task *task, Tallies *tallies, const TallyKey *key, Tally **tally) {
    ArenaMark mark = arena_mark(task->arena);
    Bytes bytes;
    TRY(key_bytes(task, key, &bytes));
    uint32_t number = interner_find(&tallies->keys, bytes);
    if (number == INTERNER_ABSENT) {
        Task home = task_using(task, &tallies->arena);
        TRY(task_afford(task, (double)tallies->arena.bytes, "the count tables"));
        RESERVE(&home, &tallies->all, 1);
        TRY(tally_new(&home, &tallies->shape, key, &tallies->all.items[tallies->all.count]));
        TRY(interner_add(&home, &tallies->keys, bytes, &number));
        tallies->all.count++;
    }
    arena_rewind(task->arena, mark);
    *tally = tallies->all.items[number];
    return STATUS_OK;
}

static bool sum_is_for(const RunningSum *sum, double prior) {
    return sum->valid && sum->prior == prior;
}

static Score running_sum(Tally *tally, double prior) {
    for (size_t i = 0; i < COUNT_OF(tally->sums); i++)
        if (sum_is_for(&tally->sums[i], prior))
            return tally->sums[i].sum;
    Score sum = 0;
    for (size_t cell = 0; cell < tally->counts.count; cell++)
        if (tally->counts.items[cell])
            sum += cell_score(prior, tally->counts.items[cell]);
    tally->sums[1] = tally->sums[0];
    tally->sums[0] = (RunningSum){true, prior, sum};
    return sum;
}

Status tally_term(Task *task, Tally *tally, ScoreSpec spec, Score *term) {
    *term = 0;
    if (!tally->total)
        return STATUS_OK;
    TermShape shape = {.cells = tally->size,
                       .members = (uint32_t)tally->key.nodes.count,
                       .rows = tally->total,
                       .ess = spec.ess};
    TermForm form;
    TRY(score_form(task, spec.rule, &shape, &form));
    *term = running_sum(tally, form.prior) - score_from_double(form.penalty);
    return STATUS_OK;
}

/* Each variable's step in the table where `fastest` has been moved to the end. */
static void moved_strides(const View *shape, const NodeSet *nodes, Node fastest, size_t *strides) {
    size_t stride = shape->variables[fastest].state_count;
    for (size_t i = nodes->count; i-- > 0;) {
        strides[i] = nodes->items[i] == fastest ? 1 : stride;
        if (nodes->items[i] != fastest)
            stride *= shape->variables[nodes->items[i]].state_count;
    }
}

static size_t moved_cell(const View *shape, const Tally *tally, const size_t *strides,
                         size_t cell) {
    const NodeSet *nodes = &tally->key.nodes;
    size_t moved = 0, rest = cell;
    for (size_t i = nodes->count; i-- > 0;) {
        uint32_t states = shape->variables[nodes->items[i]].state_count;
        size_t state =
            tally->sparse ? (uint8_t)tally->cells.keys.items[cell].data[i] : rest % states;
        moved += state * strides[i];
        rest /= states;
    }
    return moved;
}

Status tally_table(Task *task, const Tallies *tallies, const Tally *tally, Node fastest,
                   uint64_t **table) {
    if (tally->size > LARGEST_TABLE)
        return FAIL(task, LIMIT,
                    "The table of \"%s\" would have %.3g cells, and the limit is %.0f. Give it "
                    "fewer parents.",
                    tallies->shape.names.items[fastest], tally->size, LARGEST_TABLE);
    TRY(task_afford(task, tally->size * sizeof **table, "a table of counts"));
    size_t *strides;
    ALLOC(task, *table, (size_t)tally->size);
    ALLOC_RAW(task, strides, tally->key.nodes.count);
    moved_strides(&tallies->shape, &tally->key.nodes, fastest, strides);
    for (size_t cell = 0; cell < tally->counts.count; cell++)
        (*table)[moved_cell(&tallies->shape, tally, strides, cell)] = tally->counts.items[cell];
    return STATUS_OK;
}

static Status family_tally(Task *task, Tallies *tallies, const FamilyCounts *family,
                           Tally **tally) {
    NodeSet nodes;
    TRY(node_set_copy(task, &family->parents, &nodes));
    TRY(node_set_add(task, &nodes, family->child));
    TallyKey key = tally_key_in_family(tallies, nodes, family->child);
    return tallies_find(task, tallies, &key, tally);
}

Status tallies_families(Task *task, Tallies *tallies, FamilyCounts *families, size_t count) {
    Tally **wanted;
    ALLOC_RAW(task, wanted, count);
    for (size_t i = 0; i < count; i++)
        TRY(family_tally(task, tallies, &families[i], &wanted[i]));
    TRY(tallies_update(task, tallies, wanted, count));
    for (size_t i = 0; i < count; i++)
        TRY(tally_table(task, tallies, wanted[i], families[i].child, &families[i].counts));
    return STATUS_OK;
}
