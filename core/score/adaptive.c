/* The adaptive score. A family scores its marginal likelihood under a
 * Dirichlet prior that is centred on the child's own frequencies, at whichever of a few strengths
 * suits it best, less a price for each edge. A weak prior suits a child that its parents nearly
 * determine; a strong one finds parents that move it only a little. */
#include "core/score/adaptive_priors.h"
#include "core/score/extension_count.h"

enum {
    TILE_CELLS = 16
};

/* One of a family's two sums: over its cells, or over the states of its parents. */
typedef struct {
    TermSet set;
    const GammaTable *const *tables; /* by the child's state, or just one */
    Node child;                      /* NODE_NONE if it is not in the set */
} Side;

static Status sides_of(Task *task, const Scorer *scorer, Node child, const NodeSet *parents,
                       Side *joint, Side *margin) {
    const Adaptive *adaptive = scorer->state;
    Node observed = scorer->view->variables[child].intervened ? child : NODE_NONE;
    uint32_t count = (uint32_t)parents->count;
    NodeSet family = {0};
    TRY(node_set_copy(task, parents, &family));
    TRY(node_set_add(task, &family, child));
    *joint = (Side){{family.items, count + 1, observed}, adaptive->cells[child], child};
    *margin = (Side){{parents->items, count, observed}, &adaptive->totals[child], NODE_NONE};
    return STATUS_OK;
}

/* `states` holds one for each of `order`, for each cell in turn. */
static const GammaTable *table_for(const Side *side, const Node *order, const uint8_t *states,
                                   size_t cell) {
    for (uint32_t i = 0; i < side->set.count; i++)
        if (order[i] == side->child)
            return side->tables[states[cell * side->set.count + i]];
    return side->tables[0];
}

static Status side_sum(Task *task, const Scorer *scorer, const Side *side, Lanes *sum) {
    RowFilter filter = term_set_filter(&side->set);
    Cells cells;
    TRY(count_cells(task, scorer->counter, side->set.nodes, side->set.count, &filter, &cells));
    *sum = (Lanes){0};
    for (size_t cell = 0; cell < cells.count; cell++)
        gamma_add(sum, table_for(side, side->set.nodes, cells.states, cell), cells.counts[cell]);
    return STATUS_OK;
}

static Status adaptive_family(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                              Score *score) {
    Side joint, margin;
    Lanes joint_sum, margin_sum;
    TRY(sides_of(task, scorer, child, parents, &joint, &margin));
    TRY(side_sum(task, scorer, &joint, &joint_sum));
    TRY(side_sum(task, scorer, &margin, &margin_sum));
    *score = adaptive_score(scorer->state, &joint_sum, &margin_sum, parents->count);
    return STATUS_OK;
}

/* A cell of a set, with the counts of every variable's states within it. */
typedef struct {
    const Lanes *known;
    const uint64_t *counts;
    uint64_t total;
} Cell;

/* The hot loop: the sum of the cells once a variable splits them. */
static inline __attribute__((always_inline)) void
split_small(const Cell *cells, size_t count, size_t first_slot, size_t slots, Lanes *result) {
    Lanes sum = *result;
    for (const Cell *cell = cells; cell < cells + count; cell++) {
        const Lanes *known = cell->known;
        uint64_t rest = cell->total;
        for (size_t slot = 0; slot < slots; slot++) {
            rest -= cell->counts[first_slot + slot];
            sum += known[cell->counts[first_slot + slot]];
        }
        sum += known[rest];
    }
    *result = sum;
}

/* The usual numbers of states get loops of their own. */
static inline __attribute__((always_inline)) void
split_by_states(const Scorer *scorer, const Cell *cells, size_t count, Lanes *sums) {
    for (Node x = 0; x < scorer->view->names.count; x++) {
        size_t first_slot = scorer->extender.first_slots[x];
        size_t slots = slots_of(&scorer->view->variables[x]);
        if (slots == 1)
            split_small(cells, count, first_slot, 1, &sums[x]);
        else if (slots == 2)
            split_small(cells, count, first_slot, 2, &sums[x]);
        else if (slots == 3)
            split_small(cells, count, first_slot, 3, &sums[x]);
        else
            split_small(cells, count, first_slot, slots, &sums[x]);
    }
}

#if defined(__x86_64__)
/* The same code, with all four lanes in one register. */
__attribute__((target("avx2"))) static void
split_by_states_avx2(const Scorer *scorer, const Cell *cells, size_t count, Lanes *sums) {
    split_by_states(scorer, cells, count, sums);
}
#endif

static void split_small_cells(const Scorer *scorer, const Cell *cells, size_t count, Lanes *sums) {
#if defined(__x86_64__)
    if (scorer->counter->kernels != kernels_for(CPU_PLAIN)) {
        split_by_states_avx2(scorer, cells, count, sums);
        return;
    }
#endif
    split_by_states(scorer, cells, count, sums);
}

static void split_large_cell(const Scorer *scorer, const GammaTable *table, const uint64_t *counts,
                             uint64_t total, Lanes *sums) {
    for (Node x = 0; x < scorer->view->names.count; x++) {
        const uint64_t *own = counts + scorer->extender.first_slots[x];
        uint64_t rest = total;
        for (size_t slot = 0; slot < slots_of(&scorer->view->variables[x]); slot++) {
            rest -= own[slot];
            gamma_add(&sums[x], table, own[slot]);
        }
        gamma_add(&sums[x], table, rest);
    }
}

/* sums[x] is the side's sum once variable x joins its set, and sums[n] is its sum as it is. */
static Status side_extend(Task *task, Scorer *scorer, const Side *side, Node newest, Lanes **sums) {
    size_t width = scorer->extender.width, slice = EXTENSION_MOST_COUNTS / width + 1, held = 0;
    Node n = scorer->view->names.count;
    Partition partition;
    const Node *order;
    const uint64_t *whole;
    uint64_t *sliced = NULL;
    TRY(extension_count(task, scorer, &side->set, newest, &partition, &order, &whole));
    ALLOC(task, *sums, n + 1);
    if (!whole)
        ALLOC_RAW(task, sliced, slice * width);
    Cell tile[TILE_CELLS];
    Lanes singles = {0}; /* a cell of one row stays one row, whatever splits it */
    for (size_t i = 0; i < partition.count; i++) {
        if (!whole && i % slice == 0)
            TRY(extend_parts(task, &scorer->extender, partition.parts + i,
                             MIN(slice, partition.count - i), sliced));
        const uint64_t *counts = whole ? whole + i * width : sliced + i % slice * width;
        const GammaTable *table = table_for(side, order, partition.states, i);
        uint64_t total = partition.parts[i].count;
        gamma_add(&(*sums)[n], table, total);
        if (total == 1)
            singles += table->known[1];
        else if (total < table->size)
            tile[held++] = (Cell){table->known, counts, total};
        else
            split_large_cell(scorer, table, counts, total, *sums);
        if (held == TILE_CELLS || (i + 1) % slice == 0 || i + 1 == partition.count) {
            split_small_cells(scorer, tile, held, *sums);
            held = 0;
        }
    }
    for (Node x = 0; x < n; x++)
        (*sums)[x] += singles;
    return STATUS_OK;
}

static Status compute_additions(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                                Score *scores) {
    Side joint, margin;
    Lanes *joints, *margins;
    TRY(sides_of(task, scorer, child, parents, &joint, &margin));
    TRY(side_extend(task, scorer, &margin, NODE_NONE, &margins));
    TRY(side_extend(task, scorer, &joint, child, &joints));
    for (Node x = 0; x < scorer->view->names.count; x++)
        scores[x] = adaptive_score(scorer->state, &joints[x], &margins[x], parents->count + 1);
    Node n = scorer->view->names.count;
    for (uint32_t i = 0; i < joint.set.count; i++)
        scores[joint.set.nodes[i]] =
            adaptive_score(scorer->state, &joints[n], &margins[n], parents->count);
    return STATUS_OK;
}

static Status adaptive_additions(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                                 Score *scores) {
    size_t size = scorer->view->names.count * sizeof *scores;
    Bytes key;
    const void *kept;
    TRY(term_set_key(task, &(TermSet){parents->items, (uint32_t)parents->count}, child, &key));
    TRY(memo_get(task, &scorer->results, key, &kept));
    if (kept) {
        memcpy(scores, kept, size);
    } else {
        TRY(compute_additions(task, scorer, child, parents, scores));
        TRY(memo_put(task, &scorer->results, key, (Bytes){(const char *)scores, size}));
    }
    return STATUS_OK;
}

/* A search that asks for these soon asks what could take each parent's place. */
static Status adaptive_removals(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                                Score *scores) {
    Score *additions;
    ALLOC_RAW(task, additions, scorer->view->names.count);
    for (size_t i = 0; i < parents->count; i++) {
        NodeSet others = {0};
        TRY(node_set_copy(task, parents, &others));
        node_set_remove(&others, parents->items[i]);
        TRY(scorer_additions(task, scorer, child, &others, additions));
        scores[i] = additions[child];
    }
    return STATUS_OK;
}

static Status adaptive_prepare(Task *task, Scorer *scorer) {
    Adaptive *adaptive;
    ALLOC(task, adaptive, 1);
    scorer->state = adaptive;
    return adaptive_init(task, adaptive, scorer->counter);
}

static const ScoreMethod method = {adaptive_family, adaptive_additions, adaptive_removals,
                                   adaptive_prepare, adaptive_narrow};

const ScoreRule score_adaptive = {"adaptive", &method};
