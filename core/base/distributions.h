/* Draws from named distributions. */
#pragma once

#include "core/base/random.h"

/* The successes in `trials` trials, in O(log log trials). */
uint64_t random_binomial(Random *random, uint64_t trials, double chance);

/* Replaces the parameters of a Dirichlet distribution, not all 0, by a draw from it. O(count). */
void random_dirichlet(Random *random, double *values, uint32_t count);
