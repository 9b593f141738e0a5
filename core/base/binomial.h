#pragma once

#include "core/base/random.h"

/* The successes in `trials` trials, in O(log log trials). */
uint64_t random_binomial(Random *random, uint64_t trials, double chance);
