/* A view's distinct rows in byte order, each in one piece and with its total weight. Whatever is
 * done to them cannot depend on the order of the rows, or on whether one is repeated or weighted.
 */
#pragma once

#include "core/table/view.h"

/* A row is one cell for each variable, then, in a view with interventions, one flag for each. */
typedef struct {
    const uint8_t *row;
    uint64_t weight;
} Pattern;

typedef struct {
    Pattern *items;
    size_t count;
} PatternRun;

typedef struct {
    /* Names and states, but no rows. A variable that has no filled cell is given one state, which
     * every pattern holds. */
    View shape;
    size_t width; /* of a row, in bytes */
    PatternRun all;
    double most_missing; /* the largest share, by weight, that any other variable lacks */
    bool weighted;
} Patterns;

/* Leaves out rows without weight or without any filled cell. O(cells + rows log rows). */
Status patterns_of_view(Task *task, const View *view, Patterns *patterns);

/* A view of rows like those of `patterns` that have no missing cell. It has weights only if the
 * original had, since they slow counting down. Parallel; O(cells). */
Status patterns_to_view(Task *task, const Patterns *patterns, const PatternRun *runs, size_t count,
                        View *view);

/* Each pattern once, with its weight. Here and below, none may have a missing cell. */
Status patterns_condense(Task *task, const Patterns *patterns, View *view);

/* A sample of about `rows` rows, without weights, from patterns of more. */
Status patterns_thin(Task *task, const Patterns *patterns, uint64_t rows, View *thin);

static inline bool pattern_intervened(const Patterns *patterns, const uint8_t *row, Node node) {
    return patterns->width > patterns->shape.names.count && row[patterns->shape.names.count + node];
}
