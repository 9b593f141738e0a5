/* Sums of numbers that only their logarithms can hold. */
#pragma once

#include <stddef.h>

/* log(exp(a) + exp(b)). */
double log_add(double a, double b);

/* Replaces logarithms of weights by the weights' shares of their sum, and gives the logarithm of
 * that sum. If it is -INFINITY, every share is 0. No share is subnormal. O(count). */
double softmax(double *values, size_t count);
