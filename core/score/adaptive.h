/* The adaptive score, for the inside of a Scorer. A family scores its marginal likelihood under a
 * Dirichlet prior that is centred on the child's own frequencies, at whichever of a few strengths
 * suits it best, less a price for each edge. A weak prior suits a child that its parents nearly
 * determine; a strong one finds parents that move it only a little. */
#pragma once

#include "core/score/adaptive_priors.h"
#include "core/score/scorer.h"

/* As their namesakes in scorer.h. */
Status adaptive_family(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                       Score *score);
Status adaptive_additions(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                          Score *scores);
Status adaptive_removals(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                         Score *scores);
