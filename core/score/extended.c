/* The terms of all the sets that are one variable larger than a given one. */
#include "core/score/extension_count.h"

enum {
    TILE_CELLS = 4,
};

/* A variable outside the set, with all that the inner loops need to know of it. */
typedef struct {
    const CellTable *table;
    Score *term; /* in the making */
    uint32_t first_slot, slots;
} Addition;

typedef struct {
    const Extender *extender;
    Addition *additions, *end;
    uint64_t small; /* every count below this is within every table */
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

/* The score of `size` cells once they are split by a variable that has `slots` + 1 states. */
static inline __attribute__((always_inline)) int64_t
split_tile(const Addition *addition, size_t slots, Tile tile, unsigned size) {
    _Atomic int64_t *known = addition->table->known;
    int64_t sum = -(int64_t)(size * (slots + 1));
    for (size_t slot = addition->first_slot, end = slot + slots; slot < end; slot++)
        UNROLL for (unsigned i = 0; i < size; i++) {
            uint64_t count = tile.counts[i][slot];
            tile.totals[i] -= count;
            sum += look_up(addition->table, known, count);
        }
    UNROLL for (unsigned i = 0; i < size; i++) sum +=
        look_up(addition->table, known, tile.totals[i]);
    return sum;
}

/* The hot loop of scoring. Small cells need no bounds check, and their sum fits in 64 bits. The
 * usual numbers of states get loops of their own. */
static inline __attribute__((always_inline)) void add_small_cells(const Sums *sums, Tile tile,
                                                                  unsigned size) {
    for (const Addition *addition = sums->additions, *end = sums->end; addition < end; addition++)
        *addition->term += addition->slots == 1 ? split_tile(addition, 1, tile, size)
                           : addition->slots == 2
                               ? split_tile(addition, 2, tile, size)
                               : split_tile(addition, addition->slots, tile, size);
}

static void add_large_cell(const Sums *sums, const uint64_t *counts, uint64_t total) {
    for (const Addition *addition = sums->additions; addition < sums->end; addition++) {
        const uint64_t *own = counts + addition->first_slot;
        uint64_t rest = total;
        Score sum = 0;
        for (uint32_t slot = 0; slot < addition->slots; slot++) {
            rest -= own[slot];
            sum += cell_table_get(addition->table, own[slot]);
        }
        *addition->term += sum + cell_table_get(addition->table, rest);
    }
}

/* A cell of one row stays one row, whatever variable splits it. */
static void add_single_rows(const Sums *sums, size_t singles) {
    for (const Addition *addition = sums->additions; singles && addition < sums->end; addition++)
        *addition->term += (Score)singles * cell_table_get(addition->table, 1);
}

static void add_cells(const Sums *sums, const Part *parts, size_t count, const uint64_t *counts) {
    size_t singles = 0;
    Tile tile = {0};
    for (size_t i = 0; i < count; i++, counts += sums->extender->width) {
        if (parts[i].count == 1) {
            singles++;
        } else if (parts[i].count >= sums->small) {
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
    *sums = (Sums){&scorer->extender, .small = UINT64_MAX};
    ALLOC_RAW(task, sums->additions, count);
    ALLOC_RAW(task, sums->terms, count + 1);
    Addition *next = sums->additions;
    Form *forms[VIEW_MAX_STATES] = {0}; /* by slots */
    for (Node x = 0, member = 0; x < count; x++) {
        if (member < set->count && set->nodes[member] == x) {
            member++;
            continue;
        }
        uint32_t slots = slots_of(&scorer->view->variables[x]);
        if (!forms[slots]) {
            ALLOC_RAW(task, forms[slots], 1);
            TRY(term_form(task, scorer, set, rows, slots + 1, forms[slots]));
            sums->small = MIN(sums->small, forms[slots]->cells.size);
        }
        sums->terms[x] = -forms[slots]->penalty;
        *next++ = (Addition){&forms[slots]->cells, &sums->terms[x],
                             (uint32_t)scorer->extender.first_slots[x], slots};
    }
    sums->end = next;
    return STATUS_OK;
}

static Status add_in_slices(Task *task, Partition *partition, const Sums *sums) {
    size_t count = 0;
    for (size_t i = 0; i < partition->count; i++)
        if (partition->parts[i].count > 1)
            partition->parts[count++] = partition->parts[i];
    add_single_rows(sums, partition->count - count);
    size_t slice = EXTENSION_MOST_COUNTS / sums->extender->width + 1;
    uint64_t *counts;
    ALLOC_RAW(task, counts, slice * sums->extender->width);
    for (size_t first = 0; first < count; first += slice) {
        size_t cells = MIN(count - first, slice);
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
    Score *own = &sums->terms[scorer->view->names.count];
    TRY(term_of_counts(task, scorer, set, counts, partition->count, own));
    for (uint32_t i = 0; i < set->count; i++)
        sums->terms[set->nodes[i]] = *own;
    return STATUS_OK;
}

static Status compute(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                      const Score **terms) {
    Partition partition;
    const uint64_t *counts;
    const Node *order;
    TRY(extension_count(task, scorer, set, newest, &partition, &order, &counts));
    Sums sums;
    TRY(start_sums(task, scorer, set, &partition, &sums));
    *terms = sums.terms;
    if (!counts)
        return add_in_slices(task, &partition, &sums);
    add_cells(&sums, partition.parts, partition.count, counts);
    return STATUS_OK;
}

Status terms_extended(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                      const Score **terms) {
    Bytes key;
    const void *kept;
    TRY(term_set_key(task, set, KEY_EXTENDED, &key));
    TRY(memo_get(task, &scorer->results, key, &kept));
    *terms = kept;
    if (kept)
        return STATUS_OK;
    TRY(compute(task, scorer, set, newest, terms));
    size_t size = (scorer->view->names.count + 1) * sizeof **terms;
    return memo_put(task, &scorer->results, key, (Bytes){(const char *)*terms, size});
}
