#include "core/base/bits.h"
#include "core/count/index.h"

#include <string.h>

enum {
    /* This many words' cells stay in the first cache while each state is marked. */
    MARK_BLOCK_WORDS = 256,
    CELLS_WORTH_THREADS = 1 << 19,
    WEIGHT_BLOCK_WORDS = 512,
};

static size_t vectors_of(const Variable *variable) {
    return (variable->state_count <= INDEX_MAX_STATES ? variable->state_count : 0) +
           (variable->missing > 0);
}

static void mark_block(const Counter *counter, const uint8_t *cells, uint8_t state, size_t first,
                       uint64_t *bits) {
    size_t rows = counter->view->rows;
    size_t whole = rows / 64;
    if (whole - first >= MARK_BLOCK_WORDS) {
        counter->kernels->mark(cells + 64 * first, state, MARK_BLOCK_WORDS, bits + first);
        return;
    }
    if (whole > first)
        counter->kernels->mark(cells + 64 * first, state, whole - first, bits + first);
    memset(bits + whole, 0, (counter->words - whole) * sizeof *bits);
    for (size_t row = 64 * whole; row < rows; row++)
        bits[whole] |= (uint64_t)(cells[row] == state) << (row % 64);
}

static Status mark_variable(Task *task, void *context, size_t node) {
    const Counter *counter = context;
    const Variable *variable = &counter->view->variables[node];
    const IndexedVariable *indexed = &counter->variables[node];
    for (size_t first = 0; first <= counter->view->rows / 64; first += MARK_BLOCK_WORDS) {
        for (uint8_t state = 0; indexed->states && state < variable->state_count; state++)
            mark_block(counter, variable->cells, state, first, (uint64_t *)indexed->states[state]);
        if (indexed->missing)
            mark_block(counter, variable->cells, VIEW_MISSING, first, (uint64_t *)indexed->missing);
    }
    return task_poll(task);
}

static Status place_vectors(Task *task, Counter *counter) {
    const View *view = counter->view;
    size_t total = 0;
    for (Node node = 0; node < view->names.count; node++)
        total += vectors_of(&view->variables[node]);
    TRY(task_afford(task, (double)total * (double)counter->words * 8, "The index of these rows"));
    uint64_t *bits;
    const uint64_t **vectors;
    ALLOC_RAW(task, bits, total * counter->words);
    ALLOC_RAW(task, vectors, total);
    ALLOC(task, counter->variables, view->names.count);
    for (size_t i = 0; i < total; i++)
        vectors[i] = bits + i * counter->words;
    for (Node node = 0; node < view->names.count; node++) {
        const Variable *variable = &view->variables[node];
        if (variable->state_count <= INDEX_MAX_STATES)
            counter->variables[node].states = vectors;
        vectors += vectors_of(variable);
        if (variable->missing)
            counter->variables[node].missing = vectors[-1];
    }
    return STATUS_OK;
}

static Status mark_variables(Task *task, Counter *counter) {
    uint32_t count = counter->view->names.count;
    if (counter->view->rows * count >= CELLS_WORTH_THREADS)
        return task_parallel(task, count, mark_variable, counter);
    for (Node node = 0; node < count; node++)
        TRY(mark_variable(task, counter, node));
    return STATUS_OK;
}

static Status mark_weights(Task *task, Counter *counter, uint64_t *counted) {
    const View *view = counter->view;
    uint64_t any = 1;
    for (size_t row = 0; row < view->rows; row++) {
        any |= view->weights[row];
        counted[row / 64] |= (uint64_t)(view->weights[row] > 0) << (row % 64);
        counter->counted_rows += view->weights[row] > 0;
    }
    counter->weight_bit_count = 64 - (unsigned)__builtin_clzll(any);
    ALLOC(task, counter->weight_bits, counter->weight_bit_count);
    for (unsigned bit = 0; bit < counter->weight_bit_count; bit++) {
        uint64_t *mask;
        ALLOC(task, mask, counter->words);
        for (size_t row = 0; row < view->rows; row++)
            mask[row / 64] |= (view->weights[row] >> bit & 1) << (row % 64);
        counter->weight_bits[bit] = mask;
    }
    return STATUS_OK;
}

static Status mark_counted(Task *task, Counter *counter) {
    size_t rows = counter->view->rows;
    uint64_t *counted;
    ALLOC(task, counted, counter->words);
    counter->counted = counted;
    if (counter->view->weights)
        return mark_weights(task, counter, counted);
    memset(counted, 0xFF, rows / 64 * sizeof *counted);
    counted[rows / 64] = (UINT64_C(1) << (rows % 64)) - 1;
    counter->counted_rows = rows;
    return STATUS_OK;
}

Status counter_new(Task *task, const View *view, const Counter **counter) {
    if (view->rows > INT32_MAX)
        return FAIL(task, LIMIT,
                    "The table has %zu rows, and at most %d can be counted. Group equal "
                    "rows, and give their number as a weight.",
                    view->rows, INT32_MAX);
    Counter *made;
    ALLOC(task, made, 1);
    made->view = view;
    made->kernels = kernels_for(cpu_level(task));
    made->words = (view->rows / 64 / VECTOR_WORDS + 1) * VECTOR_WORDS;
    TRY(place_vectors(task, made));
    TRY(mark_variables(task, made));
    TRY(mark_counted(task, made));
    *counter = made;
    return STATUS_OK;
}

Status counter_narrow(Task *task, const Counter *whole, const NodeSet *nodes,
                      const Counter **narrow) {
    Counter *made;
    View *view;
    Variable *variables;
    const char **names;
    ALLOC_RAW(task, made, 1);
    ALLOC_RAW(task, view, 1);
    ALLOC_RAW(task, variables, nodes->count);
    ALLOC_RAW(task, names, nodes->count);
    *made = *whole;
    ALLOC_RAW(task, made->variables, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        names[i] = whole->view->names.items[nodes->items[i]];
        variables[i] = whole->view->variables[nodes->items[i]];
        made->variables[i] = whole->variables[nodes->items[i]];
    }
    *view = *whole->view;
    view->names = (Names){names, (uint32_t)nodes->count};
    view->variables = variables;
    made->view = view;
    *narrow = made;
    return STATUS_OK;
}

const View *counter_view(const Counter *counter) {
    return counter->view;
}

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
