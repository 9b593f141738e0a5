#include "core/base/bits.h"
#include "core/count/index.h"

#include <string.h>

enum {
    /* This many words' cells stay in the first cache while each state is marked. */
    MARK_BLOCK_WORDS = 256,
    CELLS_WORTH_THREADS = 1 << 19,
    WEIGHT_MARK_WORDS = 128,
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

typedef struct {
    const Counter *counter;
    uint64_t *counted, *bits;
    uint8_t *small;
} WeightMarking;

/* Each mask is marked from a byte for each row, as a state is. */
static Status mark_weight_block(Task *task, void *context, size_t block) {
    (void)task;
    const WeightMarking *marking = context;
    const Counter *counter = marking->counter;
    size_t first = block * WEIGHT_MARK_WORDS,
           words = MIN(counter->words - first, WEIGHT_MARK_WORDS);
    size_t rows = MIN(counter->view->rows - 64 * first, 64 * words);
    const uint64_t *weights = counter->view->weights + 64 * first;
    uint8_t bytes[64 * WEIGHT_MARK_WORDS], flags[64 * WEIGHT_MARK_WORDS] = {0};
    uint8_t *restrict small = marking->small + 64 * first;
    for (size_t row = 0; row < rows; row++)
        small[row] = (uint8_t)MIN(weights[row], UINT8_MAX);
    for (unsigned bit = 0; bit < counter->weight_bit_count; bit++) {
        for (size_t row = 0; bit % 8 == 0 && row < rows; row++)
            bytes[row] = (uint8_t)(weights[row] >> bit);
        for (size_t row = 0; row < rows; row++)
            flags[row] = bytes[row] & (uint8_t)(1 << bit % 8);
        uint64_t *mask = marking->bits + bit * counter->words + first;
        counter->kernels->mark(flags, (uint8_t)(1 << bit % 8), words, mask);
        for (size_t w = 0; w < words; w++)
            marking->counted[first + w] |= mask[w];
    }
    return STATUS_OK;
}

static Status mark_weights(Task *task, Counter *counter, uint64_t *counted) {
    uint64_t any = 1;
    for (size_t row = 0; row < counter->view->rows; row++)
        any |= counter->view->weights[row];
    counter->weight_bit_count = 64 - (unsigned)__builtin_clzll(any);
    WeightMarking marking = {counter, counted};
    ALLOC_RAW(task, marking.small, counter->view->rows);
    counter->small_weights = marking.small;
    ALLOC_RAW(task, marking.bits, counter->weight_bit_count * counter->words);
    ALLOC_RAW(task, counter->weight_bits, counter->weight_bit_count);
    for (unsigned bit = 0; bit < counter->weight_bit_count; bit++)
        counter->weight_bits[bit] = marking.bits + bit * counter->words;
    TRY(task_parallel(task, round_up(counter->words, WEIGHT_MARK_WORDS) / WEIGHT_MARK_WORDS,
                      mark_weight_block, &marking));
    counter->counted_rows = counter->kernels->meet(counted, counted, counter->words, counted);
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
