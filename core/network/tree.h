/* A junction tree for a part of a network, with one clique for each unknown variable: the variable
 * and its separator, the later variables that it meets when it is summed out. A tree depends on
 * which variables are known, but not on their states or on the numbers in the tables. */
#pragma once

#include "core/network/part.h"

#define CLIQUE_NONE UINT32_MAX

/* Cell o * inner_count + i of a clique falls on cell outer[o] + inner[i] of one of its factors. */
typedef struct {
    uint32_t *outer, *inner;
    uint32_t outer_count, inner_count;
} Walk;

/* A table of the network, or the message of an earlier clique. */
typedef struct Factor {
    struct Factor *next;
    Node table;      /* or NODE_NONE */
    uint32_t sender; /* or CLIQUE_NONE */
    Walk walk;
} Factor;

/* Its own variable runs slowest, so its cells are `states` rows the size of its separator. */
typedef struct {
    Node variable;
    uint32_t states;
    uint32_t width;
    uint32_t *separator; /* `width` variables, each by the number of its clique, rising */
    Factor *factors;
    Factor *message; /* among the factors of the clique separator[0]; NULL in a root */
    size_t row_size;
    size_t start; /* among the tree's cells: its rows, then its message */
} Clique;

typedef struct {
    Clique *cliques; /* each comes before the one that gets its message */
    uint32_t count;
    uint32_t *clique_of; /* by variable, or CLIQUE_NONE */
    NodeList constants;  /* the tables in which every variable is known */
    double cells;        /* a lower bound, if no memory could hold the tree */
    size_t largest_row;
} Tree;

/* An outline has the cliques and their size, and nothing of that size. This one is the network's
 * compiled tree cut down to the part, in O(n log n + n width), or else a first greedy try. */
Status tree_sketch(Task *task, const Network *network, const Part *part, Tree *tree);

/* Searches for a better outline, for less time than that may save. */
Status tree_improve(Task *task, const Network *network, const Part *part, Tree *tree);

/* Both of the above. */
Status tree_outline(Task *task, const Network *network, const Part *part, Tree *tree);

/* The outline for this order of the part's unknown variables. O(n + its cliques' widths). */
Status tree_outline_in_order(Task *task, const Network *network, const Part *part,
                             const Node *order, Tree *tree);

/* Refuses an outline whose cells would pass the memory limit. */
Status tree_afford(Task *task, const Tree *tree);

/* Makes an outline ready for propagation, or refuses it so. */
Status tree_prepare(Task *task, const Network *network, Tree *tree);

/* tree_outline, then tree_prepare. */
Status tree_build(Task *task, const Network *network, const Part *part, Tree *tree);
