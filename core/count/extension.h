/* The counts behind "what if this set had one more variable?", for all variables at once: for each
 * cell of the set, how many of its rows are in each state of every variable. Views must have no
 * missing cells.
 *
 * A cell is counted in the cheapest of four ways: its mask against every bit vector; its listed
 * rows summed 256 states at a time; a histogram, if it is tiny or the variable has many states; or
 * not at all, by subtraction. */
#pragma once

#include "core/count/bands.h"
#include "core/count/partition.h"

typedef struct {
    uint8_t cells[4];
} Quad;

/* It never changes, so any threads may share it. */
typedef struct {
    const Counter *counter;
    uint32_t stretch; /* which stretch of a table's rows this is, from 1; 0 for all of them */

    /* A cell's counts take `width` slots. Those of a variable's states start at its first slot,
     * and the last state is the rest: do not read its slot. */
    size_t width;
    size_t *first_slots;

    Node *nodes; /* the `indexed` ones that have bit vectors, then the others */
    uint32_t indexed;
    const uint64_t **vectors; /* by slot, for the indexed variables */
    size_t vector_count;
    Bands bands; /* the same bits, row by row; none where masks are always cheaper */

    /* The cells of the other variables, row by row. */
    const Quad *quads;
    size_t quad_count; /* in a row */
} Extender;

static inline uint32_t slots_of(const Variable *variable) {
    return variable->state_count ? variable->state_count - 1 : 0;
}

/* O(cells of the view). */
Status extender_init(Task *task, Extender *extender, const Counter *counter);

/* Writes `width` counts. It looks for the word to stop only after a large part. */
Status extend_part(Task *task, const Extender *extender, const Part *part, uint64_t *counts);

/* The same for each of the parts. Parallel. */
Status extend_parts(Task *task, const Extender *extender, const Part *parts, size_t count,
                    uint64_t *counts);

/* The same for a whole partition, given `coarse`: the counts for the partition of the same rows by
 * only its first `depth` variables. The largest part of each coarse cell then costs nothing. */
Status extend_refinement(Task *task, const Extender *extender, const Partition *partition,
                         size_t depth, const uint64_t *coarse, uint64_t *counts);
