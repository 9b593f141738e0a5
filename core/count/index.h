/* The inside of a Counter, for the other files of core/count. A mask is a bit vector of rows. */
#pragma once

#include "core/count/counter.h"
#include "core/count/kernels.h"

/* Past this a variable's bit vectors would take over four bytes a cell, and save no time. */
enum {
    INDEX_MAX_STATES = 32
};

typedef struct {
    const uint64_t **states; /* the rows of each state; NULL past INDEX_MAX_STATES */
    const uint64_t *missing; /* NULL: no cell is */
} IndexedVariable;

struct Counter {
    const View *view;
    const Kernels *kernels;
    size_t words; /* in every mask */
    IndexedVariable *variables;
    const uint64_t *counted; /* the rows whose weight is above 0 */
    size_t counted_rows;
    const uint64_t **weight_bits; /* mask k: the rows whose weight has bit k */
    unsigned weight_bit_count;    /* 0 without weights */
    const uint8_t *small_weights; /* each row's, or 255 for that or more: these stay in the cache */
};

/* The view must have weights. */
static inline uint64_t counter_weight(const Counter *counter, size_t row) {
    uint8_t small = counter->small_weights[row];
    return __builtin_expect(small < UINT8_MAX, 1) ? small : counter->view->weights[row];
}

/* Some rows, as a mask where they are many and as a list where they are few. */
typedef struct {
    uint64_t count; /* the sum of their weights */
    size_t size;
    const uint64_t *mask;
    const uint32_t *rows; /* where there is no mask */
} Part;

static inline void counts_add(uint64_t *restrict sums, const uint64_t *counts, size_t count) {
    for (size_t i = 0; i < count; i++)
        sums[i] += counts[i];
}

/* The mask of the rows that pass the filter and hold all of `nodes`. */
Status counter_select(Task *task, const Counter *counter, const Node *nodes, size_t count,
                      const RowFilter *filter, Part *part);

/* The sum of the weights of a mask of `size` rows. */
uint64_t mask_weigh(const Counter *counter, const uint64_t *mask, size_t size);

/* counts[i] += the weight of the rows in both `mask` and vectors[i]. */
void mask_cross(const Counter *counter, const uint64_t *mask, const uint64_t *const *vectors,
                size_t count, uint64_t *counts);

/* The weight of a masked part in each state of an indexed variable, added to cleared `counts`. */
void mask_count_states(const Counter *counter, const Part *part, Node node, uint64_t *counts);

/* Writes the mask's rows, in no set order, and may overwrite LIST_SLACK more. */
void mask_list(const Counter *counter, const uint64_t *mask, uint32_t *rows);

/* Variables that spell a row's place in their table. */
typedef struct {
    const Digit *items;
    size_t count;
    uint32_t size; /* of the table */
} Digits;

/* The places of `rows` rows from `first`, a multiple of 64. A row outside the mask gets the one
 * past the table's end, and so do those after the view's last, up to a multiple of 64. */
void mask_locate(const Counter *counter, const uint64_t *mask, const Digits *digits, size_t first,
                 size_t rows, uint32_t *places);

/* The part's own list, or a new one from its mask. */
Status part_rows(Task *task, const Counter *counter, const Part *part, const uint32_t **rows);
