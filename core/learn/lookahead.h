/* Parents that help only two at a time, as those of an XOR do. No greedy step leads to them. */
#pragma once

#include "core/learn/objective.h"

/* (*pairs)[child] holds a few pairs of allowed parents that seem to raise the child's score
 * together though neither does alone. It calls scorer_additions for about `probes` pairs of
 * variables at most, first those that have the fewest ties to others. Parallel. */
Status lookahead_pairs(Task *task, const Objective *objective, double probes, EdgeList **pairs);
