#include "core/count/extension.h"

#include <string.h>

enum {
    BAND_BLOCK_ROWS = 256,
    BAND_TASK_ROWS = 64 * BAND_BLOCK_ROWS,
    /* With so few bit vectors, no part that is large enough to have a mask is worth listing. */
    FEW_VECTORS = 8,
};

/* Rough cycles. */
static const double LIST_ROW_COST = 2.5, LIST_WORD_COST = 1, TALLY_CALL_COST = 100,
                    CROSS_CALL_COST = 6, HISTOGRAM_CELL_COST = 2.5;

static uint32_t slots_of(const Variable *variable) {
    return variable->state_count ? variable->state_count - 1 : 0;
}

static size_t round_up(size_t number, size_t unit) {
    return (number + unit - 1) / unit * unit;
}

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
    extender->width = round_up(slot + 1, BAND_BYTES);
    return STATUS_OK;
}

/* Where a slot's bit comes from. */
typedef struct {
    const uint8_t *cells;
    uint8_t state;
} SlotSource;

typedef struct {
    const Extender *extender;
    SlotSource *sources;
} BandBuilder;

/* Both loops are written for the compiler to vectorise. */
static void fill_band_block(const SlotSource *sources, size_t slots, size_t first, size_t rows,
                            uint8_t *restrict bytes) {
    uint8_t columns[BAND_BYTES][BAND_BLOCK_ROWS] = {0};
    for (size_t slot = 0; slot < slots; slot++) {
        const uint8_t *cells = sources[slot].cells + first;
        uint8_t state = sources[slot].state;
        uint8_t bit = (uint8_t)(1 << slot / BAND_BYTES);
        for (size_t row = 0; row < rows; row++)
            columns[slot % BAND_BYTES][row] |= cells[row] == state ? bit : 0;
    }
    for (size_t row = 0; row < rows; row++)
        for (size_t byte = 0; byte < BAND_BYTES; byte++)
            bytes[row * BAND_BYTES + byte] = columns[byte][row];
}

static Status fill_band_stretch(Task *task, void *context, size_t index) {
    (void)task;
    const BandBuilder *builder = context;
    const Extender *extender = builder->extender;
    size_t band = index % extender->band_count;
    size_t slots = extender->vector_count - band * BAND_SLOTS;
    size_t first = index / extender->band_count * BAND_TASK_ROWS;
    size_t rows = extender->counter->view->rows;
    for (size_t end = first + BAND_TASK_ROWS; first < end && first < rows; first += BAND_BLOCK_ROWS)
        fill_band_block(builder->sources + band * BAND_SLOTS,
                        slots < BAND_SLOTS ? slots : BAND_SLOTS, first,
                        rows - first < BAND_BLOCK_ROWS ? rows - first : BAND_BLOCK_ROWS,
                        (uint8_t *)extender->bands[band].bytes + first * BAND_BYTES);
    return STATUS_OK;
}

static Status place_bands(Task *task, Extender *extender) {
    size_t rows = extender->counter->view->rows;
    extender->band_count = round_up(extender->vector_count, BAND_SLOTS) / BAND_SLOTS;
    TRY(task_afford(task, (double)extender->band_count * (double)rows * BAND_BYTES,
                    "The index of these rows"));
    ALLOC(task, extender->bands, extender->band_count);
    for (size_t band = 0; band < extender->band_count; band++) {
        uint8_t *bytes;
        ALLOC_RAW(task, bytes, (rows + 1) * BAND_BYTES);
        memset(bytes + rows * BAND_BYTES, 0, BAND_BYTES);
        size_t slots = round_up(extender->vector_count - band * BAND_SLOTS, BAND_BYTES);
        extender->bands[band] =
            (Band){bytes, (uint32_t)rows, slots < BAND_SLOTS ? (uint32_t)slots : BAND_SLOTS};
    }
    return STATUS_OK;
}

Status extender_init(Task *task, Extender *extender, const Counter *counter) {
    const View *view = counter->view;
    *extender = (Extender){.counter = counter};
    TRY(place_slots(task, extender));
    if (extender->vector_count <= FEW_VECTORS)
        return STATUS_OK;
    TRY(place_bands(task, extender));
    BandBuilder builder = {extender};
    ALLOC(task, builder.sources, extender->vector_count);
    for (uint32_t i = 0; i < extender->indexed; i++) {
        const Variable *variable = &view->variables[extender->nodes[i]];
        for (uint8_t state = 0; state < slots_of(variable); state++)
            builder.sources[extender->first_slots[extender->nodes[i]] + state] =
                (SlotSource){variable->cells, state};
    }
    size_t stretches = round_up(view->rows, BAND_TASK_ROWS) / BAND_TASK_ROWS;
    return task_parallel(task, stretches * extender->band_count, fill_band_stretch, &builder);
}

/* A part on its way to being counted. */
typedef struct {
    const uint32_t *rows;
    size_t size;
    uint64_t *counts;
    unsigned shift;
} Tally;
typedef LIST(Tally) TallyList;

/* Counts the variables from extender->nodes[first] on. */
static void add_histograms(const Extender *extender, uint32_t first, const Tally *tally) {
    const View *view = extender->counter->view;
    for (uint32_t i = first; i < view->names.count; i++) {
        const Variable *variable = &view->variables[extender->nodes[i]];
        uint64_t *restrict counts = tally->counts + extender->first_slots[extender->nodes[i]];
        uint32_t slots = slots_of(variable);
        for (size_t r = 0; r < tally->size; r++) {
            uint8_t state = variable->cells[tally->rows[r]];
            counts[state] += (state < slots) * view_weight(view, tally->rows[r]);
        }
    }
}

/* Weighted rows are tallied once for each bit of their weights. */
static Status queue_tally(Task *task, const Counter *counter, Tally tally, TallyList *queue) {
    if (!counter->weight_bit_count)
        PUSH(task, queue, tally);
    for (unsigned bit = 0; bit < counter->weight_bit_count; bit++) {
        uint32_t *rows;
        ALLOC_RAW(task, rows, tally.size);
        size_t size = 0;
        for (size_t i = 0; i < tally.size; i++) {
            rows[size] = tally.rows[i];
            size += counter->view->weights[tally.rows[i]] >> bit & 1;
        }
        if (size)
            PUSH(task, queue, (Tally){rows, size, tally.counts, bit});
    }
    return STATUS_OK;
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
    double by_bands = layers * (double)extender->band_count *
                      (TALLY_CALL_COST + size * counter->kernels->tally_row_cost);
    double by_histogram = size * extender->indexed * HISTOGRAM_CELL_COST;
    bool bands_win = extender->band_count && by_bands < by_histogram;
    double by_list =
        words * LIST_WORD_COST + size * LIST_ROW_COST + (bands_win ? by_bands : by_histogram);
    double by_mask = layers * (double)extender->vector_count *
                     (CROSS_CALL_COST + words * counter->kernels->cross_word_cost);
    if (part->mask && by_mask < by_list)
        return BY_MASK;
    return bands_win ? BY_BANDS : BY_HISTOGRAM;
}

static Status extend_part(Task *task, const Extender *extender, const Part *part, uint64_t *counts,
                          TallyList *queue) {
    const Counter *counter = extender->counter;
    Method method = cheapest_method(extender, part);
    memset(counts, 0, extender->width * sizeof *counts);
    if (method == BY_MASK) {
        mask_cross(counter, part->mask, extender->vectors, extender->vector_count, counts);
        if (extender->indexed == counter->view->names.count)
            return task_poll(task);
    }
    Tally tally = {.size = part->size, .counts = counts};
    TRY(part_rows(task, counter, part, &tally.rows));
    add_histograms(extender, method == BY_HISTOGRAM ? 0 : extender->indexed, &tally);
    return method == BY_BANDS ? queue_tally(task, counter, tally, queue) : STATUS_OK;
}

/* `skipped` may be NULL. Bands go one at a time, so that each is read into the cache once. */
static Status extend_unless(Task *task, const Extender *extender, const Part *parts, size_t count,
                            const bool *skipped, uint64_t *counts) {
    ArenaMark mark = arena_mark(task->arena);
    TallyList queue = {0};
    RESERVE(task, &queue, count);
    for (size_t i = 0; i < count; i++)
        if (!skipped || !skipped[i])
            TRY(extend_part(task, extender, &parts[i], counts + i * extender->width, &queue));
    for (size_t band = 0; band < extender->band_count; band++)
        for (const Tally *tally = queue.items; tally < queue.items + queue.count; tally++)
            extender->counter->kernels->tally(&extender->bands[band], tally->rows, tally->size,
                                              tally->shift, tally->counts + band * BAND_SLOTS);
    arena_rewind(task->arena, mark);
    return task_poll(task);
}

Status extend_parts(Task *task, const Extender *extender, const Part *parts, size_t count,
                    uint64_t *counts) {
    return extend_unless(task, extender, parts, count, NULL, counts);
}

/* The parts from `first` to `end` make up one coarse cell. */
typedef struct {
    size_t first, end, largest;
} Group;

static Group group_from(const Partition *partition, size_t depth, size_t first) {
    const uint8_t *states = partition->states + first * partition->width;
    Group group = {first, first + 1, first};
    for (; group.end < partition->count &&
           memcmp(states, partition->states + group.end * partition->width, depth) == 0;
         group.end++)
        if (partition->parts[group.end].size > partition->parts[group.largest].size)
            group.largest = group.end;
    return group;
}

static void subtract_others(Group group, size_t width, const uint64_t *whole, uint64_t *counts) {
    uint64_t *restrict rest = counts + group.largest * width;
    memcpy(rest, whole, width * sizeof *rest);
    for (size_t other = group.first; other < group.end; other++)
        for (size_t slot = 0; other != group.largest && slot < width; slot++)
            rest[slot] -= counts[other * width + slot];
}

Status extend_refinement(Task *task, const Extender *extender, const Partition *partition,
                         size_t depth, const uint64_t *coarse, uint64_t *counts) {
    Group *groups;
    bool *skipped;
    ALLOC_RAW(task, groups, partition->count);
    ALLOC(task, skipped, partition->count);
    size_t group_count = 0;
    for (size_t first = 0; first < partition->count; first = groups[group_count++].end) {
        groups[group_count] = group_from(partition, depth, first);
        skipped[groups[group_count].largest] = true;
    }
    TRY(extend_unless(task, extender, partition->parts, partition->count, skipped, counts));
    for (size_t i = 0; i < group_count; i++)
        subtract_others(groups[i], extender->width, coarse + i * extender->width, counts);
    return STATUS_OK;
}
