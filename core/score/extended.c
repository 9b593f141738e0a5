/* The terms of all the sets that are one variable larger than a given one. */
#include "core/score/extension_cache.h"

enum {
    /* A set with more counts than this is done a slice of its cells at a time, and not kept. */
    SLICE_COUNTS = 1 << 17,
    TILE_CELLS = 4,
};

/* The sums in the making. */
typedef struct {
    const Extender *extender;
    uint32_t count;
    const Form **forms; /* by variable; NULL for the set's own */
    Score *terms;
} Sums;

/* Cells that wait to be scored together. */
typedef struct {
    const uint64_t *counts[TILE_CELLS];
    uint64_t totals[TILE_CELLS];
    unsigned size;
} Tile;

/* The cell's score plus one, for a count that is known to be in the table. */
static inline int64_t look_up(const CellTable *table, _Atomic int64_t *known, uint64_t n) {
    int64_t entry = atomic_load_explicit(&known[n], memory_order_relaxed);
    return __builtin_expect(entry != 0, 1) ? entry : (int64_t)cell_table_fill(table, n) + 1;
}

/* The hot loop of scoring. Small cells need no bounds check, and their sum fits in 64 bits. */
static inline __attribute__((always_inline)) void add_small_cells(const Sums *sums, Tile tile,
                                                                  unsigned size) {
    const Variable *variables = sums->extender->counter->view->variables;
    for (Node x = 0; x < sums->count; x++) {
        if (!sums->forms[x])
            continue;
        const CellTable *table = &sums->forms[x]->cells;
        _Atomic int64_t *known = table->known;
        size_t slot = sums->extender->first_slots[x];
        size_t end = slot + variables[x].state_count - 1;
        int64_t sum = -(int64_t)(size * variables[x].state_count);
        uint64_t rests[TILE_CELLS];
        UNROLL for (unsigned i = 0; i < size; i++) rests[i] = tile.totals[i];
        for (; slot < end; slot++)
            UNROLL for (unsigned i = 0; i < size; i++) {
                rests[i] -= tile.counts[i][slot];
                sum += look_up(table, known, tile.counts[i][slot]);
            }
        UNROLL for (unsigned i = 0; i < size; i++) sum += look_up(table, known, rests[i]);
        sums->terms[x] += sum;
    }
}

static void add_large_cell(const Sums *sums, const uint64_t *counts, uint64_t total) {
    const Variable *variables = sums->extender->counter->view->variables;
    for (Node x = 0; x < sums->count; x++) {
        if (!sums->forms[x])
            continue;
        const uint64_t *own = counts + sums->extender->first_slots[x];
        uint64_t rest = total;
        Score sum = 0;
        for (uint32_t state = 0; state + 1 < variables[x].state_count; state++) {
            rest -= own[state];
            sum += cell_table_get(&sums->forms[x]->cells, own[state]);
        }
        sums->terms[x] += sum + cell_table_get(&sums->forms[x]->cells, rest);
    }
}

/* A cell of one row stays one row, whatever variable splits it. */
static void add_single_rows(const Sums *sums, size_t singles) {
    for (Node x = 0; singles && x < sums->count; x++)
        if (sums->forms[x])
            sums->terms[x] += (Score)singles * cell_table_get(&sums->forms[x]->cells, 1);
}

static uint64_t smallest_table(const Sums *sums) {
    uint64_t size = UINT64_MAX;
    for (Node x = 0; x < sums->count; x++)
        if (sums->forms[x] && sums->forms[x]->cells.size < size)
            size = sums->forms[x]->cells.size;
    return size;
}

static void add_cells(const Sums *sums, const Part *parts, size_t count, const uint64_t *counts) {
    uint64_t small = smallest_table(sums);
    size_t singles = 0;
    Tile tile = {0};
    for (size_t i = 0; i < count; i++, counts += sums->extender->width) {
        if (parts[i].count == 1) {
            singles++;
        } else if (parts[i].count >= small) {
            add_large_cell(sums, counts, parts[i].count);
        } else {
            tile.counts[tile.size] = counts;
            tile.totals[tile.size++] = parts[i].count;
        }
        if (tile.size == TILE_CELLS) {
            add_small_cells(sums, tile, TILE_CELLS);
            tile.size = 0;
        }
    }
    if (tile.size == 3)
        add_small_cells(sums, tile, 3);
    else if (tile.size == 2)
        add_small_cells(sums, tile, 2);
    else if (tile.size == 1)
        add_small_cells(sums, tile, 1);
    add_single_rows(sums, singles);
}

/* Finds each variable's form, once for each number of states, and starts from its penalty. */
static Status sums_init(Task *task, Scorer *scorer, const TermSet *set, uint64_t rows, Sums *sums) {
    uint32_t count = scorer->view->names.count;
    *sums = (Sums){&scorer->extender, count};
    ALLOC(task, sums->forms, count);
    ALLOC(task, sums->terms, count + 1);
    Form *by_states[VIEW_MAX_STATES + 1] = {0};
    for (Node x = 0, member = 0; x < count; x++) {
        uint32_t states = scorer->view->variables[x].state_count;
        if (member < set->count && set->nodes[member] == x) {
            member++;
            continue;
        }
        if (!by_states[states]) {
            ALLOC_RAW(task, by_states[states], 1);
            TRY(term_form(task, scorer, set, rows, states ? states : 1, by_states[states]));
        }
        sums->forms[x] = by_states[states];
        sums->terms[x] = -by_states[states]->penalty;
    }
    return STATUS_OK;
}

/* The base's variables in its own order, then the set's others. */
static void order_after(const TermSet *set, const Extension *base, Node *order) {
    uint32_t placed = 0;
    for (; placed < base->depth; placed++)
        order[placed] = base->order[placed];
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t at = 0;
        while (at < base->depth && order[at] != set->nodes[i])
            at++;
        if (at == base->depth)
            order[placed++] = set->nodes[i];
    }
}

static Status add_whole(Task *task, Scorer *scorer, const TermSet *set, const Node *order,
                        const Partition *partition, const Extension *base, const Sums *sums) {
    const Extender *extender = &scorer->extender;
    uint64_t *counts;
    ALLOC_RAW(task, counts, partition->count * extender->width);
    TRY(base->counts
            ? extend_refinement(task, extender, partition, base->depth, base->counts, counts)
            : extend_parts(task, extender, partition->parts, partition->count, counts));
    add_cells(sums, partition->parts, partition->count, counts);
    if (base->counts && base->depth == set->count)
        return STATUS_OK;
    return extension_keep(task, scorer, set,
                          &(Extension){order, set->count, partition->count, counts});
}

static Status add_in_slices(Task *task, Partition *partition, const Sums *sums) {
    size_t count = 0;
    for (size_t i = 0; i < partition->count; i++)
        if (partition->parts[i].count > 1)
            partition->parts[count++] = partition->parts[i];
    add_single_rows(sums, partition->count - count);
    size_t slice = SLICE_COUNTS / sums->extender->width + 1;
    uint64_t *counts;
    ALLOC_RAW(task, counts, slice * sums->extender->width);
    for (size_t first = 0; first < count; first += slice) {
        size_t cells = smaller(count - first, slice);
        TRY(extend_parts(task, sums->extender, partition->parts + first, cells, counts));
        add_cells(sums, partition->parts + first, cells, counts);
    }
    return STATUS_OK;
}

/* Starts the sums, and sets those that are just the set's own term. */
static Status start_sums(Task *task, Scorer *scorer, const TermSet *set, const Partition *partition,
                         Sums *sums) {
    uint64_t *counts;
    ALLOC_RAW(task, counts, partition->count);
    uint64_t rows = 0;
    for (size_t i = 0; i < partition->count; i++)
        rows += counts[i] = partition->parts[i].count;
    TRY(sums_init(task, scorer, set, rows, sums));
    TRY(term_of_counts(task, scorer, set, counts, partition->count, &sums->terms[sums->count]));
    for (uint32_t i = 0; i < set->count; i++)
        sums->terms[set->nodes[i]] = sums->terms[sums->count];
    return STATUS_OK;
}

static Status compute(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                      const Score **terms) {
    Extension base;
    TRY(extension_recall(task, scorer, set, newest, &base));
    Node *order;
    ALLOC_RAW(task, order, set->count);
    order_after(set, &base, order);
    RowFilter filter = term_set_filter(set);
    Partition partition;
    TRY(partition_new(task, scorer->counter, order, set->count, &filter, KEEP_ROWS, &partition));
    Sums sums;
    TRY(start_sums(task, scorer, set, &partition, &sums));
    *terms = sums.terms;
    if (partition.count * scorer->extender.width > SLICE_COUNTS)
        return add_in_slices(task, &partition, &sums);
    return add_whole(task, scorer, set, order, &partition, &base, &sums);
}

Status terms_extended(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                      const Score **terms) {
    Bytes key;
    const void *kept;
    TRY(term_set_key(task, set, KEY_EXTENDED, &key));
    TRY(memo_get(task, &scorer->terms, key, &kept));
    *terms = kept;
    if (kept)
        return STATUS_OK;
    TRY(compute(task, scorer, set, newest, terms));
    size_t size = (scorer->view->names.count + 1) * sizeof **terms;
    return memo_put(task, &scorer->terms, key, (Bytes){(const char *)*terms, size});
}
