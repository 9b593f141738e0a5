/* Draws the unknown variables of an excerpt given its known ones: exactly if their junction tree is
 * small, and otherwise by Gibbs sampling over blocks whose trees are. */
#pragma once

#include "core/network/beliefs.h"
#include "core/network/excerpt.h"

typedef struct {
    const Excerpt *excerpt;
    LIST(Beliefs) steps; /* each draws one block; a single one is exact */
    uint8_t *states;     /* by variable of the excerpt */
} Filler;

/* A tree is small if `draws` draws by Gibbs sampling would take as long as a pass through it. The
 * tables must have no zeros. */
Status filler_init(Task *task, Filler *filler, const Excerpt *excerpt, double draws);

/* Takes the known states from a row of a view of the whole network. */
Status filler_observe(Task *task, Filler *filler, const View *view, size_t row);

/* Leaves a draw in filler->states. An exact one is O(the unknown variables' cliques' widths). */
Status filler_draw(Task *task, Filler *filler, Random *random);

/* Gets each completion, and its share of the weight. */
typedef Status FillerSink(Task *task, void *context, const Filler *filler, uint64_t weight);

/* Deals a weight out among completions, in whole numbers. An exact filler only rounds their true
 * shares, so a heavy row gains no noise from being filled. */
Status filler_deal(Task *task, Filler *filler, uint64_t weight, Random *random, FillerSink *sink,
                   void *context);
