#include "core/count/extension.h"

#include <string.h>

enum {
    /* So many rows stay in the cache from one band to the next, and fill a tally's byte counters.
     */
    TALLY_BLOCK_ROWS = 510,
    /* With so few bit vectors, no part that is large enough to have a mask is worth listing. */
    FEW_VECTORS = 8,
};

/* Rough cycles. */
static const double LIST_ROW_COST = 1.5, LIST_WORD_COST = 1, TALLY_CALL_COST = 100,
                    CROSS_CALL_COST = 6, HISTOGRAM_CELL_COST = 8;

static Status place_slots(Task *task, Extender *extender) {
    const Counter *counter = extender->counter;
    const View *view = counter->view;
    ALLOC(task, extender->first_slots, view->names.count);
    ALLOC(task, extender->nodes, view->names.count);
    LIST(const uint64_t *) vectors = {0};
    for (Node node = 0; node < view->names.count; node++) {
        if (!counter->variables[node].states)
            continue;
        extender->nodes[extender->indexed++] = node;
        extender->first_slots[node] = vectors.count;
        for (uint32_t state = 0; state < slots_of(&view->variables[node]); state++)
            PUSH(task, &vectors, counter->variables[node].states[state]);
    }
    extender->vectors = vectors.items;
    size_t slot = extender->vector_count = vectors.count;
    for (Node node = 0, placed = extender->indexed; node < view->names.count; node++) {
        if (counter->variables[node].states)
            continue;
        extender->nodes[placed++] = node;
        extender->first_slots[node] = slot;
        slot += slots_of(&view->variables[node]);
    }
    /* A histogram adds 0 to the slot after a variable's last, and a tally to whole sixteens. */
    extender->width = round_up(slot + 1, STRIP_BYTES);
    return STATUS_OK;
}

Status extender_init(Task *task, Extender *extender, const Counter *counter) {
    *extender = (Extender){.counter = counter};
    TRY(place_slots(task, extender));
    if (extender->vector_count <= FEW_VECTORS)
        return STATUS_OK;
    return bands_new(task, extender->vectors, extender->vector_count, counter->words,
                     &extender->bands);
}

/* Counts the variables from extender->nodes[first] on. */
static void add_histograms(const Extender *extender, uint32_t first, const uint32_t *rows,
                           size_t size, uint64_t *counts) {
    const View *view = extender->counter->view;
    for (uint32_t i = first; i < view->names.count; i++) {
        const Variable *variable = &view->variables[extender->nodes[i]];
        uint64_t *restrict own = counts + extender->first_slots[extender->nodes[i]];
        uint32_t slots = slots_of(variable);
        for (size_t r = 0; r < size; r++) {
            uint8_t state = variable->cells[rows[r]];
            own[state] += (state < slots) * view_weight(view, rows[r]);
        }
    }
}

static void tally_bands(const Extender *extender, const uint32_t *rows, size_t size, unsigned shift,
                        uint64_t *counts) {
    for (size_t band = 0; band < extender->bands.count; band++)
        extender->counter->kernels->tally(&extender->bands.items[band], rows, size, shift,
                                          counts + band * BAND_SLOTS);
}

/* Copies the rows whose weight has the bit, and returns how many they are. */
static size_t keep_layer(const uint32_t *rows, const uint64_t *weights, size_t size, unsigned bit,
                         uint32_t *restrict layer) {
    size_t kept = 0, i = 0;
    for (; i + BATCH_ROWS <= size; i += BATCH_ROWS) {
        uint32_t batch[BATCH_ROWS], wanted = 0;
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) {
            batch[j] = rows[i + j];
            wanted |= (uint32_t)(weights[i + j] >> bit & 1) << j;
        }
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) {
            layer[kept] = batch[j];
            kept += wanted >> j & 1;
        }
    }
    for (; i < size; i++) {
        layer[kept] = rows[i];
        kept += weights[i] >> bit & 1;
    }
    return kept;
}

/* Weighted rows are tallied once for each bit that any of their weights has. */
static void tally_weighted(const Extender *extender, const uint32_t *rows, size_t size,
                           uint64_t *counts) {
    uint64_t weights[TALLY_BLOCK_ROWS], any = 0, all = UINT64_MAX;
    for (size_t i = 0; i < size; i++) {
        any |= weights[i] = extender->counter->view->weights[rows[i]];
        all &= weights[i];
    }
    for (; any; any &= any - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(any);
        if (all >> bit & 1) {
            tally_bands(extender, rows, size, bit, counts);
            continue;
        }
        uint32_t layer[TALLY_BLOCK_ROWS];
        tally_bands(extender, layer, keep_layer(rows, weights, size, bit, layer), bit, counts);
    }
}

static void add_tallies(const Extender *extender, const uint32_t *rows, size_t size,
                        uint64_t *counts) {
    for (size_t first = 0; first < size; first += TALLY_BLOCK_ROWS) {
        size_t count = MIN(size - first, TALLY_BLOCK_ROWS);
        if (extender->counter->weight_bit_count)
            tally_weighted(extender, rows + first, count, counts);
        else
            tally_bands(extender, rows + first, count, 0, counts);
    }
}

typedef enum {
    BY_MASK,
    BY_BANDS,
    BY_HISTOGRAM
} Method;

static Method cheapest_method(const Extender *extender, const Part *part) {
    const Counter *counter = extender->counter;
    double size = (double)part->size;
    double words = (double)counter->words;
    double layers = counter->weight_bit_count ? counter->weight_bit_count : 1;
    double by_bands = layers * (double)extender->bands.count *
                      (TALLY_CALL_COST + size * counter->kernels->tally_row_cost);
    double by_histogram = size * extender->indexed * HISTOGRAM_CELL_COST;
    bool bands_win = extender->bands.count && by_bands < by_histogram;
    double by_list =
        words * LIST_WORD_COST + size * LIST_ROW_COST + (bands_win ? by_bands : by_histogram);
    double by_mask = layers * (double)extender->vector_count *
                     (CROSS_CALL_COST + words * counter->kernels->cross_word_cost);
    if (part->mask && by_mask < by_list)
        return BY_MASK;
    return bands_win ? BY_BANDS : BY_HISTOGRAM;
}

static Status extend_part(Task *task, const Extender *extender, const Part *part,
                          uint64_t *counts) {
    const Counter *counter = extender->counter;
    Method method = cheapest_method(extender, part);
    memset(counts, 0, extender->width * sizeof *counts);
    if (method == BY_MASK) {
        mask_cross(counter, part->mask, extender->vectors, extender->vector_count, counts);
        if (extender->indexed == counter->view->names.count)
            return task_poll(task);
    }
    ArenaMark mark = arena_mark(task->arena);
    const uint32_t *rows;
    TRY(part_rows(task, counter, part, &rows));
    if (method == BY_BANDS)
        add_tallies(extender, rows, part->size, counts);
    add_histograms(extender, method == BY_HISTOGRAM ? 0 : extender->indexed, rows, part->size,
                   counts);
    arena_rewind(task->arena, mark);
    return task_poll(task);
}

Status extend_parts(Task *task, const Extender *extender, const Part *parts, size_t count,
                    uint64_t *counts) {
    for (size_t i = 0; i < count; i++)
        TRY(extend_part(task, extender, &parts[i], counts + i * extender->width));
    return STATUS_OK;
}

/* The parts from `first` to `end` make up one coarse cell. */
typedef struct {
    size_t first, end, largest;
} Group;

static bool start_alike(const uint8_t *a, const uint8_t *b, size_t depth) {
    while (depth > 0 && a[depth - 1] == b[depth - 1])
        depth--;
    return depth == 0;
}

static Group group_from(const Partition *partition, size_t depth, size_t first) {
    const uint8_t *states = partition->states + first * partition->width;
    Group group = {first, first + 1, first};
    for (; group.end < partition->count &&
           start_alike(states, partition->states + group.end * partition->width, depth);
         group.end++)
        if (partition->parts[group.end].size > partition->parts[group.largest].size)
            group.largest = group.end;
    return group;
}

static Status extend_group(Task *task, const Extender *extender, const Part *parts, Group group,
                           const uint64_t *whole, uint64_t *counts) {
    size_t width = extender->width;
    uint64_t *rest = counts + group.largest * width;
    memcpy(rest, whole, width * sizeof *rest);
    for (size_t other = group.first; other < group.end; other++) {
        if (other == group.largest)
            continue;
        uint64_t *own = counts + other * width;
        TRY(extend_part(task, extender, &parts[other], own));
        for (size_t slot = 0; slot < width; slot++)
            rest[slot] -= own[slot];
    }
    return STATUS_OK;
}

Status extend_refinement(Task *task, const Extender *extender, const Partition *partition,
                         size_t depth, const uint64_t *coarse, uint64_t *counts) {
    for (size_t first = 0; first < partition->count; coarse += extender->width) {
        Group group = group_from(partition, depth, first);
        TRY(extend_group(task, extender, partition->parts, group, coarse, counts));
        first = group.end;
    }
    return STATUS_OK;
}
