/* Clique picking (Wienöbst, Bannach and Liśkiewicz 2021), extended to arrows inside the cliques.
 *
 * In a closed pog, the parts that undirected edges connect are chordal and independent. Each DAG of
 * a part has an order that starts with a maximal clique. Putting a clique first cuts the rest into
 * smaller problems of the same kind. Each of those is a flower: the subtree of cliques, beyond some
 * edge of the clique tree, that hang together by more than that edge's separator, its stem. To
 * count each DAG under one clique only, a clique's order may not start with a separator above it.
 */
#pragma once

#include "core/graph/dags.h"
#include "core/graph/picking/cliques.h"
#include "core/graph/picking/orderings.h"

/* An edge of the clique tree with a direction: twice the lower clique, plus 1 if it leads up. */
typedef uint32_t Crossing;
typedef LIST(Crossing) Crossings;

typedef struct {
    const NodeSet *stem; /* the nodes that are placed already */
    NodeSet cliques;     /* rising, so the first is the top */
    Crossings exits;     /* onward from it */
    Big *totals;         /* running totals, by clique, of the DAGs that it starts */
    Big count;           /* 0 if an arrow points back into the stem */
} Flower;

struct DagSampler {
    Graph pog; /* closed */
    CliqueForest forest;
    Flower *flowers; /* by crossing; a root's downward one is its whole tree, with no stem */
    Orderings orderings;
};

static inline Crossing crossing_between(uint32_t from, uint32_t to) {
    return from < to ? 2 * to : 2 * from + 1;
}

static inline uint32_t crossing_target(const CliqueForest *forest, Crossing crossing) {
    return crossing % 2 ? forest->items[crossing / 2].parent : crossing / 2;
}

/* Whether the edge above `clique`, a member or a member's ancestor, is one of the flower's own. */
static inline bool flower_has_edge_above(const CliqueForest *forest, const Flower *flower,
                                         uint32_t clique) {
    return clique != CLIQUE_NONE &&
           forest->items[clique].depth > forest->items[flower->cliques.items[0]].depth;
}

/* Whether a crossing out of one of the flower's cliques leads to another. */
static inline bool flower_has_crossing(const CliqueForest *forest, const Flower *flower,
                                       Crossing crossing) {
    return node_set_has(&flower->cliques, crossing_target(forest, crossing));
}
