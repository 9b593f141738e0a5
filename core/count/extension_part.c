/* One cell's counts, by the cheapest method. */
#include <math.h>
#include <string.h>

#include "core/count/extension.h"

enum {
    /* So many rows stay in the cache from one band to the next, and fill byte counters. */
    TALLY_BLOCK_ROWS = 510,
    COUNTS_WORTH_A_POLL = 1 << 14,
};

/* Rough cycles. */
static const double LIST_ROW_COST = 1.5, LIST_WORD_COST = 1, TALLY_CALL_COST = 100,
                    CROSS_CALL_COST = 6, HISTOGRAM_CELL_COST = 8, LAYER_ROW_COST = 2.5;

/* Up to TALLY_BLOCK_ROWS rows of a part. */
typedef struct {
    const uint32_t *rows;
    size_t size;
    const uint64_t *weights; /* by place in `rows`; or NULL */
    uint64_t any, all;       /* the bits that some weight has, and that each has */
} Block;

static void add_histograms(const Extender *extender, const Block *block, uint64_t *counts) {
    const View *view = extender->counter->view;
    for (uint32_t i = 0; i < extender->indexed; i++) {
        const Variable *variable = &view->variables[extender->nodes[i]];
        uint64_t *restrict own = counts + extender->first_slots[extender->nodes[i]];
        uint32_t slots = slots_of(variable);
        for (size_t r = 0; r < block->size; r++) {
            uint8_t state = variable->cells[block->rows[r]];
            own[state] += (state < slots) * (block->weights ? block->weights[r] : 1);
        }
    }
}

static inline void count_quad(uint64_t *const *own, size_t used, uint32_t cells, uint64_t weight) {
    UNROLL for (size_t i = 0; i < 4; i++) if (i < used) own[i][(uint8_t)(cells >> 8 * i)] += weight;
}

static inline __attribute__((always_inline)) void count_quads(uint64_t *const *own, size_t used,
                                                              const uint32_t *quads,
                                                              const uint64_t *weights,
                                                              size_t size) {
    size_t r = 0;
    for (; r + 4 <= size; r += 4) {
        uint32_t batch[4];
        UNROLL for (size_t i = 0; i < 4; i++) batch[i] = quads[r + i];
        UNROLL for (size_t i = 0; i < 4; i++)
            count_quad(own, used, batch[i], weights ? weights[r + i] : 1);
    }
    for (; r < size; r++)
        count_quad(own, used, quads[r], weights ? weights[r] : 1);
}

/* One load serves four variables, whose counts never wait for each other. */
static void add_quads(const Extender *extender, const Block *block, uint64_t *counts) {
    size_t variables = extender->counter->view->names.count, stride = extender->quad_count;
    for (size_t quad = 0, first = extender->indexed; quad < stride; quad++, first += 4) {
        uint32_t quads[TALLY_BLOCK_ROWS];
        for (size_t r = 0; r < block->size; r++)
            memcpy(&quads[r], &extender->quads[block->rows[r] * stride + quad], sizeof *quads);
        uint64_t *own[4] = {0};
        size_t used = MIN(variables - first, 4);
        for (size_t i = 0; i < used; i++)
            own[i] = counts + extender->first_slots[extender->nodes[first + i]];
        if (used == 4 && !block->weights)
            count_quads(own, 4, quads, NULL, block->size);
        else
            count_quads(own, used, quads, block->weights, block->size);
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

/* Once for each bit that any weight has. This suits many slots, which share each layer. */
static void tally_by_bits(const Extender *extender, const Block *block, uint64_t *counts) {
    for (uint64_t bits = block->any; bits; bits &= bits - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(bits);
        uint32_t layer[TALLY_BLOCK_ROWS];
        if (block->all >> bit & 1)
            tally_bands(extender, block->rows, block->size, bit, counts);
        else
            tally_bands(extender, layer,
                        keep_layer(block->rows, block->weights, block->size, bit, layer), bit,
                        counts);
    }
}

/* Once for each byte that any weight has. */
static void tally_by_bytes(const Extender *extender, const Block *block, uint64_t *counts) {
    for (unsigned shift = 0; shift < 64 && block->any >> shift; shift += 8) {
        uint8_t bytes[TALLY_BLOCK_ROWS];
        for (size_t i = 0; i < block->size; i++)
            bytes[i] = (uint8_t)(block->weights[i] >> shift);
        for (size_t first = 0; first < block->size; first += WEIGH_ROWS)
            for (size_t band = 0; band < extender->bands.count; band++)
                extender->counter->kernels->weigh(
                    &extender->bands.items[band], block->rows + first, bytes + first,
                    MIN(block->size - first, WEIGH_ROWS), shift, counts + band * BAND_SLOTS);
    }
}

/* The costs of those two, for weights of `bits` bits. Those of one bit need no layers. */
static double cost_by_bits(const Extender *extender, double size, unsigned bits) {
    double bands = (double)extender->bands.count;
    double row = bands * extender->counter->kernels->tally_row_cost;
    return bits * (bands * TALLY_CALL_COST + size * (bits > 1 ? LAYER_ROW_COST + row / 3 : row));
}

static double cost_by_bytes(const Extender *extender, double size, unsigned bits) {
    double row = extender->counter->kernels->weigh_row_cost, slots = (double)extender->vector_count;
    return ceil(bits / 8.0) * (slots / 3 + size * (1 + row * slots / STRIP_BYTES));
}

static void add_tallies(const Extender *extender, const Block *block, uint64_t *counts) {
    unsigned bits = 64 - (unsigned)__builtin_clzll(block->any);
    double size = (double)block->size;
    if (block->any == block->all ||
        cost_by_bits(extender, size, bits) < cost_by_bytes(extender, size, bits))
        tally_by_bits(extender, block, counts);
    else
        tally_by_bytes(extender, block, counts);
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
    unsigned bits = MAX(counter->weight_bit_count, 1);
    double by_bands = cost_by_bits(extender, size, bits);
    if (bits > 1)
        by_bands = size + fmin(by_bands, cost_by_bytes(extender, size, bits));
    double by_histogram = size * extender->indexed * HISTOGRAM_CELL_COST;
    bool bands_win = extender->bands.count && by_bands < by_histogram;
    double by_list =
        words * LIST_WORD_COST + size * LIST_ROW_COST + (bands_win ? by_bands : by_histogram);
    double by_mask = bits * (double)extender->vector_count *
                     (CROSS_CALL_COST + words * counter->kernels->cross_word_cost);
    if (part->mask && by_mask < by_list)
        return BY_MASK;
    return bands_win ? BY_BANDS : BY_HISTOGRAM;
}

static void add_block(const Extender *extender, Method method, const uint32_t *rows, size_t size,
                      uint64_t *counts) {
    uint64_t weights[TALLY_BLOCK_ROWS];
    Block block = {rows, size, .any = 1, .all = 1};
    if (extender->counter->weight_bit_count) {
        block = (Block){rows, size, weights, .all = UINT64_MAX};
        for (size_t i = 0; i < size; i++) {
            block.any |= weights[i] = counter_weight(extender->counter, rows[i]);
            block.all &= weights[i];
        }
    }
    if (method == BY_BANDS)
        add_tallies(extender, &block, counts);
    else if (method == BY_HISTOGRAM)
        add_histograms(extender, &block, counts);
    add_quads(extender, &block, counts);
}

Status extend_part(Task *task, const Extender *extender, const Part *part, uint64_t *counts) {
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
    for (size_t first = 0; first < part->size; first += TALLY_BLOCK_ROWS)
        add_block(extender, method, rows + first, MIN(part->size - first, TALLY_BLOCK_ROWS),
                  counts);
    arena_rewind(task->arena, mark);
    return part->size * extender->width < COUNTS_WORTH_A_POLL ? STATUS_OK : task_poll(task);
}
