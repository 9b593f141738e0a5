/* Rows as the mathematics sees them: a snapshot, one byte a cell, that nothing changes. Missing
 * cells, experiments, weighted rows and resamples are all views, so they share one counting code.
 */
#pragma once

#include "core/base/bits.h"
#include "core/base/names.h"

enum {
    VIEW_MISSING = 255, /* the cell of a missing value */
    VIEW_MAX_STATES = 255,
};

typedef struct {
    /* The states are the declared ones, else those in the dataset's rows, in an order that does
     * not depend on the rows'. There are none where nothing is declared and no cell is filled. */
    uint32_t state_count;
    const char *const *states;
    const double *cuts; /* the state_count - 1 rising cut points of a binned number, or NULL */

    const uint8_t *cells;       /* each row's state, or VIEW_MISSING */
    size_t missing;             /* how many cells are VIEW_MISSING */
    const uint64_t *intervened; /* bit r: row r set this variable by intervention; NULL: none */
} Variable;

typedef struct {
    Names names;
    const Variable *variables; /* one for each name */
    size_t rows;
    const uint64_t *weights; /* how many times each row counts, perhaps 0; NULL: once */
    uint64_t total;          /* the sum of the weights */
} View;

static inline uint64_t view_weight(const View *view, size_t row) {
    return view->weights ? view->weights[row] : 1;
}

static inline bool variable_intervened(const Variable *variable, size_t row) {
    return variable->intervened && bit_get(variable->intervened, row);
}

static inline bool view_has_missing(const View *view) {
    for (Node node = 0; node < view->names.count; node++)
        if (view->variables[node].missing)
            return true;
    return false;
}
