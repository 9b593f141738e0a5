/* Propagation through a prepared tree. Each pass is O(the tree's cells). */
#pragma once

#include "core/base/random.h"
#include "core/network/tree.h"

typedef enum {
    COMBINE_SUM, /* for probabilities */
    COMBINE_MAX, /* for the most probable states */
} Combine;

/* The numbers of one case. The tree, the network and the states are borrowed. */
typedef struct {
    const Tree *tree;
    const Network *network;
    const uint8_t *states;
    double *cells, *spare_row;

    /* The logarithm of the sum, or the maximum, of the product of the part's tables. It is
     * -INFINITY only if the evidence is impossible, and nothing else may be asked then. */
    double log_total;
} Beliefs;

Status beliefs_init(Task *task, Beliefs *beliefs, const Tree *tree, const Network *network);

/* The pass towards the roots, for known `states`. It may be repeated with others. No product is too
 * small for it. */
Status beliefs_collect(Task *task, Beliefs *beliefs, const uint8_t *states, Combine combine);

/* After the first pass alone: fills in the unknown states, with a draw from their distribution
 * after COMBINE_SUM, or with the most probable ones after COMBINE_MAX (`random` is NULL then). */
void beliefs_complete(const Beliefs *beliefs, Random *random, uint8_t *states);

/* After the first pass alone: the weights of a clique's own states, clique->row_size apart, given
 * the states of its separator. */
const double *beliefs_column(const Beliefs *beliefs, const Clique *clique, const uint8_t *states);

/* The pass from the roots, after COMBINE_SUM, as far as the cliques of the `wanted` variables
 * (NULL: all). Each of those then holds its variables' distribution given the evidence. */
Status beliefs_distribute(Task *task, Beliefs *beliefs, const NodeSet *wanted);

/* After both passes: the distribution of a clique's own variable. */
void beliefs_marginal(const Beliefs *beliefs, const Clique *clique, double *probabilities);

/* After both passes: adds `weight` times the distribution of each table's family to counts[v],
 * which is laid out as v's table. */
void beliefs_count(const Beliefs *beliefs, double weight, double *const *counts);
