/* Choosing rows as a mask, and weighing, crossing and listing one. */
#include "core/count/index.h"

enum {
    WEIGHT_BLOCK_WORDS = 512
};

/* Takes the rows of `unwanted` (NULL: none) out of a mask, which is copied when first changed. */
static Status exclude(Task *task, const Counter *counter, const uint64_t *unwanted,
                      uint64_t **mask) {
    if (!unwanted)
        return STATUS_OK;
    const uint64_t *before = *mask ? *mask : counter->counted;
    if (!*mask)
        ALLOC(task, *mask, counter->words);
    uint64_t *after = *mask;
    for (size_t w = 0, words = bit_words(counter->view->rows); w < words; w++)
        after[w] = before[w] & ~unwanted[w];
    return STATUS_OK;
}

Status counter_select(Task *task, const Counter *counter, const Node *nodes, size_t count,
                      const RowFilter *filter, Part *part) {
    const View *view = counter->view;
    uint64_t *mask = NULL;
    for (size_t i = 0; i < count; i++)
        TRY(exclude(task, counter, counter->variables[nodes[i]].missing, &mask));
    for (size_t i = 0; filter && i < filter->complete.count; i++)
        TRY(exclude(task, counter, counter->variables[filter->complete.items[i]].missing, &mask));
    for (size_t i = 0; filter && i < filter->observed.count; i++)
        TRY(exclude(task, counter, view->variables[filter->observed.items[i]].intervened, &mask));
    *part = (Part){.size = counter->counted_rows, .mask = mask ? mask : counter->counted};
    if (mask)
        part->size = counter->kernels->meet(mask, mask, counter->words, mask);
    part->count = mask_weigh(counter, part->mask, part->size);
    return STATUS_OK;
}

uint64_t mask_weigh(const Counter *counter, const uint64_t *mask, size_t size) {
    if (!counter->weight_bit_count)
        return size;
    uint64_t rows[64] = {0};
    counter->kernels->cross(mask, counter->weight_bits, counter->weight_bit_count, 0,
                            counter->words, 0, rows);
    uint64_t total = 0;
    for (unsigned bit = 0; bit < counter->weight_bit_count; bit++)
        total += rows[bit] << bit;
    return total;
}

void mask_cross(const Counter *counter, const uint64_t *mask, const uint64_t *const *vectors,
                size_t count, uint64_t *counts) {
    const Kernels *kernels = counter->kernels;
    if (!counter->weight_bit_count) {
        kernels->cross(mask, vectors, count, 0, counter->words, 0, counts);
        return;
    }
    for (size_t first = 0; first < counter->words; first += WEIGHT_BLOCK_WORDS) {
        size_t words = MIN(counter->words - first, WEIGHT_BLOCK_WORDS);
        _Alignas(64) uint64_t layer[WEIGHT_BLOCK_WORDS];
        for (unsigned bit = 0; bit < counter->weight_bit_count; bit++)
            if (kernels->meet(mask + first, counter->weight_bits[bit] + first, words, layer))
                kernels->cross(layer, vectors, count, first, words, bit, counts);
    }
}

void mask_count_states(const Counter *counter, const Part *part, Node node, uint64_t *counts) {
    const Variable *variable = &counter->view->variables[node];
    const uint64_t *const *states = counter->variables[node].states;
    if (variable->missing || !variable->state_count) {
        mask_cross(counter, part->mask, states, variable->state_count, counts);
        return;
    }
    uint32_t last = variable->state_count - 1;
    mask_cross(counter, part->mask, states, last, counts);
    uint64_t rest = part->count;
    for (uint32_t state = 0; state < last; state++)
        rest -= counts[state];
    counts[last] = rest;
}

void mask_list(const Counter *counter, const uint64_t *mask, uint32_t *rows) {
    for (size_t first = 0; first < counter->words; first += LIST_BLOCK_WORDS) {
        rows += counter->kernels->list(mask + first, MIN(counter->words - first, LIST_BLOCK_WORDS),
                                       (uint32_t)(64 * first), rows);
    }
}

Status part_rows(Task *task, const Counter *counter, const Part *part, const uint32_t **rows) {
    *rows = part->rows;
    if (!part->mask)
        return STATUS_OK;
    uint32_t *listed;
    ALLOC_RAW(task, listed, part->size + LIST_SLACK);
    mask_list(counter, part->mask, listed);
    *rows = listed;
    return STATUS_OK;
}

void mask_locate(const Counter *counter, const uint64_t *mask, const Digits *digits, size_t first,
                 size_t rows, uint32_t *places) {
    counter->kernels->locate(digits->items, digits->count, first, rows, places);
    for (size_t start = 0; start < rows; start += 64)
        for (uint64_t out = ~mask[(first + start) / 64]; out; out &= out - 1)
            places[start + (size_t)__builtin_ctzll(out)] = digits->size;
}
