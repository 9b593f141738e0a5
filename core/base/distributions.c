#include "core/base/distributions.h"

#include <math.h>

#include "core/base/softmax.h"

enum {
    INVERT_UP_TO_MEAN = 24
};

/* Smaller probabilities become 0: their products would be subnormal, which is slow. */
static const double SMALLEST_PROBABILITY = 1e-30;

static double random_normal(Random *random) {
    for (;;) {
        double x = 2 * random_unit(random) - 1, y = 2 * random_unit(random) - 1;
        double square = x * x + y * y;
        if (square > 0 && square < 1)
            return x * sqrt(-2 * log(square) / square);
    }
}

/* Marsaglia and Tsang's method, for a shape of at least 1. The test is written in the draw's
 * distance from the mode, which keeps its digits at any shape. */
static double random_gamma(Random *random, double shape) {
    double mode = shape - 1.0 / 3, scale = 1 / sqrt(9 * mode);
    for (;;) {
        double normal = random_normal(random), square = normal * normal, step = normal * scale;
        double growth = step * (3 + step * (3 + step)), level = 1 - random_unit(random);
        if (step > -1 && (level < 1 - 0.0331 * square * square ||
                          log(level) < square / 2 + mode * (3 * log1p(step) - growth)))
            return mode * (1 + step) * (1 + step) * (1 + step);
    }
}

/* A small shape gives draws that only a logarithm can hold. */
static double random_log_gamma(Random *random, double shape) {
    if (shape == 0)
        return -INFINITY;
    double shift = shape < 1 ? log(1 - random_unit(random)) / shape : 0;
    return log(random_gamma(random, shape + (shape < 1))) + shift;
}

void random_dirichlet(Random *random, double *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        values[i] = random_log_gamma(random, values[i]);
    softmax(values, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = values[i] < SMALLEST_PROBABILITY ? 0 : values[i];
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
