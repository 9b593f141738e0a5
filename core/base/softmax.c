#include "core/base/softmax.h"

#include <math.h>
#include <stdbool.h>
#include <sys/param.h>

/* Subnormal numbers are slow to compute with, and some parsers refuse them. */
static const double SMALLEST_LOGARITHM = -690;

double log_add(double a, double b) {
    double high = MAX(a, b), low = MIN(b, a);
    return low == -INFINITY ? high : high + log1p(exp(low - high));
}

double softmax(double *values, size_t count) {
    double high = -INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++)
        high = MAX(values[i], high);
    for (size_t i = 0; i < count; i++) {
        bool vanishes = values[i] == -INFINITY || values[i] - high < SMALLEST_LOGARITHM;
        sum += values[i] = vanishes ? 0 : exp(values[i] - high);
    }
    for (size_t i = 0; sum > 0 && i < count; i++)
        values[i] /= sum;
    return high + log(sum);
}
