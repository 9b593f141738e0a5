#include "core/base/binomial.h"

#include <math.h>

enum {
    INVERT_UP_TO_MEAN = 24
};

static double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* Marsaglia and Tsang's method, for a shape of at least 1. */
static double random_gamma(Random *random, double shape) {
    double mode = shape - 1.0 / 3;
    for (;;) {
        double normal = random_normal(random);
        double step = normal / sqrt(9 * mode);
        double growth = step * (3 + step * (3 + step));
        if (step > -1 &&
            log(1 - random_unit(random)) < normal * normal / 2 + mode * (3 * log1p(step) - growth))
            return mode * (1 + growth);
    }
}

static uint64_t invert_binomial(Random *random, uint64_t trials, double chance) {
    double mass = exp((double)trials * log1p(-chance));
    double left = random_unit(random);
    uint64_t successes = 0;
    for (; left >= mass && mass > 0 && successes < trials; successes++) {
        left -= mass;
        mass *= (double)(trials - successes) / (double)(successes + 1) * chance / (1 - chance);
    }
    return successes;
}

/* Think of the trials as sorted uniform numbers. The one nearest the expected boundary has a beta
 * distribution, and settles all the trials on one side of it. */
uint64_t random_binomial(Random *random, uint64_t trials, double chance) {
    if (chance > 0.5)
        return trials - random_binomial(random, trials, 1 - chance);
    if ((double)trials * chance <= INVERT_UP_TO_MEAN)
        return invert_binomial(random, trials, chance);
    uint64_t rank = (uint64_t)((double)trials * chance);
    double below = random_gamma(random, (double)rank);
    double value = below / (below + random_gamma(random, (double)(trials + 1 - rank)));
    if (value > chance)
        return random_binomial(random, rank - 1, chance / value);
    return rank + random_binomial(random, trials - rank, (chance - value) / (1 - value));
}
