/* A belief as a product of independent parts. The DAGs of a pog are every combination of one
 * orientation for each of its undirected components, so twelve loose edges are twelve parts of two
 * variants each, not 4,096 candidates. */
#pragma once

#include "core/policy/focus.h"

typedef struct {
    Holds holds;           /* of its variants, on its pairs */
    const uint32_t *pairs; /* their numbers in the problem, rising */
    const double *weights; /* by variant; they sum to 1 */
} Part;

typedef struct {
    Part *items;
    uint32_t count;
} Parts;

/* Every pair is in one part. A belief that is no product, or a matrix of losses, gives a single
 * part whose variants are the possible candidates. O(M K) unless many pairs are independent. */
Status parts_find(Task *task, const Focus *focus, Parts *parts);
