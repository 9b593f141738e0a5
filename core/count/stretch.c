#include "core/count/stretch.h"

#include <pthread.h>

enum {
    /* Counts of so many rows fit in 16 bits, and a mask in a quarter of the first cache. */
    MOST_WORDS = 1024 - VECTOR_WORDS,
    LEAST_WORDS = 256,
};

static Status shift_vectors(Task *task, const uint64_t *const *vectors, size_t count, size_t first,
                            const uint64_t ***shifted) {
    ALLOC_RAW(task, *shifted, count);
    for (size_t i = 0; i < count; i++)
        (*shifted)[i] = vectors[i] + first;
    return STATUS_OK;
}

static Status cut_view(Task *task, const View *whole, size_t first, size_t words, View *view) {
    size_t rows = MIN(whole->rows - 64 * first, 64 * words);
    Variable *variables;
    ALLOC_RAW(task, variables, whole->names.count);
    for (Node node = 0; node < whole->names.count; node++) {
        variables[node] = whole->variables[node];
        variables[node].cells += 64 * first;
        if (variables[node].intervened)
            variables[node].intervened += first;
    }
    *view = (View){whole->names, variables, rows, .total = rows};
    if (!whole->weights)
        return STATUS_OK;
    view->weights = whole->weights + 64 * first;
    view->total = 0;
    for (size_t row = 0; row < rows; row++)
        view->total += view->weights[row];
    return STATUS_OK;
}

static Status cut_counter(Task *task, const Counter *whole, size_t first, size_t words,
                          Counter *counter) {
    View *view;
    ALLOC(task, view, 1);
    TRY(cut_view(task, whole->view, first, words, view));
    *counter = (Counter){view, whole->kernels, words, .counted = whole->counted + first,
                         .weight_bit_count = whole->weight_bit_count};
    if (whole->small_weights)
        counter->small_weights = whole->small_weights + 64 * first;
    uint64_t counted_rows = 0;
    whole->kernels->cross(counter->counted, &counter->counted, 1, 0, words, 0, &counted_rows);
    counter->counted_rows = counted_rows;
    ALLOC(task, counter->variables, view->names.count);
    for (Node node = 0; node < view->names.count; node++)
        if (whole->variables[node].states)
            TRY(shift_vectors(task, whole->variables[node].states,
                              view->variables[node].state_count, first,
                              &counter->variables[node].states));
    return shift_vectors(task, whole->weight_bits, whole->weight_bit_count, first,
                         &counter->weight_bits);
}

static Status cut_extender(Task *task, const Extender *whole, size_t first, size_t words,
                           Extender *extender) {
    Counter *counter;
    ALLOC(task, counter, 1);
    TRY(cut_counter(task, whole->counter, first, words, counter));
    *extender = *whole;
    extender->counter = counter;
    if (whole->quads)
        extender->quads += 64 * first * whole->quad_count;
    ALLOC_RAW(task, extender->bands.items, whole->bands.count);
    for (size_t i = 0; i < whole->bands.count; i++) {
        Band band = whole->bands.items[i];
        band.bytes += 64 * first * band.stride;
        band.blank -= (uint32_t)(64 * first);
        extender->bands.items[i] = band;
    }
    return shift_vectors(task, whole->vectors, whole->vector_count, first, &extender->vectors);
}

Status stretches_new(Task *task, const Extender *whole, Stretches *stretches) {
    size_t words = whole->counter->words;
    *stretches = (Stretches){0};
    if (words <= MOST_WORDS)
        return STATUS_OK;
    size_t fewest = round_up(words, MOST_WORDS) / MOST_WORDS;
    size_t count = MIN(round_up(fewest, task_threads(task)), words / LEAST_WORDS);
    ALLOC_RAW(task, stretches->items, count);
    size_t vectors = words / VECTOR_WORDS;
    for (size_t first = 0; stretches->count < count; stretches->count++) {
        size_t end = vectors * (stretches->count + 1) / count * VECTOR_WORDS;
        TRY(cut_extender(task, whole, first, end - first, &stretches->items[stretches->count]));
        stretches->items[stretches->count].stretch = (uint32_t)stretches->count + 1;
        first = end;
    }
    return STATUS_OK;
}

typedef struct {
    const Stretches *stretches;
    const Node *nodes;
    size_t count, size;
    const RowFilter *filter;
    pthread_mutex_t mutex;
    uint64_t *table;
} TableSum;

static Status add_stretch(Task *task, void *context, size_t index) {
    TableSum *sum = context;
    uint64_t *table;
    TRY(count_table(task, sum->stretches->items[index].counter, sum->nodes, sum->count, sum->filter,
                    &table));
    pthread_mutex_lock(&sum->mutex);
    counts_add(sum->table, table, sum->size);
    pthread_mutex_unlock(&sum->mutex);
    return STATUS_OK;
}

Status stretches_count(Task *task, const Stretches *stretches, const Node *nodes, size_t count,
                       const RowFilter *filter, uint64_t **table) {
    size_t size = (size_t)table_size(stretches->items->counter->view, nodes, count);
    ALLOC(task, *table, size);
    TableSum sum = {stretches, nodes, count, size, filter, PTHREAD_MUTEX_INITIALIZER, *table};
    return task_parallel(task, stretches->count, add_stretch, &sum);
}
