/* Random problems of asking, and their solution by plain recursion. */
#pragma once

#include "core/base/random.h"
#include "core/policy/policy.h"

typedef struct {
    PolicyProblem problem;
    Situation situation;
} Puzzle;

/* Distinct candidates, at most `most`, with some pairs that copy or mirror another. The costs, the
 * reliability, the belief (with some zeros) and the ranking are random. One answer is open a pair.
 */
Puzzle puzzle_random(uint32_t most, uint32_t pairs, LossKind loss, Random *random);

/* Every combination of a candidate of each, with the product of their beliefs. */
Puzzle puzzle_product(const Puzzle *first, const Puzzle *second);

/* The loss of the best decision, from the definition. O(M² K). */
double naive_loss(const PolicyProblem *problem, const double *weights);

/* The least expected cost of any plan, or of any that first asks about `first_pair` (-1: none).
 * O(4^open) calls of naive_loss. */
double naive_cost(const Puzzle *puzzle, int first_pair);
